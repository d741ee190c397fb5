"""Makes the protocol's code safe inside an application: threads, signal handlers, fork and exit.

`protocol` is written for one thread. A signal handler or a finaliser, though, can run in the middle
of any call and make any call itself, and KeyboardInterrupt can end any call halfway. So:

- Whatever changes the protocol's state is done in a *turn*, of which there is one at a time. A
  call that can't have a turn leaves a request for whoever has it (`turns`, `service`, `timeline`).
- Counting and registering counters can't wait for a turn, and have lock-free forms (`counters`).
- All other calls only read that state, or fill objects of their own.

`driver` polls a service on a thread, and `capture_files` copies or replaces its connection.
"""
