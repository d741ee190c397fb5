# What it means to conform. `make spec` copies this into conformance.md and the suite.

# Raise the second number when a requirement is added or reworded, and the first when the wire changes.
version: "1.2"

# A requirement belongs to the first class that has a glob for its id.
classes:
  - name: timeline
    role: target
    requirements: [T-TL-*, T-SLOW-HOST]
    summary: What a target that offers the timeline must do besides
  - name: counters
    role: target
    requirements: [T-*]
    summary: All that a target without a timeline must do
  - name: host
    role: host
    requirements: [H-*]
    summary: What a profiler must do

# What a target may lack, and the MUSTs that then have nothing to apply to.
options:
  - name: absolute_counters
    lack: declares no absolute counter
    requirements: [T-CAP-ABSOLUTE]
  - name: delta_counters
    lack: declares no delta counter
    requirements: [T-CAP-DELTA]
  - name: counters
    lack: declares no counter
    requirements:
      [T-DIR-STRINGS, T-DIR-UID-UNIQUE, T-DIR-NAME-UNIQUE, T-DIR-REFERENCES, T-DIR-CORES, T-DIR-VALUES,
       T-DIR-RUNTIME, T-SEL-FILTER, T-SEL-STOP, T-CAP-*, T-TL-CLOCK]

# What a target loses, and when, if it violates a SHOULD about overload. The statement says it.
losses:
  T-READ-BURST: It loses replies when a profiler sends many commands at once.
  T-SLOW-HOST: It loses data while the profiler pauses.
  T-TL-STRUCTURE-LARGE: It loses part of its timeline when its networks are large or many.
  T-TL-UNLOAD: It loses the end of a network that is unloaded.
  T-TL-BUSY: It loses part of its timeline, or its replies, when inferences run back to back.

# What a violation can do to a user, the worst first. Reports list violations in this order.
effects:
  crash: the application or the profiler dies or hangs
  wrong_data: the profile shows wrong figures
  lost_data: data is missing from the profile
  refused: the two ends don't work together, so there is no profile
  delay: the application or the profiler is slowed down
  none: no harm is known

# What no run can show. Every HTML report carries these.
limits:
  - >-
    That there is no bug. A requirement that held was met in every try of this run, on this build and
    this machine. A rare race, or an input that no case sends, can still break it.
  - >-
    That it works with Streamline. The specification is derived from Arm NN, gatord and GatordMock, and
    Arm has neither reviewed nor endorsed it. Streamline itself is untested.
  - >-
    That the figures mean what their names say. Counters and the timeline are compared with what an
    adapter says that it did, and the adapter is trusted.
  - >-
    What a host does with what it has read, beyond the lines that it prints.
  - >-
    What profiling costs the application, or that either end is secure against a hostile peer.
  - >-
    Who made the report. It isn't signed. Its hashes cover the files that the command names and the
    libraries that a local program has loaded, and not a program that a launcher starts elsewhere.
