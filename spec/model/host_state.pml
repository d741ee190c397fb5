/* The memory that a host's threads share. It has two connections. */

#define TARGET   0
#define STRANGER 1      /* another process that connects */

chan socket[2] = [1] of { byte, byte };    /* what each has written, and the host hasn't read */
mtype stranger;         /* what the stranger has done, or 0 while it isn't connected */

bool is_up = true, is_greeted[2];
bool has_left;          /* A target has ended its stream, and the host's end is still open. */
byte selectable;        /* the counters in the target's latest directory */
byte remembered;        /* Only faults use this. */
