"""All that the specification asks of a host for one target, with no I/O of its own.

Read `session` first, and then `observer` and `conversation`. An id in a comment, which starts with
`H-`, names the requirement that the code meets.
"""
