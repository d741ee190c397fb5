"""Recognises commands that came together and were all answered, but in another order."""

from collections import defaultdict

from pipeprof_conformance.target.trace import Conversation

from .alignment import Reply


def answered_out_of_turn(seen: Conversation) -> dict[int, Reply]:
    """By a command's number, its true reply, which the alignment gave to another or to none."""
    served = seen.served
    if not (seen.setting.timed and seen.alignment):
        return {}
    loose: defaultdict[int, list[Reply]] = defaultdict(list)
    wanting: list[tuple[int, str]] = []
    for index, each in enumerate(served):
        for label in each.row.required if each.command.together > 1 else ():
            reply = each.replies.get(label)
            if not (reply and seen.fits(each.command, reply)):
                wanting.append((index, label))
                loose[each.command.write] += [reply] if reply else []
    for stray in seen.alignment.strays if wanting else ():
        neighbours = served[max(stray.after - 1, 0) : stray.after + 1]
        for write in {each.command.write for each in neighbours}:
            loose[write].append(stray.reply)
    found = {}
    for index, label in wanting:
        command = served[index].command
        for reply in loose[command.write]:
            if reply.label == label and reply.arrived > command.sent and seen.fits(command, reply):
                found[index] = reply
                loose[command.write].remove(reply)
                break
    return found
