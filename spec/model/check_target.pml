/* The target, against a host that may send any command at any time. */

#include "common.pml"
#include "target_state.pml"
#include "target_properties.pml"

#define CAN_DELIVER (!is_paused)
#include "target.pml"

#define CAN_WRITE (HAS_ROOM && len(due) < 10 && line != EXIT && !has_sent_oversize)

#define HAS_WORK (len(commands) || len(waiting) || len(queue) || line || round)

inline pick_a_command() {
    if
    :: MAY(ACK)              -> command = ACK
    :: MAY(ASK_FOR_TIMELINE) -> command = ACK; value = ASK_FOR_TIMELINE
    :: MAY(REQUEST)          -> command = REQUEST
    :: MAY(SELECT)           -> command = SELECT; value = A
    :: MAY(SELECT_MORE)      -> command = SELECT; if :: value = B :: value = A | B fi
    :: MAY(SELECT_LONG)      -> command = SELECT; value = A | LONG
    :: MAY(STOP)             -> command = STOP
    :: MAY(PER_JOB)          -> command = PER_JOB
    :: MAY(ACTIVATE)         -> command = ACTIVATE
    :: MAY(DEACTIVATE)       -> command = DEACTIVATE
    :: MAY(UNKNOWN)          -> command = UNKNOWN
    :: MAY(MALFORMED)        -> command = MALFORMED
    fi
}

inline write() {
    sent(command, value);
    commands!command, value, cause;
    command = 0; value = 0; cause = 0
}

inline tell(what) { told(what); line = what }

/* Plays the host, and tells the application what to do. It may do nothing for any time. */
proctype AnyHost() {
    mtype command;
    byte value, cause, together;
    bool has_paused;
end:
    do
    :: atomic {
        MAY_GO_ON && is_alive ->
        if
        :: CAN_WRITE ->
            do
            :: pick_a_command(); write(); together++;
                if
                :: MAY(TOGETHER) && CAN_WRITE ->
                    printf("together\n");
                    UNUSUAL((together < 5 -> T_READ_BATCH : T_READ_BURST))
                :: together = 0; break
                fi
            od
        :: MAY(PIECE) && CAN_WRITE && !is_in_command -> command = PIECE; write()
        :: MAY(OVERSIZE) && CAN_WRITE && !is_in_command -> command = OVERSIZE; write()
        :: MAY(HANG_UP) && is_open -> close(HANG_UP)
        :: MAY(SHUT_READING) && is_open -> close(SHUT_READING)
        :: MAY(PAUSE) && !has_paused -> printf("paused\n"); has_paused = true; is_paused = true; UNUSUAL(T_SLOW_HOST)
        :: MAY(TICK) && !has_ticked -> has_ticked = true
        :: MAY(LOAD) && !line && networks < most_networks -> tell(LOAD)
        :: MAY(INFER) && !line && networks -> tell(INFER)
        :: MAY(UNLOAD) && !line && networks -> tell(UNLOAD)
        :: MAY(ADD) && !line && !is_owed_a_count -> tell(ADD)
        :: MAY(REGISTER) && !line && registered == A -> tell(REGISTER)
        :: MAY(EXIT) && !line && known -> tell(EXIT)
        :: await_what_is_due()
        :: skip
        fi;
        COUNT_A_MOVE
    }
    :: MAY_REST && is_alive -> atomic { timeout -> require(TARGET_DEADLOCK, !HAS_WORK || !is_alive) }
    :: atomic { IS_TIME_TO_STOP && has_sent_oversize -> close(HANG_UP) }
    :: atomic { IS_TIME_TO_STOP && CAN_WRITE && !is_acknowledged -> command = ACK; write() }
    :: atomic { IS_TIME_TO_STOP && CAN_WRITE && is_acknowledged -> command = STOP; write(); break }
    od
}

/* A host that has paused reads on in the end. */
proctype Resumer() {
end:
    do :: atomic { is_paused -> printf("resumed\n"); is_paused = false } od
}

init { atomic { take_settings(); start_target(); run AnyHost(); run Resumer() } }
