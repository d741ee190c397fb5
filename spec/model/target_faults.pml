/* The planted faults that take more than a word in target.pml. checks.yaml describes them all. */

/* The reader drops this command. */
#define IS_LOST (is_confused \
    || FAULT(T_ACK_DIRECTORY) && command == ACK || FAULT(T_DIR_REQUEST) && command == REQUEST \
    || FAULT(T_SEL_ECHO) && command == STOP || FAULT(T_TL_ACTIVATE) && command == ACTIVATE \
    || FAULT(T_TL_DEACTIVATE) && command == DEACTIVATE || FAULT(T_SEL_PROMPT) && selection & LONG)

/* The reader will drop the next command. */
#define CONFUSES (FAULT(T_READ_UNKNOWN) && command == UNKNOWN \
    || FAULT(T_READ_MALFORMED) && command == MALFORMED || FAULT(T_SEL_PER_JOB) && command == PER_JOB \
    || FAULT(T_READ_SPLIT) && command == PIECE || FAULT(T_READ_BATCH) && len(commands) \
    || FAULT(T_READ_BURST) && (len(commands) == 5 || is_confused && len(commands)))

/* The counters in a requested directory. Without the fault, those that are registered. */
#define COUNTERS_NOW value | registered * !FAULT(T_DIR_STABLE)

/* The selection takes effect only after its echo is queued. */
#define ECHOES_FIRST (FAULT(T_SEL_STOP) || FAULT(T_CAP_SELECTED))

/* The network that a line is about. Without the fault, the newest. */
#define NEWEST (FAULT(T_TL_ACCURATE) && line == UNLOAD -> 1 : networks)

/* The application doesn't send this report. */
#define IS_DROPPED (FAULT(T_TL_LOAD) && report == LOADED || FAULT(T_TL_COMPLETE) && report == INFERENCE \
    || FAULT(T_TL_UNLOAD) && report == UNLOADED || FAULT(T_SLOW_HOST) && len(queue) == queue_size)

/* The process dies. */
#define CRASHES (FAULT(T_HANGUP) && ended_by == HANG_UP || FAULT(T_READ_OVERSIZE) && ended_by == OVERSIZE \
    || FAULT(T_HANGUP_HALF) && ended_by == SHUT_READING)
