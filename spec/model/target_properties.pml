/* What the specification demands of a target, in terms of what a host sends and receives. */

/* What the host has sent. The first two are the table's state. */
bool is_acknowledged, wants_timeline, is_in_command, has_sent_oversize, is_paused, turns_on;
chan due = [10] of { byte, byte, byte };   /* replies, with the counters asked for, and known then */
byte until_barrier;     /* replies that must still come before the timeline is sure to be as wanted */

/* What it has received. */
bool has_metadata, metadata_crossed, has_timeline_directory;
byte known;             /* the counters in the latest directory */
byte echoed;            /* the latest echo */
byte stale;             /* counters of earlier echoes, of which one more sample may come */
bool is_owed_a_count, saw_later;
bool has_marked, is_used, is_described;     /* about the MARKED network */

hidden byte first, asked, was_known;        /* These last for one `d_step`. */

/* A `cause` is 0, or the number of a command's rule in the table, or one of these. */
#define LINE      32
#define FORBIDDEN 33    /* a line that was told while the timeline was sure to be off */
#define AWAITED   64    /* added to the cause of what is awaited */

#define IS_SURE(state) (!until_barrier && wants_timeline == state)

/* A legal race has happened. With its name as PLANT, Spin looks for a run that has it. */
#define RACE(name, condition) WHEN(condition, SAY(race, name, 0); WHEN(FAULT(name), require(name, false)))

inline connected() { printf("connected\n") }

inline closed() {
    require(T_TL_COMPLETE, ended_by != EXIT || awaited != T_TL_COMPLETE);
    do :: due?_, _, _ :: empty(due) -> break od;
    is_acknowledged = false; wants_timeline = false; is_in_command = false; has_sent_oversize = false;
    until_barrier = 0; has_metadata = false; metadata_crossed = false; has_timeline_directory = false;
    known = 0; echoed = 0; stale = 0; is_used = false; is_described = false;
    is_owed_a_count = is_counted || line == ADD;
    WHEN(line_cause, line_cause = LINE);
    WHEN(awaited != T_EXIT_PROMPT, stop_awaiting())
}

#define WILL_WANT_TIMELINE TIMELINE_AFTER(cause, wants_timeline, value == ASK_FOR_TIMELINE)

/* The host sends a command. This sets its `cause`. */
inline sent(command, value) {
    d_step {
        SAY(sent, command, value);
        is_in_command = (command == PIECE); has_sent_oversize = (command == OVERSIZE);
        cause = RULE(command, is_acknowledged, wants_timeline);
        WHEN(REQUIRED[cause], due!REQUIRED[cause], value, value & known);
        is_acknowledged = ACTIVE_AFTER(cause, is_acknowledged);
        turns_on = !wants_timeline && WILL_WANT_TIMELINE;
        if
        :: wants_timeline != WILL_WANT_TIMELINE ->
            wants_timeline = !wants_timeline;
            WHEN(MAY(LOAD), until_barrier = len(due) + 1);
            /* Work that is under way now may be reported or not. */
            WHEN(line_cause & AWAITED, stop_awaiting());
            WHEN(line_cause, line_cause = LINE)
        :: else
        fi;
        WHEN(awaited == T_META_REPEAT && is_acknowledged, stop_awaiting());
        WHEN(awaited_packet == CAPTURE && REQUIRED[cause] == ECHO, stop_awaiting());
        WHEN(command == PIECE, UNUSUAL(T_READ_SPLIT));
        WHEN(REQUIRED[cause] == ECHO && echoed & ~value & LONG, UNUSUAL(T_SEL_PROMPT));
        WHEN(command == PER_JOB || command == UNKNOWN || command == MALFORMED, UNUSUAL(REQUIREMENT[cause]))
    }
    if
    :: REQUIRED[cause] && MAY_AWAIT(REQUIREMENT[cause]) ->
        await(REQUIREMENT[cause], REQUIRED[cause], 0); cause = cause | AWAITED
    :: turns_on && MAY_AWAIT(T_TL_ACTIVATE) ->
        await(T_TL_ACTIVATE, LABELS, 0); cause = cause | AWAITED
    :: turns_on && networks && line != UNLOAD && MAY_AWAIT(T_TL_STRUCTURE) ->
        await(T_TL_STRUCTURE, STRUCTURE, 0); cause = cause | AWAITED
    :: WHEN(REQUIRED[cause], unusual = 0)
    fi;
    turns_on = false
}

/* The application is told a line. This sets `line_cause`. */
inline told(what) {
    SAY(told, what, 0);
    WHEN(what == LOAD || what == INFER || what == UNLOAD, line_cause = LINE + IS_SURE(false));
    WHEN(what == ADD, is_owed_a_count = true);
    WHEN(what == UNLOAD && awaited == T_TL_STRUCTURE || what == EXIT && awaited != T_TL_COMPLETE,
        stop_awaiting());
    if
    :: what == LOAD && IS_SURE(true) && MAY_AWAIT(T_TL_LOAD) ->
        await(T_TL_LOAD, LOADED, 0); line_cause = LINE | AWAITED
    :: what == INFER && IS_SURE(true) && MAY_AWAIT(T_TL_COMPLETE) ->
        await(T_TL_COMPLETE, INFERENCE, 0); line_cause = LINE | AWAITED
    :: what == INFER && IS_SURE(true) && is_paused && MAY_AWAIT(T_SLOW_HOST) ->
        await(T_SLOW_HOST, INFERENCE, 0); line_cause = LINE | AWAITED
    :: what == UNLOAD && IS_SURE(true) && MAY_AWAIT(T_TL_UNLOAD) ->
        await(T_TL_UNLOAD, UNLOADED, 0); line_cause = LINE | AWAITED
    :: what == EXIT && MAY_AWAIT(T_EXIT_PROMPT) -> await(T_EXIT_PROMPT, 0, 0)
    :: what == LOAD && MAY(MARK) && !has_marked -> marked = networks + 1; has_marked = true
    :: skip
    fi
}

inline began() {
    printf("began\n");
    RACE(WORK_DURING_ACTIVATION, line != ADD && wants_timeline && !len(due) && !timeline_is_on)
}

inline answered() {
    printf("answered\n");
    WHEN(awaited == T_HANGUP, stop_awaiting())
}

inline exited(status) {
    printf("exited %d\n", status);
    require(T_HANGUP, ended_by != HANG_UP || line == EXIT);
    require(T_HANGUP_HALF, ended_by != SHUT_READING || line == EXIT);
    require(T_READ_OVERSIZE, ended_by != OVERSIZE || line == EXIT);
    stop_awaiting()
}

/* What is due for as long as a state lasts. */
#define IS_SAMPLING(counter) (echoed & counter && !(echoed & LONG) && !due??[ECHO, _, _] && line != EXIT)
inline await_what_is_due() {
    if
    :: MAY_AWAIT(T_META_REPEAT) && MAY(HOLD_ACK) && is_open && !is_acknowledged ->
        await(T_META_REPEAT, STREAM_METADATA, 0)
    :: MAY_AWAIT(T_CAP_COMPLETE) && IS_SAMPLING(A) -> await(T_CAP_COMPLETE, CAPTURE, A)
    :: MAY_AWAIT(T_CAP_COMPLETE) && IS_SAMPLING(B) -> await(T_CAP_COMPLETE, CAPTURE, B)
    :: MAY_AWAIT(T_CAP_DELTA) && IS_SAMPLING(A) && is_owed_a_count -> await(T_CAP_DELTA, CAPTURE, COUNTED)
    :: MAY_AWAIT(T_HANGUP) && ended_by == HANG_UP && line_cause -> await(T_HANGUP, 0, 0)
    :: MAY_AWAIT(T_TL_REFERENCES) && is_used && !is_described -> await(T_TL_REFERENCES, 0, 0)
    fi
}

inline reply_arrived(packet, value, rule) {
    if
    :: packet == REQUIRED[rule] ->
        due?first, asked, was_known;
        require(T_READ_BATCH, first == packet);
        WHEN(until_barrier, until_barrier--);
        if
        :: packet == ECHO ->
            require(T_SEL_FILTER, !(value & ~(asked & (known | LONG))) && !(was_known & ~value));
            RACE(DIRECTORY_CROSSES_SELECTION, asked & known & ~value);
            WHEN(!(echoed & LONG), stale = stale | echoed);
            echoed = value
        :: else
        fi
    :: else -> require(REQUIREMENT[rule], packet == ALLOWED[rule])
    fi
}

inline capture_arrived(value) {
    /* `asked` is the selection whose echo is the next to come. */
    if :: due?? <ECHO, asked, _> :: !due??[ECHO, _, _] -> asked = 0 fi;
    RACE(INTERLEAVED_CAPTURES, len(due));
    RACE(STALE_ROUND, value & stale & ~echoed & ~asked & (A | B));
    RACE(EARLY_ROUND, value & asked & ~echoed & ~stale & (A | B));
    require(T_CAP_SELECTED, !echoed || value & (echoed | stale | asked) & (A | B));
    require(T_SEL_STOP, echoed || value & (stale | asked) & (A | B));
    stale = (value & stale & A -> stale & B : 0);
    require(T_CAP_DELTA, !(value & COUNTED) || is_owed_a_count);
    WHEN(value & COUNTED, is_owed_a_count = false);
    WHEN(value & A, require(T_CAP_ORDER, value & LATER || !saw_later); saw_later = (value >= LATER))
}

inline messages_arrived(packet, value, cause) {
    require(T_TL_DIRECTORY_FIRST, has_timeline_directory);
    require(T_TL_DEACTIVATE, cause != FORBIDDEN);
    /* A counterexample goes on until the host knows the network, since only then can it tell. */
    require(T_TL_ACCURATE, !(packet == UNLOADED && value & MARKED && marked && (is_described || !plant)));
    RACE(INFERENCE_UNDER_WAY, cause >= LINE && IS_SURE(false));
    if
    :: value & MARKED && (packet == STRUCTURE || packet == LOADED) ->
        RACE(STRUCTURE_AFTER_USE, is_used);
        is_described = true; is_used = false;
        WHEN(awaited == T_TL_REFERENCES, stop_awaiting())
    :: value & MARKED && (packet == INFERENCE || packet == UNLOADED) -> is_used = !is_described
    :: else
    fi
}

/* The host receives a packet. */
inline deliver(packet, value, cause) {
    SAY(arrived, packet, value);
    require(T_META_FIRST, has_metadata || packet == STREAM_METADATA);
    require(T_ACK_WAIT, is_acknowledged || packet == STREAM_METADATA);
    WHEN(packet == awaited_packet && (cause & AWAITED || packet == STREAM_METADATA || value & awaited_bits),
        stop_awaiting());
    cause = cause & ~AWAITED;
    if
    :: packet == STREAM_METADATA ->
        RACE(METADATA_CROSSES_ACK, known);
        require(T_META_STOP, !metadata_crossed);
        has_metadata = true; metadata_crossed = (known != 0)
    :: packet == CAPTURE -> capture_arrived(value)
    :: packet == LABELS || packet == STRUCTURE || cause >= LINE -> messages_arrived(packet, value, cause)
    :: else ->
        WHEN(packet == COUNTER_DIRECTORY, require(T_DIR_STABLE, !(known & ~value)); known = value);
        WHEN(packet == TIMELINE_DIRECTORY, has_timeline_directory = true);
        WHEN(cause, reply_arrived(packet, value, cause))
    fi
}
