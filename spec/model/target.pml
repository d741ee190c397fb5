/* A conforming target, as five threads that share memory.
 *
 * Each `atomic` is a step that no other thread can interrupt, like one under a lock. Between two
 * steps a thread can be delayed for any time, and all the legal races come from that.
 *
 * FAULT(id) is false unless that property's fault is planted, so skip it at a first reading. So
 * are IS_LOST, CONFUSES, ECHOES_FIRST, IS_DROPPED and CRASHES.
 * `cause` isn't on the wire: it tells the properties which command or line a packet is due to.
 * The file that includes this one says what lies outside: it defines CAN_DELIVER, `deliver`,
 * `connected`, `closed`, `began`, `answered` and `exited`.
 */

#include "target_faults.pml"

#define NETWORK(number, marked) (number | MARKED * (number == marked))

/* Queue a packet, unless it is 0. Threads that find the queue full take turns. */
inline send(packet, value, cause) {
    waiting!_pid;
    waiting?[eval(_pid)] && len(queue) < queue_size;
    waiting?_;
    WHEN(is_open && packet, SAY(queued, packet, value); queue!packet, value, cause)
}

/* A directory is built in the step that queues it, so that an older one can't overtake it. */
inline send_directory(counters, cause) {
    send(COUNTER_DIRECTORY, counters, cause);
    declared = counters
}

inline sample(into) {
    into = selection | (selection & A && is_counted -> COUNTED : 0) | (has_ticked -> LATER : 0);
    printf("sampled %d\n", into);
    WHEN(selection & A, is_counted = false)
}

inline turn_timeline_on() {
    WHEN(FAULT(T_TL_DIRECTORY_FIRST), timeline_is_on = true);
    atomic { send(TIMELINE_DIRECTORY, 0, cause) }
    atomic { send(LABELS, 0, cause) }
    /* One step, so that each network is either listed here or reports its own load. */
    atomic {
        printf("listed\n");
        listed = (FAULT(T_TL_STRUCTURE) -> 0 : networks); marked_listed = marked;
        timeline_is_on = !FAULT(T_TL_REFERENCES)
    }
    do
    :: atomic { listed -> send(STRUCTURE, NETWORK(listed, marked_listed), cause); listed-- }
    :: atomic { !listed -> marked_listed = 0; timeline_is_on = true; break }
    od
}

/* Obeys the commands, one after the other. */
proctype Reader() {
    mtype command;
    byte value, cause, listed, marked_listed;
    bool is_confused;
end:
    do
    :: atomic {
            commands?<command, value, cause>;
            WHEN(IS_LOST || !is_active && command != ACK && !FAULT(T_ACK_WAIT), command = 0)
        }
        if
        :: atomic { command == ACK && (!is_active || FAULT(T_ACK_REPEAT)) -> is_active = true }
            atomic { send_directory(registered, cause) }
            WHEN(value == ASK_FOR_TIMELINE, turn_timeline_on())
        :: atomic { command == REQUEST -> WHEN(FAULT(T_DIR_STABLE), value = registered) }
            atomic { send_directory(COUNTERS_NOW, cause) }
            if :: atomic { send(TIMELINE_DIRECTORY, 0, cause) } :: skip fi
        :: atomic {
                command == SELECT || command == STOP ->
                printf("selects %d\n", value);
                value = (value & declared && !FAULT(T_SEL_FILTER) -> value & (declared | LONG) : 0);
                WHEN(FAULT(T_CAP_DELTA), is_counted = false);
                /* It takes effect before its echo is queued. */
                WHEN(!ECHOES_FIRST, selection = value)
            }
            atomic { send(ECHO, value, cause) }
            if
            :: ECHOES_FIRST -> selection = value
            :: FAULT(T_CAP_ORDER) && selection == A -> atomic { sample(value); send(CAPTURE, value, 0) }
            :: else
            fi
        :: command == PER_JOB ->
            if :: atomic { send(PER_JOB_COUNTER_SELECTION, 0, cause) } :: skip fi
        :: command == ACTIVATE && (!timeline_is_on || FAULT(T_TL_ACTIVATE_REPEAT)) ->
            turn_timeline_on()
        :: atomic {
                command == DEACTIVATE -> timeline_is_on = false; is_interrupted = is_recording;
                WHEN(FAULT(T_CAP_COMPLETE), selection = 0)
            }
        :: atomic { command == OVERSIZE -> if :: close(OVERSIZE) :: skip fi }
        :: else     /* Skips an unknown or malformed command, and keeps a piece for the rest. */
        fi;
        atomic { commands?_, _, _; is_confused = is_active && CONFUSES; command = 0; value = 0; cause = 0 }
    od
}

/* Reads a round each period, and sends it as one capture for each counter. */
proctype Sampler() {
end:
    do
    :: atomic { !round && selection && !(selection & LONG) && is_open && !is_exiting -> sample(round) }
    :: atomic { round & A -> send(CAPTURE, round & ~B, 0); round = (round & B -> round & (B | LATER) : 0) }
    :: atomic { (round & (A | B)) == B -> send(CAPTURE, round, 0); round = 0 }
    od
}

inline begin(packet) {
    began();
    is_recording = timeline_is_on && is_open;
    WHEN(is_recording, report = packet; network = NETWORK(NEWEST, marked); cause = line_cause)
}

inline answer() { answered(); line = 0; line_cause = 0 }
inline forget() { is_recording = false; is_interrupted = false; report = 0; network = 0; cause = 0 }

/* Does what it is told. It may answer before its report is queued. */
proctype Application() {
    mtype report;
    byte network, cause;
end:
    do
    :: if
        :: atomic { line == LOAD -> networks++; begin(LOADED) }
        :: atomic { line == INFER -> begin(INFERENCE) }
        :: atomic { line == UNLOAD -> begin(UNLOADED); WHEN(marked == networks, marked = 0); networks-- }
        fi;
        if
        :: atomic { !is_recording || is_interrupted || IS_DROPPED -> answer(); forget() }
        :: atomic { is_recording && !IS_DROPPED -> answer() }
            atomic { send(report, network, cause); forget() }
        fi
    :: atomic { line == ADD -> began(); is_counted = true; answer() }
    :: atomic { line == REGISTER -> registered = A | B; is_recording = (declared != 0); line = 0 }
        /* It sends a directory unasked only if that still adds a counter. */
        atomic {
            WHEN(is_recording, send(COUNTER_DIRECTORY * (declared == A), A | B, 0); declared = A | B);
            forget()
        }
    :: atomic { line == EXIT && !(FAULT(T_EXIT_PROMPT) && selection & LONG) -> is_exiting = true }
        atomic { !round && empty(commands) && empty(queue) -> close(EXIT); is_alive = false; exited(0); break }
    od
}

/* Moves packets from the queue to the socket. A host that is slow to read delays it. */
proctype Sender() {
    mtype packet;
    byte value, cause;
end:
    do
    :: d_step {
            nempty(queue) && CAN_DELIVER && !(FAULT(TARGET_DEADLOCK) && len(commands)) ->
            queue?packet, value, cause;
            deliver(packet, value, cause);
            packet = 0; value = 0; cause = 0
        }
    od
}

/* Connects once nothing is left of the last connection, and repeats the metadata until the ack. */
proctype Connector() {
end:
    do
    :: atomic {
            !is_open && is_alive && !is_exiting && empty(commands) && !round && !is_recording && !CRASHES ->
            is_active = false; timeline_is_on = false; selection = 0; declared = 0;
            is_open = true; ended_by = 0;
            connected();
            WHEN(FAULT(T_META_FIRST), send_directory(registered, 0));
            send(STREAM_METADATA, 0, 0)
        }
    :: MAY(HOLD_ACK) && is_open && !is_exiting && (!is_active || FAULT(T_META_STOP)) && !FAULT(T_META_REPEAT) ->
        atomic { send(STREAM_METADATA, 0, 0) }
    :: atomic { is_alive && CRASHES -> is_alive = false; exited(1) }
    od
}

inline start_target() {
    registered = (MAY(REGISTER) -> A : A | B);
    run Reader(); run Sampler(); run Application(); run Sender(); run Connector()
}
