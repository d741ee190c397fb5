"""All that the specification asks of a target, for one thread, with no I/O of its own.

A *target* is the program that is profiled, and a *host* is the tool that collects its data. The
target connects, and repeats its metadata until the host acknowledges it. It then declares its
counters and obeys commands: the host selects counters to be sampled, and turns the timeline of
networks and inferences on and off.

Read the files in this order. An id in a comment, which starts with `T-`, names the requirement
that the code meets.

| Chapter of `spec/`    | Files                                                      |
|-----------------------|------------------------------------------------------------|
| Lifecycle             | `lifecycle`, `target`, `commands`                          |
| Transport and framing | `transport_and_framing`, `buffers`                         |
| Stream metadata       | `stream_metadata`                                          |
| Counter directory     | `counter_directory`, `directory_records`, `validation`     |
| Selection and capture | `selection_and_capture`, `counter_values`, `backends`,     |
|                       | `per_job_capture`                                          |
| Timeline              | `timeline`, `networks`, `inferences`                       |
| Timeline packets      | `timeline_packets`                                         |

The other files support these. The bytes of each packet are laid out in `pipeprof_ref.wire`.
"""
