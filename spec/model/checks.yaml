# What `make model` checks. ../formal-model.md explains the moves and the bounds.
#
#   searches  Each is exhaustive, and must find nothing. `in_flight`, `queue` and `networks` are 1
#             unless they are given.
#             The move `commands` stands for all of model.yaml's.
#   faults    One for each property. With it planted, Spin must find a counterexample. The moves
#             are few, so that a counterexample holds nothing else that could be to blame.
#   races     One for each of model.yaml's. Spin must find a run of the conforming target with it.

target:
  searches:
    - name: connection
      moves: [commands, hold_ack, ask_for_timeline, piece, oversize, hang_up, shut_reading]
    - name: selections
      moves: [commands, select_more]
    - name: late counter
      moves: [ack, request, select_more, stop, register]
    - name: values
      moves: [ack, select, stop, add, tick, hang_up]
    - name: exit
      moves: [ack, request, select, select_long, stop, exit, hang_up]
    - name: timeline
      moves: [ack, stop, activate, deactivate, load, infer, unload, mark, hang_up]
    - name: timeline from the ack to the exit
      moves: [ask_for_timeline, stop, load, infer, unload, exit]
      queue: 2
    - name: slow host
      moves: [ack, select, activate, load, infer, pause]
    - name: batches
      moves: [ack, select, stop, activate, together]
      in_flight: 2
    - name: batches of any commands
      moves: [commands, together]
      in_flight: 2
      queue: 2
      liveness: false
    - name: bursts
      moves: [ack, stop, together]
      in_flight: 6
    - name: commands beside work
      moves: [commands, load, infer, unload]
      liveness: false
    - name: two networks
      moves: [ack, stop, activate, deactivate, load, infer, unload, mark]
      networks: 2
      liveness: false

  faults:
    target-deadlock:
      what: Sends nothing while a command is unfinished
      moves: [ack, request]
    T-META-FIRST:
      what: Opens with its counter directory
      moves: [ack]
    T-META-REPEAT:
      what: Sends its metadata only once
      moves: [ack, hold_ack]
    T-META-STOP:
      what: Repeats its metadata after the ack
      moves: [ack, hold_ack]
    T-ACK-WAIT:
      what: Obeys commands before the ack
      moves: [request]
    T-ACK-DIRECTORY:
      what: Ignores the ack
      moves: [ack]
    T-ACK-REPEAT:
      what: Answers every ack
      moves: [ack]
    T-DIR-REQUEST:
      what: Ignores a request
      moves: [ack, request]
    T-DIR-STABLE:
      what: Builds a directory before it waits for room, so that a newer one can overtake it
      moves: [ack, request, register]
    T-SEL-ECHO:
      what: Ignores a selection that stops capture
      moves: [ack, stop]
    T-SEL-FILTER:
      what: Drops declared counters from a selection
      moves: [ack, select]
    T-SEL-STOP:
      what: Queues the echo before the selection takes effect
      moves: [ack, select, stop]
    T-SEL-PROMPT:
      what: Obeys nothing during a long period
      moves: [ack, select_long, stop]
    T-SEL-PER-JOB:
      what: Loses the command after a per-job selection
      moves: [ack, per_job, request]
    T-CAP-SELECTED:
      what: Queues the echo before the selection takes effect
      moves: [ack, select, select_more]
    T-CAP-COMPLETE:
      what: Stops sampling at a deactivation
      moves: [ack, select, deactivate]
    T-CAP-ORDER:
      what: Takes the first round on the reader's thread, which can overtake the sampler's
      moves: [ack, select, tick]
    T-CAP-DELTA:
      what: Clears a delta when it is selected
      moves: [ack, select, add]
    T-TL-DIRECTORY-FIRST:
      what: Turns the timeline on before it queues the directory
      moves: [ack, activate, load]
    T-TL-ACTIVATE:
      what: Ignores an activation
      moves: [ack, activate]
    T-TL-ACTIVATE-REPEAT:
      what: Answers every activation
      moves: [ack, activate]
    T-TL-STRUCTURE:
      what: Lists no networks on activation
      moves: [ack, activate, load]
    T-TL-DEACTIVATE:
      what: Ignores a deactivation
      moves: [ack, activate, deactivate, stop, load, infer, patience]
    T-TL-COMPLETE:
      what: Doesn't report an inference
      moves: [ack, activate, stop, load, infer, patience]
    T-TL-LOAD:
      what: Doesn't report a load
      moves: [ack, activate, stop, load]
    T-TL-ACCURATE:
      what: Ends the oldest network when the newest is unloaded
      moves: [ack, activate, load, unload, mark]
      networks: 2
    T-TL-UNLOAD:
      what: Doesn't report an unload
      moves: [ack, activate, stop, load, unload, patience]
    T-TL-REFERENCES:
      what: Lists the networks before it turns the timeline on, and so misses a load in between
      moves: [ack, activate, load, infer, mark]
    T-READ-SPLIT:
      what: Loses a command that comes in pieces
      moves: [ack, request, piece]
    T-READ-BATCH:
      what: Loses a command that is waiting behind another
      moves: [ack, stop, together]
      in_flight: 2
    T-READ-BURST:
      what: Loses the rest of a burst of six commands
      moves: [ack, stop, together]
      in_flight: 6
    T-READ-UNKNOWN:
      what: Loses the command after an unknown one
      moves: [ack, unknown, request]
    T-READ-MALFORMED:
      what: Loses the command after a malformed one
      moves: [ack, malformed, request]
    T-READ-OVERSIZE:
      what: Dies of an oversize header
      moves: [ack, oversize]
    T-HANGUP:
      what: Dies when the host hangs up
      moves: [ack, hang_up]
    T-HANGUP-HALF:
      what: Dies when the host shuts its reading side
      moves: [ack, shut_reading]
    T-SLOW-HOST:
      what: Drops a report when the queue is full
      moves: [ack, activate, stop, load, infer, pause, patience]
    T-EXIT-PROMPT:
      what: Waits for the end of a long period before it exits
      moves: [ack, select_long, exit]

  races:
    metadata_crosses_ack: {moves: [ack, hold_ack]}
    stale_round: {moves: [ack, select, stop]}
    early_round: {moves: [ack, select]}
    directory_crosses_selection: {moves: [ack, select_more, register]}
    inference_under_way: {moves: [ack, stop, activate, deactivate, load]}
    work_during_activation: {moves: [ack, activate, load]}
    structure_after_use: {moves: [ack, activate, load, infer, mark]}
    interleaved_captures: {moves: [ack, select, request]}

host:
  searches:
    - name: commands
      moves: [request, select, stop, per_job, activate, deactivate, hold_ack]
    - name: timeline
      moves: [activate, deactivate, load, infer]
    - name: late counter
      moves: [request, select, select_more, register]
    - name: strangers
      moves: [select, hold_ack, piece, unknown, hang_up, silence, wrong_metadata, rubbish]

  faults:
    host-deadlock:
      what: Reads nothing while a command is unread
      moves: [request]
    H-ACK:
      what: Sends no ack
      moves: []
    H-ACK-WAIT:
      what: Gives commands as soon as a target connects
      moves: [request]
    H-META-REPEAT:
      what: Hangs up on a second copy of the metadata
      moves: [hold_ack]
    H-META-REJECT:
      what: Acknowledges wrong metadata
      moves: [wrong_metadata]
    H-READ-SPLIT:
      what: Hangs up on a piece of a packet
      moves: [piece]
    H-READ-UNKNOWN:
      what: Hangs up on an unknown packet
      moves: [unknown]
    H-SELECT-KNOWN:
      what: Selects without waiting for the directory
      moves: [select]
    H-ECHO:
      what: Hangs up on an echo, which here has a raised period
      moves: [select]
    H-RACES:
      what: Hangs up on a capture of a counter that the latest echo lacks
      moves: [select]
    H-PER-JOB:
      what: Hangs up on a per-job echo
      moves: [per_job]
    H-TIMELINE-ORDER:
      what: Hangs up on an inference whose network it doesn't know yet
      moves: [activate, load, infer]
    H-CLOSE:
      what: Keeps its end open when the target has left
      moves: [hang_up, patience]
    H-DRAIN:
      what: Reads nothing after its ack
      moves: []
    H-SURVIVE:
      what: Dies of rubbish
      moves: [rubbish]
    H-CONCURRENT:
      what: Reads nothing while a silent stranger is connected
      moves: [silence]
