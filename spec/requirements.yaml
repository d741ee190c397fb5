# Every requirement of the specification. `make spec` copies them into the chapters and the judge.
#
#   id       public and stable: reports and baselines use it
#   level    MUST: a real peer or the data suffers otherwise. SHOULD: robustness or quality
#   effect   the worst that a violation does to a user: one of the `effects` in conformance.yaml
#   provoked_by_gatord   whether what gatord is known to do can bring a target's violation about
#   role     target or host
#   needs    file: a target's capture file shows it. live: a connection. driven: an adapter too
#   chapter  the title of the page in spec/ that words it
#   summary  what a subject that holds it does, in at most 70 characters
#   wording  the requirement itself, with its level in capitals
#   reason   what goes wrong without it
#   origin   observed: in Arm NN. gatord: enforced or relied on by gatord. decision: ours
#   known    what real implementations are known to do against it, or ""

- id: T-DIALECT
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Old dialects
  summary: Speaks the specified wire format, not an older dialect
  wording: >-
    A target MUST use the wire format of this specification. It MUST NOT use the offsets or the
    timeline declarations of an older dialect.
  reason: >-
    No version field tells the dialects apart, so a current host misreads an old stream without
    warning.
  origin: decision
  known: >-
    Arm NN releases before 20.08 speak older dialects. Only the development state 2020-03 was run;
    the others were read in source.

- id: T-FRAME-WHOLE
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Sends whole packets with true lengths
  wording: >-
    A target MUST send each packet whole: a header, then exactly as many bytes as the header
    announces. It MUST NOT end its stream inside a packet, unless the host isn't reading when the
    target exits or hangs up.
  reason: >-
    The length is the only way to find the next packet, so one wrong length loses the rest of the
    stream.
  origin: observed
  known: ""

- id: T-FRAME-KNOWN
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Sends only packet types that a target may send
  wording: >-
    A target MUST NOT send a packet of any type other than 0/0, 0/2, 0/4, 0/5, 1/0, 1/1, 3/0, 3/8
    and 3/9.
  reason: gatord and GatordMock both hang up on a type that they don't know.
  origin: gatord
  known: ""

- id: T-FRAME-RESERVED
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Keeps reserved header bits, stream id and sequence flag zero
  wording: >-
    A target MUST set bits 0-15 of every type word to zero. In family 1 it MUST also set bits 24-31
    of the length word to zero, and so MUST NOT send a stream id or a sequence number.
  reason: >-
    gatord hangs up on a type word with any of those bits set, and stalls on the sequence flag.
  origin: gatord
  known: ""

- id: T-FRAME-MAX-LENGTH
  level: SHOULD
  effect: none
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Sends no body above the maximum that it announced
  wording: A target SHOULD NOT send a body that is longer than the maximum in its stream metadata.
  reason: A host may size its buffer by that number, although no known host does.
  origin: decision
  known: ""

- id: T-FRAME-LARGE
  level: MUST
  effect: crash
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Sends no packet above 1,040,000 bytes
  wording: >-
    A target MUST NOT send a packet of more than 1,040,000 bytes, counting its header, whatever
    maximum it has announced.
  reason: >-
    While gatord streams to Streamline, as it must for counters, its buffer has 1 MiB. A packet of
    about that size hangs or kills it, and the capture is deleted. This size was seen to be stored.
  origin: gatord
  known: ""

- id: T-FRAME-LIMIT
  level: MUST
  effect: crash
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Transport and framing
  summary: Sends no packet above 4,190,000 bytes
  wording: >-
    A target MUST NOT send a packet of more than 4,190,000 bytes, counting its header, whatever
    maximum it has announced.
  reason: >-
    In a local capture, gatord's buffer has 4 MiB. So a larger packet can kill gatord however it is
    used.
  origin: gatord
  known: ""

- id: T-READ-SPLIT
  level: MUST
  effect: crash
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Obeys a command however its bytes are split over time
  wording: >-
    A target MUST obey a command whose bytes arrive in several pieces, wherever the cuts fall and
    however long the pauses between them are.
  reason: >-
    A stream socket doesn't preserve write boundaries, least of all through a relay or over TCP.
  origin: decision
  known: Arm NN 20.08 aborts. Arm NN 23.08 loses the command.

- id: T-READ-BATCH
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Transport and framing
  summary: Obeys, in order, up to five commands that arrive together
  wording: >-
    A target MUST obey, in order, each of up to five commands that arrive together. This includes
    commands that arrive right behind the ack.
  reason: gatord writes the ack and up to three more commands back to back, and waits for no reply.
  origin: gatord
  known: ""

- id: T-READ-BURST
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Answers every one of 200 commands that arrive together
  wording: >-
    When more than five commands arrive together, a target SHOULD obey and answer every one of them,
    in order, for bursts of at least 200.
  reason: A host that matches replies to commands by their order is misled by one lost reply.
  origin: decision
  known: Arm NN 20.08 loses replies, or aborts.

- id: T-READ-UNKNOWN
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Skips an unknown packet and obeys the next
  wording: >-
    A target MUST skip, by its length, a packet whose type is not a command that it knows, and MUST
    obey the commands that follow. Every bit of the family and of the id counts.
  reason: It lets a newer host add commands without breaking older targets.
  origin: observed
  known: ""

- id: T-READ-MALFORMED
  level: MUST
  effect: crash
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Keeps serving after a command of the wrong size, or with reserved bits
  wording: >-
    A target MUST keep serving after a known command whose body has the wrong size, or whose
    reserved header bits are not zero. It MAY obey that command, with the reply that it is owed, or
    ignore it.
  reason: A mistake in the profiler must not take down the application that it profiles.
  origin: observed
  known: ""

- id: T-READ-LONG
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Reads a body of up to 131,080 bytes like any other
  wording: >-
    A target SHOULD obey or skip a packet whose body has more than 8,192 bytes, and up to 131,080,
    as it does a shorter one.
  reason: A host can name all 65,536 uids in one selection, and no limit is announced to it.
  origin: decision
  known: ""

- id: T-READ-OVERSIZE
  level: SHOULD
  effect: crash
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Stays alive when a header announces far too long a body
  wording: >-
    A target SHOULD stay alive when a header announces a body far longer than it accepts, such as 64
    MiB, and SHOULD NOT obey the packet as if it were shorter. It MAY hang up.
  reason: >-
    Any local process can listen on the socket, and eight bytes from it should not end the
    application.
  origin: decision
  known: Arm NN 20.08 aborts.

- id: T-HANGUP
  level: MUST
  effect: crash
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Transport and framing
  summary: Stays alive when the host closes the connection
  wording: >-
    A target MUST stay alive, and its application MUST run on, when the host ends its stream or
    closes the connection: in any state, between commands or inside one, and with bytes unread or
    not. It MAY connect again.
  reason: Stopping the profiler must not stop the application.
  origin: decision
  known: Arm NN 20.08 aborts. Arm NN 23.08 dies of SIGPIPE if it writes before it has noticed.

- id: T-HANGUP-HALF
  level: SHOULD
  effect: crash
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Transport and framing
  summary: Stays alive when the host shuts only its reading side
  wording: >-
    A target SHOULD stay alive when the host shuts down only its own reading side, so that the
    target's writes fail.
  reason: Writing to such a socket raises SIGPIPE, which by default ends the process.
  origin: decision
  known: Arm NN 20.08 and 23.08 both die of SIGPIPE.

- id: T-SLOW-HOST
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: driven
  chapter: Transport and framing
  summary: Loses nothing of 300 inferences while the host stops reading
  wording: >-
    While the host stops reading, for 2 s or for longer, a target SHOULD lose none of its replies,
    none of its counts, and none of the timeline of 300 inferences. It MAY buffer them, skip rounds
    of captures, or make the application wait. It MAY hang up on a host that has read nothing for
    more than 3 s.
  reason: The protocol can't mark a gap, so a host takes an incomplete timeline for a complete one.
  origin: decision
  known: Arm NN 20.08 and 23.08 both drop most of them silently.

- id: T-EXIT-PROMPT
  level: SHOULD
  effect: delay
  provoked_by_gatord: false
  role: target
  needs: driven
  chapter: Lifecycle
  summary: Exits within 2 s of being told to, whatever the period
  wording: A target SHOULD exit within 2 s of being told to, whatever capture period is selected.
  reason: The host's choice of period should not decide how long the application takes to stop.
  origin: decision
  known: Arm NN 20.08 and 23.08 both wait out the period.

- id: T-SURVIVE
  level: MUST
  effect: crash
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Lifecycle
  summary: Keeps its application alive, and exits when told to
  wording: >-
    A target MUST keep its application running, whatever a conforming host does, however a host
    dies, and however busy the application is. It MUST NOT crash where it fails a SHOULD either.
    Unless a connected host has stopped reading or still owes the ack, it MUST also exit within 10 s
    of being told to, or at the end of the capture period if that is longer. A crash that another
    MUST covers is charged to that requirement alone.
  reason: Profiling may lose data under overload, and must never cost the application its work.
  origin: decision
  known: Arm NN 20.08 and 23.08 both abort when their 15 buffers run out, and die of SIGPIPE.

- id: T-META-FIRST
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Starts with stream metadata
  wording: >-
    The first packet that a target sends on a connection MUST be stream metadata, and MUST begin
    within 3 s.
  reason: The host can read nothing until the metadata has shown it the byte order.
  origin: gatord
  known: ""

- id: T-META-MAGIC
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Sends the magic number
  wording: >-
    The first word of the metadata's body MUST be 0x45495434, in the byte order that the target uses
    for the whole connection.
  reason: It identifies the protocol, and is the only sign of the byte order.
  origin: gatord
  known: ""

- id: T-META-VERSION
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Announces major version 1
  wording: The stream version in the metadata MUST have the major version 1.
  reason: gatord hangs up on major version 2, without an ack.
  origin: gatord
  known: ""

- id: T-META-LAYOUT
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Lays out the metadata's texts and table within the body
  wording: >-
    The metadata's body MUST start with ten words, of which the tenth MUST be zero. Each of its five
    offsets MUST be at least 40. Each text MUST be 7-bit ASCII and end with a NUL inside the body,
    and the process name MUST NOT exceed 60 characters. The version table MUST lie wholly inside the
    body.
  reason: A host follows these offsets before it knows anything else about the target.
  origin: observed
  known: ""

- id: T-META-TABLE
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Lists every packet type that it sends, at major version 1
  wording: >-
    The version table MUST list every packet type that the target sends, each with the major version
    1.
  reason: A host chooses its decoders from the table, and gatord hangs up on an empty one.
  origin: gatord
  known: ""

- id: T-META-ENTRIES
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Has a version table that gatord accepts
  wording: >-
    The version table MUST list at least one of 0/1, 0/3, 0/4 and 0/5. Each entry for one of those
    four, or for a type that a target may send, MUST have the major version 1, even if this target
    never sends it. Entries for other types MAY have any version.
  reason: gatord refuses any other table.
  origin: gatord
  known: ""

- id: T-META-PID
  level: SHOULD
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Stream metadata
  summary: Gives its own pid
  wording: The pid in the metadata SHOULD be the process id of the target.
  reason: A host uses it to match the stream to a process that it also sees by other means.
  origin: observed
  known: ""

- id: T-META-REPEAT
  level: SHOULD
  effect: delay
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Stream metadata
  summary: Repeats its metadata until acknowledged, every 0.5 to 3 s
  wording: >-
    Until it is acknowledged, a target SHOULD send its metadata again at intervals of 0.5 to 3 s,
    whatever other commands come.
  reason: A host that was not ready for the first copy gets another, and is not flooded.
  origin: observed
  known: ""

- id: T-META-STOP
  level: SHOULD
  effect: none
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Stream metadata
  summary: Stops repeating its metadata once acknowledged
  wording: >-
    Once acknowledged, a target SHOULD stop sending metadata. One metadata packet MAY follow its
    first reply, because that packet can cross the ack.
  reason: >-
    Metadata means that the target is still waiting, so later copies contradict its replies. gatord
    and GatordMock ignore them.
  origin: observed
  known: ""

- id: T-ACK-WAIT
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Lifecycle
  summary: Sends nothing else, and obeys nothing, before the ack
  wording: >-
    Before the ack, a target MUST NOT send any packet but stream metadata. It MUST NOT obey any
    other command that arrives in that time, either then or later. It MAY take a malformed ack for
    the ack.
  reason: Until the ack, the target doesn't know that the host can read its stream.
  origin: observed
  known: ""

- id: T-ACK-DIRECTORY
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Lifecycle
  summary: Answers the ack with its counter directory, unasked
  wording: >-
    A target MUST answer the first ack with its counter directory within 3 s, without being asked,
    even if it has no counters.
  reason: gatord never requests the directory, so it would never learn of any counter.
  origin: gatord
  known: Arm NN sends no directory if the packet would exceed 4,096 bytes.

- id: T-ACK-REPEAT
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Lifecycle
  summary: Ignores further acks
  wording: >-
    A target MUST ignore every ack after the first on a connection: it sends no reply, and neither
    capture nor the timeline starts, stops or changes.
  reason: A host may acknowledge each copy of the metadata that it finds waiting.
  origin: observed
  known: ""

- id: T-DIR-LAYOUT
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Keeps tables, records and strings in the body, at true offsets
  wording: >-
    Every table, record and string of a counter directory MUST lie wholly inside the body, at the
    place that its offset gives. Each string MUST have a true length, a closing NUL, and only zeros
    as padding.
  reason: A host reaches every part of the directory through these offsets alone.
  origin: gatord
  known: ""

- id: T-DIR-STRINGS
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Uses non-empty strings and names of the allowed characters
  wording: >-
    Every string in a counter directory MUST be non-empty 7-bit ASCII with no NUL inside it. The
    names of categories and counter sets, and units, MUST consist only of letters, digits and
    underscores.
  reason: >-
    Hosts build identifiers and displays from these texts, and Arm NN refuses to register any
    others.
  origin: observed
  known: ""

- id: T-DIR-UID-UNIQUE
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Gives no two counters, devices or sets the same uid
  wording: >-
    The uid ranges of two counters MUST NOT overlap. Two devices MUST NOT have the same uid, and
    neither may two counter sets. No device or set may have the uid 0, which means none.
  reason: Selections and samples name a counter by its uid alone, and gatord hangs up on an overlap.
  origin: gatord
  known: ""

- id: T-DIR-NAME-UNIQUE
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Repeats no category name, nor a counter name in a category
  wording: Two categories MUST NOT have the same name, and neither may two counters of one category.
  reason: >-
    A host identifies a counter across targets by these two names, and gatord hangs up on a repeated
    counter name.
  origin: gatord
  known: ""

- id: T-DIR-REFERENCES
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Refers only to devices and sets that it declares
  wording: >-
    A counter's device uid and set uid MUST each be 0, for none, or the uid of a device or set in
    the same directory.
  reason: gatord hangs up on a reference that it can't resolve.
  origin: gatord
  known: ""

- id: T-DIR-CORES
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Gives a max uid that is at least the uid
  wording: A counter's max uid MUST be greater than or equal to its uid.
  reason: The two bound the uids of the counter's cores, and a counter has at least one.
  origin: observed
  known: ""

- id: T-DIR-VALUES
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Gives a valid class, interpolation and multiplier
  wording: >-
    A counter's class and its interpolation MUST each be 0 or 1. Its multiplier MUST be finite and
    MUST NOT be zero.
  reason: No other class or interpolation has a meaning, and such a multiplier destroys every value.
  origin: observed
  known: ""

- id: T-DIR-RUNTIME
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Declares none of Arm NN's five counters with other properties
  wording: >-
    A counter in the category ArmNN_Runtime that has no device, no set, and the name of one of Arm
    NN's five counters MUST have the description, units, class, interpolation and multiplier that
    Arm NN gives it.
  reason: >-
    gatord knows a counter by its category, device, set and name, across all targets. If two of them
    give it different properties, it drops the counter for both.
  origin: gatord
  known: ""

- id: T-DIR-STABLE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Counter directory
  summary: Never changes a counter that it has declared
  wording: >-
    A later counter directory on a connection MUST hold every counter of the earlier ones,
    unchanged. It MAY add counters, and a target MAY send such a directory unasked.
  reason: A host reads the samples that it has already stored by the earlier declaration.
  origin: decision
  known: ""

- id: T-DIR-REQUEST
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Counter directory
  summary: Answers each request with a counter directory
  wording: >-
    A target MUST answer each request_counter_directory within 3 s, with a counter directory that
    has every counter registered by then. A timeline directory MAY follow it.
  reason: It is the host's only way to ask which counters exist now.
  origin: observed
  known: ""

- id: T-SEL-ECHO
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Answers each periodic selection with one echo
  wording: >-
    A target MUST answer each well-formed periodic selection, an empty one too, with exactly one
    periodic selection of its own within 3 s. The body of this echo MUST be empty or have 4 + 2n
    bytes.
  reason: >-
    The echo is how the host learns what will really be sampled, and gatord hangs up on a padded
    one.
  origin: observed
  known: ""

- id: T-SEL-FILTER
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Echoes exactly the requested uids that it has
  wording: >-
    An echo MUST hold each requested uid that the target has declared, in any order, and MUST NOT
    hold any other. It MAY leave out a counter only where the limit of its counter set forces that,
    or where the counter was declared after the host sent the selection.
  reason: A host expects samples of the echoed counters, and of no others.
  origin: observed
  known: ""

- id: T-SEL-PERIOD
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Echoes the period, or its own floor if that is higher
  wording: >-
    An echo MUST give the requested period, or the target's shortest period if that is longer. That
    floor MUST be the same for every selection. A period of 0, or an empty body, MUST be echoed
    as 0.
  reason: A host needs the true period to interpret the samples.
  origin: observed
  known: ""

- id: T-SEL-DISTINCT
  level: SHOULD
  effect: wrong_data
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Selection and capture
  summary: Echoes and samples a uid once, though it was requested twice
  wording: >-
    A target SHOULD echo a uid once, and sample it once in each round, however often the selection
    names it.
  reason: Reading a delta counter twice in one round gives two different values for one time.
  origin: decision
  known: Arm NN 20.08 and 23.08 both keep the duplicates.

- id: T-SEL-STOP
  level: MUST
  effect: delay
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Selection and capture
  summary: Stops capturing on period 0 or no uids
  wording: >-
    After an echo with period 0 or with no uids, a target MUST stop sending periodic captures. One
    round MAY still follow the echo, and rounds of the next selection MAY come before its own.
  reason: It is the host's only way to end the cost of sampling.
  origin: observed
  known: ""

- id: T-SEL-PROMPT
  level: SHOULD
  effect: delay
  provoked_by_gatord: false
  role: target
  needs: live
  chapter: Selection and capture
  summary: Answers and obeys within 1 s when a long period is cut short
  wording: >-
    While it captures with a period of 2 s or more, a target SHOULD answer and obey within 1 s a
    selection that stops capture or shortens the period.
  reason: >-
    Commands are handled in order, so a target that waits out the period is deaf to all of them for
    that long.
  origin: decision
  known: Arm NN 20.08 and 23.08 both block for the rest of the period.

- id: T-SEL-PER-JOB
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Keeps serving after a per-job selection
  wording: >-
    A target MUST keep serving after a per-job selection, an empty one too. It MAY ignore it, or
    answer with one per-job selection whose body is empty or has 8 + 2n bytes. An answer that names
    a uid, or an object id other than 0, MUST have the requested object id and only requested uids.
  reason: gatord sends an empty one to every target that connects while it is idle.
  origin: gatord
  known: ""

- id: T-CAP-LAYOUT
  level: MUST
  effect: refused
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Selection and capture
  summary: Sends captures of exactly 8 + 6n bytes, or 16 + 6n per job
  wording: >-
    The body of a periodic capture MUST have exactly 8 + 6n bytes, and that of a per-job capture 16
    + 6n, where n is the number of samples.
  reason: The length alone gives the number of samples, and gatord hangs up on padding.
  origin: gatord
  known: ""

- id: T-CAP-SELECTED
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Selection and capture
  summary: Samples only the counters of its last echo
  wording: >-
    A periodic capture MUST hold only counters of the target's latest echo. The exceptions are one
    round for an earlier selection just after an echo, and any number of rounds for the next
    selection, between the host's sending it and its echo.
  reason: gatord discards any other sample, and what a delta counter had counted is lost with it.
  origin: observed
  known: ""

- id: T-CAP-COMPLETE
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Samples every counter that it echoed
  wording: >-
    While capture is on, a target MUST sample every counter of its echo, whatever other commands
    come. The first sample of each MUST come no later than 3 s after the end of the first period,
    and each further one no later than 3 s after the end of its own.
  reason: The echo is a promise, and a host can't tell a silent counter from an idle one.
  origin: observed
  known: >-
    In Arm NN 23.08 a backend's counter stays silent if it is selected, given period 0, and selected
    again.

- id: T-CAP-RATE
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Samples at about the echoed period, on average
  wording: >-
    The mean interval between a counter's samples SHOULD be between 2/3 and 3/2 of the echoed
    period.
  reason: The host chose the period to balance detail against cost.
  origin: observed
  known: ""

- id: T-CAP-ORDER
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Selection and capture
  summary: Never goes back in time for a counter
  wording: >-
    A sample's timestamp MUST NOT be earlier than that of the previous sample of the same counter.
    Samples of different counters MAY be out of order.
  reason: A delta covers the time since the previous sample, which can't be negative.
  origin: observed
  known: ""

- id: T-CAP-TIME
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Selection and capture
  summary: Stamps samples with times that advance in nanoseconds
  wording: >-
    The timestamps of a counter's samples MUST advance as the nanoseconds of one clock do. That
    clock MAY tick as seldom as every 20 ms.
  reason: >-
    A host divides each delta by the time since the sample before, and draws it at its time.
  origin: observed
  known: ""

- id: T-CAP-CLOCK
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Selection and capture
  summary: Stamps samples in ns of a monotonic clock of its system
  wording: >-
    Timestamps MUST be the nanoseconds of the target system's CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW
    or CLOCK_BOOTTIME.
  reason: >-
    A host lines the samples up with its own measurements. gatord assumes CLOCK_MONOTONIC_RAW, and
    9.7.2 drops samples that are stamped before its capture began.
  origin: observed
  known: ""

- id: T-CAP-DELTA
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Selection and capture
  summary: Reports deltas that add up to what the application counted
  wording: >-
    Each sample of a delta counter MUST be the change since its previous sample, so that the samples
    add up, modulo 2^32, to what the application counted. The first sample on a connection holds all
    that was counted before it, except what was sampled for an earlier connection, whether or not
    that arrived. A target MAY send a change of more than 2^32 - 1 as that number, and carry the
    rest into the next samples. It MAY send 0 for a negative change, and take the change off later
    counts.
  reason: A host adds the samples up, so a count that is repeated or dropped stays in the total.
  origin: observed
  known: ""

- id: T-CAP-ABSOLUTE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Selection and capture
  summary: Reports an absolute counter's current value every time
  wording: >-
    Each sample of an absolute counter MUST be its current value. Sampling MUST NOT change that
    value.
  reason: A host shows each sample as the level at that time.
  origin: decision
  known: Arm NN 23.08 clears an application's absolute counter when it reads it.

- id: T-TL-DIRECTORY-FIRST
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Sends the timeline directory before any message
  wording: >-
    A target MUST send a timeline directory on a connection before its first packet of timeline
    messages.
  reason: >-
    Messages carry no length, and only the directory gives their layout and the size of a thread id.
  origin: observed
  known: ""

- id: T-TL-DIRECTORY-LENGTH
  level: SHOULD
  effect: none
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Sends the whole timeline directory
  wording: >-
    A timeline directory SHOULD be whole, with the closing NUL and the padding of its last string.
  reason: A reader that trusts the last string's length runs past the end of a short body.
  origin: decision
  known: Every Arm NN release leaves off the last 4 bytes. This was observed on 20.08 and 23.08.

- id: T-TL-DECLARATIONS
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Declares the five messages, and the sizes, as specified
  wording: >-
    A timeline directory MUST give the stream version 4, the GUID size 8, and a thread id size of 4
    or 8. It MUST declare the five standard messages with the specified ids, names, argument types
    and argument names. Display names are free, and it MAY declare further messages under other ids.
  reason: Readers have the five layouts built in, and misread a target that declares them otherwise.
  origin: observed
  known: ""

- id: T-TL-LAYOUT
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Sends whole, declared, well-formed timeline messages
  wording: >-
    A packet of timeline messages MUST hold only whole messages that the latest timeline directory
    declares. Each string MUST be 7-bit ASCII with a true length, no NUL but the closing one, and
    only zeros as padding. A relationship's type MUST be 0, 1, 2 or 3.
  reason: >-
    One unreadable message hides the rest of its packet, and GatordMock crashes on an undeclared id.
  origin: observed
  known: ""

- id: T-TL-ACTIVATE
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Timeline
  summary: Answers activation with the directory and well-known labels
  wording: >-
    A target that offers the timeline MUST answer activate_timeline, while the timeline is off, with
    a timeline directory and then the 15 well-known labels and the two event classes, within 3 s.
    One whose timeline comes on with the ack MUST send them then.
  reason: The host may have kept nothing from before, and every later message builds on these.
  origin: observed
  known: ""

- id: T-TL-ACTIVATE-REPEAT
  level: SHOULD
  effect: none
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Timeline
  summary: Ignores activation while the timeline is on
  wording: A target SHOULD ignore activate_timeline while the timeline is on.
  reason: >-
    gatord activates without knowing the state, and a second answer would repeat the whole
    structure.
  origin: observed
  known: ""

- id: T-TL-LOAD
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports each network that is loaded while the timeline is on
  wording: >-
    When a network is loaded while the timeline is on, a target MUST report within 3 s its start,
    its process and its structure: exactly its layers, each with its own name, the connections
    between them in their direction, and each workload under its layer and with its backend.
  reason: >-
    A host shows the network, and charges time to its layers, by this report alone.
  origin: observed
  known: ""

- id: T-TL-STRUCTURE
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports, on activation, the networks loaded earlier
  wording: >-
    Each time that the timeline comes on, a target MUST report within 3 s the structure of every
    network that is already loaded, as for a load. A network, its layers and its workloads MUST keep
    their GUIDs. The start and the process MAY be left out.
  reason: >-
    Later inferences refer to these, and a host that attaches late can't learn of them otherwise.
  origin: observed
  known: ""

- id: T-TL-STRUCTURE-LARGE
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports in full, on activation, a network of 100 layers
  wording: >-
    A target SHOULD report networks and their inferences in full however many layers, networks and
    packets that takes, and at least the structure of a network of 100 layers on activation.
  reason: Real networks are that large, and the host can't see that a part is missing.
  origin: decision
  known: Arm NN 20.08 cuts the report short.

- id: T-TL-DEACTIVATE
  level: MUST
  effect: delay
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports nothing that begins after deactivation
  wording: >-
    After deactivate_timeline, and until the next activation, a target MUST NOT report any load,
    inference or unload that begins in that time, neither then nor later, but for the structure on
    activation. It MAY finish reporting one that was under way.
  reason: It is the host's only way to end the cost of the timeline.
  origin: observed
  known: ""

- id: T-TL-COMPLETE
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports every inference that runs while the timeline is on
  wording: >-
    To a host that keeps reading, a target MUST report every inference that runs while the timeline
    is on, with its start, its end and an execution for each time that one of its workloads ran,
    within 3 s of its end. It MUST do so even if a deactivation or an exit follows at once. Only an
    inference that is under way when the timeline is turned on or off is excused, and what is still
    queued at an exit while the host isn't reading. Input and output layers MAY have no workloads.
  reason: The protocol can't mark a gap, so a missing inference silently falsifies the profile.
  origin: observed
  known: ""

- id: T-TL-ACCURATE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports only what the application did, each thing in its place
  wording: >-
    A target MUST NOT report a network, an inference, an execution or an end that did not happen.
    Each inference MUST be of the network that ran, each execution of the workload that ran, and
    each end of the network that was unloaded.
  reason: >-
    A host can't tell an untrue graph from a true one, and its user acts on it.
  origin: observed
  known: ""

- id: T-TL-UNLOAD
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Reports a network's end each time, for 20 unloads
  wording: >-
    While the timeline is on, a target SHOULD report the end of each network that it unloads, within
    3 s, and SHOULD keep doing so for at least 20 unloads.
  reason: Without an end, a host shows the network as loaded for ever.
  origin: decision
  known: >-
    Neither Arm NN 20.08 nor 23.08 reports it, and each unload leaks a buffer until the process
    aborts.

- id: T-TL-BUSY
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: live
  chapter: Timeline
  summary: Neither dies nor loses timeline when its application is busy
  wording: >-
    While the timeline is on and the host keeps reading, a target SHOULD stay alive, and SHOULD lose
    none of its timeline or its replies, however fast its application runs inferences and however
    large its networks are. It MAY make the application wait.
  reason: >-
    Real applications run large networks back to back, and those are the ones that people profile.
  origin: decision
  known: >-
    Arm NN 20.08 and 23.08 both abort, or drop packets, when inferences come less than about 3 ms
    apart.

- id: T-TL-REFERENCES
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Declares, somewhere in the stream, every GUID that it refers to
  wording: >-
    Every GUID that a message uses as a head, a tail, an event class's name or a non-zero attribute
    MUST be declared somewhere in the same stream. The declaration MAY come after the use.
  reason: A link to an undeclared GUID has no meaning for the host.
  origin: observed
  known: >-
    Arm NN 20.08 can miss some when activation races with a load or an inference, or when the ack
    comes after its 3 s wait.

- id: T-TL-GUID-UNIQUE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Gives a GUID to one thing only, and a label GUID one text
  wording: >-
    A target MUST NOT give one GUID to two different things, one label GUID two texts, or one entity
    two types. It MAY repeat a declaration identically.
  reason: A host joins all messages by GUID, and would merge the two things.
  origin: observed
  known: ""

- id: T-TL-GUID-RANGE
  level: SHOULD
  effect: none
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Sets bit 63 for labels and event classes, and only for those
  wording: >-
    The GUIDs of labels and event classes SHOULD have bit 63 set. Those of entities, events and
    relationships SHOULD have it clear.
  reason: It keeps GUIDs that are hashed from colliding with GUIDs that are counted.
  origin: observed
  known: ""

- id: T-TL-LIFETIME
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Ends nothing before it starts
  wording: >-
    The timestamp of an entity's end_of_life event MUST NOT be earlier than that of its
    start_of_life event.
  reason: A host takes the difference between them as the duration.
  origin: observed
  known: ""

- id: T-TL-ONE-PARENT
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Puts each workload under exactly one layer
  wording: >-
    Each workload MUST be the child of exactly one layer. Repeating the link to the same layer does
    not make a second parent.
  reason: A host charges a workload's time to its layer, and can't do that with none or several.
  origin: decision
  known: >-
    On activation, Arm NN 20.08 and 23.08 both put every workload under every inner layer. It shows
    with two or more inner layers.

- id: T-TL-LINKS
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Joins the right kinds of thing with each link, in its direction
  wording: >-
    A retention link between entities of the five types MUST be one of the six in this chapter's
    diagram, from its head to its tail. A connection MUST stay within one network, and an inference
    MUST execute only its own network's workloads. The tail of a type, name, backendId or processId
    link MUST be a label, and that of a start or an end an event. A target MAY add types, labels,
    event classes and links of its own.
  reason: >-
    A host follows links by these kinds, and drops or misreads any other.
  origin: observed
  known: ""

- id: T-TL-SINGLE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Gives nothing two starts, ends, names, backends or owners
  wording: >-
    An entity MUST NOT have two starts or two ends. A layer MUST NOT have two names or two networks,
    a workload two backends, a network two processes, an inference two networks, or an execution two
    inferences or two workloads. Saying the same thing again does not make a second.
  reason: >-
    A host keeps one of the two, and can't know which is true.
  origin: observed
  known: >-
    Arm NN 20.08 and 23.08 both keep the GUIDs of a model's layers each time that the model is
    loaded, so two networks share them.

- id: T-TL-PARTS
  level: MUST
  effect: lost_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Gives each thing its type, owner, name, backend, start and end
  wording: >-
    An entity that a retention link joins to one of the five types MUST have a type. A layer MUST
    have a network and a name, and a workload a backend. An inference MUST have a network, a start
    and an end, and an execution an inference, a workload, a start and an end. A part MAY be missing
    from work that was under way when the timeline was turned on or off, and where the stream is cut
    off.
  reason: >-
    A host can't place or time a thing that lacks one, and leaves it out of the profile.
  origin: observed
  known: ""

- id: T-TL-CYCLE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Connects no layer to itself, directly or in a circle
  wording: >-
    The connections between layers MUST NOT form a cycle.
  reason: >-
    A host lays a network out in the order of its connections, and may never finish with a cycle.
  origin: observed
  known: ""

- id: T-TL-PROCESS
  level: SHOULD
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Puts its networks in its own process
  wording: >-
    The processId of a network SHOULD be the pid in the target's metadata, in decimal.
  reason: >-
    A host uses it to show the network under the process that loaded it.
  origin: observed
  known: ""

- id: T-TL-NESTING
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Times each execution within its inference
  wording: >-
    An execution MUST NOT start before its inference starts, or end after it ends. The same holds
    for an inference and its network. Equal times are allowed, and events MAY be stamped on any
    thread.
  reason: >-
    A host takes what is left of an inference after its executions as overhead.
  origin: observed
  known: ""

- id: T-TL-ORDER
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Starts no layer before the layers that feed it
  wording: >-
    Within one inference, an execution MUST NOT start before the first execution of a layer that
    feeds its own. Executions MAY overlap.
  reason: >-
    No work can start before its input does, so either the times, the workloads or the connections
    are wrong.
  origin: observed
  known: ""

- id: T-TL-TIME
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: driven
  chapter: Timeline
  summary: Stamps each event when it happened, in nanoseconds
  wording: >-
    The timestamp of an event MUST be the time at which it happened, in the nanoseconds of one
    monotonic clock. That clock MAY tick as seldom as every 20 ms. In a target without counters, it
    MAY have any origin.
  reason: >-
    Every duration in the profile is the difference between two of these.
  origin: observed
  known: ""

- id: T-TL-CLOCK
  level: MUST
  effect: wrong_data
  provoked_by_gatord: true
  role: target
  needs: file
  chapter: Timeline
  summary: Stamps events and samples by the same clock
  wording: >-
    A target MUST stamp its samples, and the start and the end of every entity, by the same clock.
    That includes entities with no type, or with a type of the target's own.
  reason: >-
    A host draws both on one axis of time.
  origin: observed
  known: ""

- id: H-ACK
  level: MUST
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Answers valid metadata with one ack, as its first packet
  wording: >-
    A host MUST answer valid stream metadata with one connection_ack within 3 s. The ack MUST be its
    first packet. It MAY acknowledge each further copy of the metadata too. Metadata with any minor
    version, with empty texts, or with unknown packet types in its version table is valid.
  reason: >-
    A target obeys nothing before the ack, and Arm NN holds up its application for 3 s while it
    waits.
  origin: observed
  known: ""

- id: H-ACK-WAIT
  level: MUST
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Sends nothing before the metadata
  wording: A host MUST NOT send anything before it has received the target's stream metadata.
  reason: Until then it doesn't know the byte order, or that the peer speaks this protocol.
  origin: observed
  known: ""

- id: H-META-REPEAT
  level: MUST
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Tolerates repeated metadata
  wording: A host MUST keep serving a target that sends its metadata again, before or after the ack.
  reason: A target repeats its metadata while it waits, and one copy can cross the ack.
  origin: observed
  known: ""

- id: H-META-REJECT
  level: SHOULD
  effect: wrong_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Doesn't acknowledge a wrong magic number or major version
  wording: >-
    A host SHOULD NOT acknowledge metadata with a wrong magic number, or with a major version other
    than 1. It MAY hang up.
  reason: An ack tells the target that its stream is understood.
  origin: gatord
  known: GatordMock accepts version 2.

- id: H-BYTE-ORDER
  level: MUST
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Reads and answers a big-endian target in its byte order
  wording: >-
    A host MUST accept both byte orders, and MUST write all its packets in the one that the target's
    magic number shows.
  reason: The target chooses the byte order, and does no swapping of its own.
  origin: gatord
  known: GatordMock fails with a big-endian target.

- id: H-READ-SPLIT
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Reads packets however they are split
  wording: >-
    A host MUST read a packet whose bytes arrive in several pieces, wherever the cuts fall and
    however long the pauses between them are.
  reason: >-
    A stream socket doesn't preserve write boundaries, and a target can be stopped in a debugger.
  origin: gatord
  known: GatordMock loses data.

- id: H-READ-UNKNOWN
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Skips an unknown packet
  wording: A host SHOULD skip, by its length, a packet of a type that it doesn't know, and read on.
  reason: It lets a newer target add packet types without losing the whole profile.
  origin: decision
  known: gatord and GatordMock both hang up.

- id: H-READ-LARGE
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Reads any packet up to the announced maximum
  wording: >-
    A host MUST read a packet whose body is as long as the metadata's maximum body length allows, up
    to a packet of 1,040,000 bytes, counting its header.
  reason: >-
    Arm NN's packets have at most 4,096 bytes, but a target with many counters needs a larger
    directory, and can't split it.
  origin: gatord
  known: ""

- id: H-COMMANDS
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Sends only well-formed packets that a host may send
  wording: >-
    A host MUST send only whole packets of the types 0/1 and 0/3 to 0/7, with the reserved header
    bits zero. The bodies of 0/1, 0/3, 0/6 and 0/7 MUST be empty. That of 0/4 MUST be empty or have
    4 + 2n bytes, and that of 0/5 MUST be empty or have 8 + 2n.
  reason: A target may obey or ignore anything else, so the host would not know the target's state.
  origin: observed
  known: ""

- id: H-WHOLE-WRITE
  level: MUST
  effect: crash
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Writes each command in one piece
  wording: >-
    A host MUST write each command, header and body together, so that it arrives in one piece. This
    binds only for bodies of less than 4,096 bytes, since the system can cut a longer write.
  reason: >-
    Arm NN 20.08 aborts its application when it finds only a part of a command, and 23.08 loses the
    command.
  origin: decision
  known: ""

- id: H-SELECT-KNOWN
  level: SHOULD
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Selects only declared counters
  wording: >-
    A host SHOULD select only uids that the target has declared in a counter directory on this
    connection.
  reason: >-
    A target drops any other uid, so selecting one shows that the host has misread the directory.
  origin: decision
  known: ""

- id: H-DIRECTORY
  level: MUST
  effect: wrong_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Reads any valid counter directory
  wording: >-
    A host MUST read the uid and the name of each counter in every valid counter directory. This
    includes an empty one, one with devices and counter sets, one with per-core counters, and one
    whose parts lie in any order. Whatever else it shows of a directory MUST be as it was declared.
  reason: The directory is the only description of the counters, and backends use all its parts.
  origin: gatord
  known: GatordMock misreads devices and ignores the max uid.

- id: H-ECHO
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Serves a target whose echo differs from the selection
  wording: >-
    A host MUST keep serving a target whose echo raises the period, leaves out uids that a counter
    set has no room for, lists the uids in any order, or is empty where the selection was. It MUST
    read the samples that follow. If it shows a period, that MUST be the echo's. It MAY ignore the
    echo otherwise.
  reason: >-
    The echo says what the target really does. Arm NN raises the period that gatord asks for
    tenfold. gatord ignores the echo, and reads each sample by its uid and its time.
  origin: observed
  known: ""

- id: H-RACES
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Tolerates captures that cross an echo
  wording: >-
    A host MUST keep serving a target that sends rounds of captures for a new selection before its
    echo, or one round for an earlier selection just after it. It MAY drop the samples of
    counters that the latest echo lacks.
  reason: >-
    A target samples on one thread and echoes on another. Both races are rare, so a host that fails
    on them does so only in long runs.
  origin: observed
  known: ""

- id: H-PER-JOB
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Tolerates per-job captures and echoes
  wording: >-
    A host MUST keep serving a target that sends per-job captures, asked for or not, or that echoes
    a per-job selection which the host sent. It MAY ignore them. If it shows their samples, it MUST
    show them as they were sent.
  reason: >-
    A target may send both, though Arm NN sends neither.
  origin: gatord
  known: >-
    GatordMock hangs up on a per-job capture, and on a per-job selection from a target.

- id: H-CAPTURE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Reads the samples of the counters that it selected
  wording: >-
    A host MUST read the uid and the value of each sample of a counter that it has selected. Values
    are unsigned, and the pairs are not aligned. A capture can hold only some of those counters, and
    its time is ordered only for each counter. If the host shows that time, it MUST show it as
    unsigned.
  reason: A pair has 6 bytes, so a reader that maps a padded struct onto it gets wrong values.
  origin: observed
  known: ""

- id: H-TIMELINE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Reads messages after either directory, with both thread id sizes
  wording: >-
    A host MUST accept the timeline directory both whole and 4 bytes short, and MUST read the
    messages that follow with thread ids of 4 or of 8 bytes, as the latest directory says. Each
    field that it shows MUST have its whole width, and be unsigned.
  reason: Arm NN sends the short form, and a conforming target the whole one.
  origin: observed
  known: ""

- id: H-TIMELINE-FURTHER
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Steps over further declared messages
  wording: >-
    A host MUST accept a timeline directory that declares further messages, under any ids and in any
    order. It MUST step over each such message by the argument types in the latest directory, and
    read the messages that follow it.
  reason: >-
    Messages carry no length, so a host that knows only five loses the rest of the packet.
  origin: decision
  known: >-
    GatordMock dies after a directory that declares further messages.

- id: H-TIMELINE-ORDER
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Accepts declarations after their use, and repeated ones
  wording: >-
    A host MUST read on after any number of links that come before the declarations of the GUIDs
    that they use, however long before, and after a declaration that is repeated identically. If it
    shows links, it MUST show those too, at the latest once their GUIDs are declared.
  reason: >-
    A target's threads each fill packets of their own, so a use can overtake its declaration.
  origin: observed
  known: ""

- id: H-DRAIN
  level: MUST
  effect: lost_data
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Keeps reading a busy or silent target, to the end of its stream
  wording: >-
    A host MUST keep reading from a target for as long as it is connected, however long that is
    silent after its metadata, and whatever else the host is doing: it never leaves waiting bytes
    unread for 3 s, even if they are only the header of a packet with an empty body, or another
    target is sending as fast as it can. It MUST also read all that a target sent just before it
    closed its connection, even if a command can no longer be written. It MAY wait for a target that
    leaves so many commands unread that the socket takes no more.
  reason: A target has bounded buffers, and Arm NN drops packets when they are full.
  origin: observed
  known: GatordMock leaves a lone header unread.

- id: H-SURVIVE
  level: MUST
  effect: crash
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Serves the next target after one that misbehaved
  wording: >-
    A host MUST stay alive, and serve the next target, after one has sent rubbish or closed its
    connection, at any stage and however abruptly. It MUST go on serving its other targets. It MUST
    also stay alive where it fails a SHOULD, as on an unknown packet or a second connection.
  reason: Any local process can connect, and any application can crash.
  origin: decision
  known: >-
    gatord exits when a target closes with commands unread. GatordMock crashes on an undeclared
    message id, and dies of SIGPIPE if a target closes before the ack.

- id: H-CLOSE
  level: SHOULD
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Closes its end when a target's stream has ended
  wording: A host SHOULD close its end of a connection within 3 s of the end of the target's stream.
  reason: A host that keeps such connections runs out of descriptors, and then serves nobody.
  origin: decision
  known: GatordMock keeps the connection until its command file ends.

- id: H-SEPARATE
  level: MUST
  effect: wrong_data
  provoked_by_gatord: false
  role: host
  needs: driven
  chapter: The host
  summary: Keeps each connection's byte order, uids and GUIDs apart
  wording: >-
    A host MUST read each connection by its own byte order, directories, uids and GUIDs, whatever an
    earlier or a simultaneous connection has declared, even one with the same pid. It MUST serve
    each target that it has acknowledged as if that were the only one.
  reason: >-
    Every Arm NN process counts its uids and GUIDs up from 0, and one program can have several
    connections.
  origin: observed
  known: ""

- id: H-CONCURRENT
  level: SHOULD
  effect: refused
  provoked_by_gatord: false
  role: host
  needs: live
  chapter: The host
  summary: Serves 16 targets at once, even beside a silent one
  wording: >-
    A host SHOULD acknowledge a further target while up to 15 others are connected, even if those
    send nothing.
  reason: One stuck process should not keep all others from being profiled.
  origin: decision
  known: gatord serves no other target while it waits for one's metadata.
