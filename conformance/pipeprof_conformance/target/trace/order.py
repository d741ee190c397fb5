"""Recognises commands that were sent in one write and answered in the wrong order."""

from collections import defaultdict

from pipeprof_conformance.target.trace import TargetTrace

from .alignment import Reply


def answered_out_of_turn(trace: TargetTrace) -> dict[int, Reply]:
    """By a command's index, its true reply, which the alignment gave to another command or to none."""
    exchanges = trace.exchanges
    if not (trace.setting.timed and trace.alignment):
        return {}
    loose: defaultdict[int, list[Reply]] = defaultdict(list)
    wanting: list[tuple[int, str]] = []
    for index, each in enumerate(exchanges):
        for label in each.row.required if each.command.together > 1 else ():
            reply = each.replies.get(label)
            if not (reply and trace.fits(each.command, reply)):
                wanting.append((index, label))
                loose[each.command.write] += [reply] if reply else []
    for unsolicited in trace.alignment.unsolicited if wanting else ():
        neighbours = exchanges[max(unsolicited.after - 1, 0) : unsolicited.after + 1]
        for write in {each.command.write for each in neighbours}:
            loose[write].append(unsolicited.reply)
    found = {}
    for index, label in wanting:
        command = exchanges[index].command
        for reply in loose[command.write]:
            if reply.label == label and reply.arrived > command.sent and trace.fits(command, reply):
                found[index] = reply
                loose[command.write].remove(reply)
                break
    return found
