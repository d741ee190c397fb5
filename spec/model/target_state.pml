/* The memory that a target's threads share. */

chan queue = [3] of { byte, byte, byte };  /* the send queue */
chan waiting = [4] of { pid };              /* the threads that wait for room in it */

bool is_alive = true, is_active, timeline_is_on, is_exiting;
byte registered, declared;  /* the counters that exist, and those in the latest directory */
byte selection;
byte round;                 /* what the sampler has read and not yet queued */
bool is_counted;            /* The delta of A is not 0. */
byte networks;              /* how many are loaded */
bool is_recording;          /* The application began its work with the timeline on... */
bool is_interrupted;        /* ...and the timeline has gone off since. */

/* The connection ends, and what was queued for it is lost. */
inline close(how) {
    WHEN(is_open, SAY(closed, how, 0); is_open = false; ended_by = how; closed());
    do :: queue?_, _, _ :: empty(queue) -> break od
}
