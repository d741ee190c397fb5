/* Written by `make spec` from ../model.yaml and checks.yaml. Edit those. */

/* Commands */
mtype = {
    ACK, REQUEST, SELECT, STOP, PER_JOB, ACTIVATE, DEACTIVATE, UNKNOWN, MALFORMED
};

/* Replies */
mtype = {
    COUNTER_DIRECTORY, TIMELINE_DIRECTORY, PERIODIC_COUNTER_SELECTION, PER_JOB_COUNTER_SELECTION
};

/* Legal races */
mtype = {
    METADATA_CROSSES_ACK, STALE_ROUND, EARLY_ROUND, DIRECTORY_CROSSES_SELECTION,
    INFERENCE_UNDER_WAY, WORK_DURING_ACTIVATION, STRUCTURE_AFTER_USE, INTERLEAVED_CAPTURES
};

/* Properties */
mtype = {
    TARGET_DEADLOCK, T_META_FIRST, T_META_REPEAT, T_META_STOP, T_ACK_WAIT, T_ACK_DIRECTORY,
    T_ACK_REPEAT, T_DIR_REQUEST, T_DIR_STABLE, T_SEL_ECHO, T_SEL_FILTER, T_SEL_STOP, T_SEL_PROMPT,
    T_SEL_PER_JOB, T_CAP_SELECTED, T_CAP_COMPLETE, T_CAP_ORDER, T_CAP_DELTA, T_TL_DIRECTORY_FIRST,
    T_TL_ACTIVATE, T_TL_ACTIVATE_REPEAT, T_TL_STRUCTURE, T_TL_DEACTIVATE, T_TL_COMPLETE, T_TL_LOAD,
    T_TL_ACCURATE, T_TL_UNLOAD, T_TL_REFERENCES, T_READ_SPLIT, T_READ_BATCH, T_READ_BURST,
    T_READ_UNKNOWN, T_READ_MALFORMED, T_READ_OVERSIZE, T_HANGUP, T_HANGUP_HALF, T_SLOW_HOST,
    T_EXIT_PROMPT, HOST_DEADLOCK, H_ACK, H_ACK_WAIT, H_META_REPEAT, H_META_REJECT, H_READ_SPLIT,
    H_READ_UNKNOWN, H_SELECT_KNOWN, H_ECHO, H_RACES, H_PER_JOB, H_TIMELINE_ORDER, H_CLOSE, H_DRAIN,
    H_SURVIVE, H_CONCURRENT
};

/* The number of the first rule that fits, or 0 for what is no command. */
#define RULE(command, is_active, timeline) \
    (!is_active && (command == ACK) -> 1 : \
    (!is_active && (command == REQUEST || command == SELECT || command == STOP || command == PER_JOB || command == ACTIVATE || command == DEACTIVATE || command == UNKNOWN || command == MALFORMED) -> 2 : \
    ((command == ACK) -> 3 : \
    ((command == REQUEST) -> 4 : \
    ((command == SELECT) -> 5 : \
    ((command == STOP) -> 6 : \
    ((command == PER_JOB) -> 7 : \
    (!timeline && (command == ACTIVATE) -> 8 : \
    ((command == ACTIVATE) -> 9 : \
    ((command == DEACTIVATE) -> 10 : \
    ((command == UNKNOWN) -> 11 : \
    ((command == MALFORMED) -> 12 : \
    0))))))))))))

/* What each rule says, by its number. */

hidden byte REQUIREMENT[13] = {
    0, T_ACK_DIRECTORY, T_ACK_WAIT, T_ACK_REPEAT, T_DIR_REQUEST, T_SEL_ECHO, T_SEL_ECHO,
    T_SEL_PER_JOB, T_TL_ACTIVATE, T_TL_ACTIVATE_REPEAT, T_TL_DEACTIVATE, T_READ_UNKNOWN,
    T_READ_MALFORMED
};

hidden byte REQUIRED[13] = {
    0, COUNTER_DIRECTORY, 0, 0, COUNTER_DIRECTORY, PERIODIC_COUNTER_SELECTION,
    PERIODIC_COUNTER_SELECTION, 0, TIMELINE_DIRECTORY, 0, 0, 0, 0
};

hidden byte ALLOWED[13] = {
    0, TIMELINE_DIRECTORY, 0, 0, TIMELINE_DIRECTORY, 0, 0, PER_JOB_COUNTER_SELECTION, 0, 0, 0, 0, 0
};

/* The state after a rule. `is_sent` says whether the target sends the allowed reply. */
#define ACTIVE_AFTER(rule, is_active) ((rule == 1) || is_active)
#define TIMELINE_AFTER(rule, timeline, is_sent) \
    ((rule == 8) || (rule == 1) && (is_sent) || !(rule == 10) && timeline)
