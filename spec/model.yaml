# The behaviour model: what a target does with each command, in each state.
#
# A state is connection x timeline x capture. For a state and a command, the first rule whose
# `when` fits applies. `make spec` expands the rules into the full table that the judge runs on.
#
#   requirement  what the rule is about, and what a missing reply violates
#   next         the parts of the state that change
#   required     replies that must come, before any reply to a later command
#   allowed      replies that may come, each with the further change of state that it reveals
#   forbidden    replies that would show that the command was obeyed when it must be ignored
#   races        the legal races that the command opens

states:
  - {connection: waiting_for_ack, timeline: false, capture: false}
  - {connection: active, timeline: false, capture: false}
  - {connection: active, timeline: false, capture: true}
  - {connection: active, timeline: true, capture: false}
  - {connection: active, timeline: true, capture: true}

commands:
  ack: A connection_ack.
  request: A request_counter_directory.
  select: A periodic_counter_selection with a period and at least one declared uid.
  stop: Any other periodic_counter_selection, the empty one too.
  per_job: A per_job_counter_selection.
  activate: An activate_timeline. A target that doesn't offer the timeline takes it as unknown.
  deactivate: A deactivate_timeline. A target that doesn't offer the timeline takes it as unknown.
  unknown: A packet of a type that no host sends.
  malformed: >-
    A known command with a body of the wrong size, or with reserved bits set. The target may ignore
    it, and then the row for `malformed` applies. Or it may obey it, and then that command's own row does.

races:
  metadata_crosses_ack: One metadata packet can follow the first reply to the ack.
  stale_round: >-
    One round of captures for an earlier selection can follow the echo. When selections come
    fast, it can be more than one selection old.
  early_round: >-
    Rounds of captures for a new selection can come before its echo. There can be any number of
    them, but only once the echoes of all earlier selections have come.
  directory_crosses_selection: >-
    An echo can lack a counter that was declared after the host sent the selection, even if that
    directory comes before the echo.
  inference_under_way: >-
    An inference, a load or an unload that began before deactivation can still be reported, even
    after later replies.
  work_during_activation: >-
    Work that begins after the timeline directory has come can still go unreported. The timeline is
    sure to be on only once a later command has been answered.
  structure_after_use: >-
    An inference or an unload can be reported before the structure of its network.
  interleaved_captures: Captures and timeline messages can come between any two replies.

rules:
  - when: {connection: waiting_for_ack}
    commands: [ack]
    requirement: T-ACK-DIRECTORY
    next: {connection: active}
    required: [counter_directory]
    allowed: {timeline_directory: {timeline: true}}  # The application had enabled the timeline.
    races: [metadata_crosses_ack]

  - when: {connection: waiting_for_ack}
    commands: [request, select, stop, per_job, activate, deactivate, unknown, malformed]
    requirement: T-ACK-WAIT
    forbidden:
      [counter_directory, timeline_directory, periodic_counter_selection, per_job_counter_selection]

  - commands: [ack]
    requirement: T-ACK-REPEAT
    forbidden: [counter_directory, timeline_directory]

  - commands: [request]
    requirement: T-DIR-REQUEST
    required: [counter_directory]
    allowed: {timeline_directory: {}}
    races: [interleaved_captures]

  - commands: [select]
    requirement: T-SEL-ECHO
    next: {capture: true}
    required: [periodic_counter_selection]
    races: [stale_round, early_round, directory_crosses_selection]

  - commands: [stop]
    requirement: T-SEL-ECHO
    next: {capture: false}
    required: [periodic_counter_selection]
    races: [stale_round]

  - commands: [per_job]
    requirement: T-SEL-PER-JOB
    allowed: {per_job_counter_selection: {}}

  - when: {timeline: false}
    commands: [activate]
    requirement: T-TL-ACTIVATE
    next: {timeline: true}
    required: [timeline_directory]
    races: [interleaved_captures, work_during_activation, structure_after_use]

  - commands: [activate]
    requirement: T-TL-ACTIVATE-REPEAT
    forbidden: [timeline_directory]

  - commands: [deactivate]
    requirement: T-TL-DEACTIVATE
    next: {timeline: false}
    races: [inference_under_way]

  - commands: [unknown]
    requirement: T-READ-UNKNOWN
    forbidden:
      [counter_directory, timeline_directory, periodic_counter_selection, per_job_counter_selection]

  - commands: [malformed]
    requirement: T-READ-MALFORMED
