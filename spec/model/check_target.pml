/* The target, against a host that may send any command at any time. */

#include "common.pml"
#include "target_state.pml"
#include "target_properties.pml"

#define CAN_DELIVER (!is_paused)
#include "target.pml"

#define CAN_WRITE (HAS_ROOM && len(due) < 10 && line != EXIT && !has_sent_oversize)

#define CAN_SEND(move) (MAY(move) && CAN_WRITE && !(MAY(PATIENCE) && line))
#define CAN(move)      (MAY(move) && !together)
#define CAN_TELL(move) (CAN(move) && !line && !(MAY(PATIENCE) && until_barrier))

inline write(what, bits) { command = what; value = bits }
inline tell(what) { told(what); line = what }

#define HAS_WORK (len(commands) || len(waiting) || len(queue) || line || round)

/* Plays the host, and tells the application what to do. */
proctype AnyHost() {
    mtype command;
    byte value, cause, together;
    bool has_paused;
end:
    do
    :: atomic {
            MAY_GO_ON && is_alive ->
choose:     if
            :: OPTION(CAN_SEND(ACK))              -> write(ACK, 0)
            :: OPTION(CAN_SEND(ASK_FOR_TIMELINE)) -> write(ACK, ASK_FOR_TIMELINE)
            :: OPTION(CAN_SEND(REQUEST))          -> write(REQUEST, 0)
            :: OPTION(CAN_SEND(SELECT))           -> write(SELECT, A)
            :: OPTION(CAN_SEND(SELECT_MORE))      -> write(SELECT, B)
            :: OPTION(CAN_SEND(SELECT_MORE))      -> write(SELECT, A | B)
            :: OPTION(CAN_SEND(SELECT_LONG))      -> write(SELECT, A | LONG)
            :: OPTION(CAN_SEND(STOP))             -> write(STOP, 0)
            :: OPTION(CAN_SEND(PER_JOB))          -> write(PER_JOB, 0)
            :: OPTION(CAN_SEND(ACTIVATE))         -> write(ACTIVATE, 0)
            :: OPTION(CAN_SEND(DEACTIVATE))       -> write(DEACTIVATE, 0)
            :: OPTION(CAN_SEND(UNKNOWN))          -> write(UNKNOWN, 0)
            :: OPTION(CAN_SEND(MALFORMED))        -> write(MALFORMED, 0)
            :: OPTION(CAN_SEND(PIECE) && !is_in_command)    -> write(PIECE, 0)
            :: OPTION(CAN_SEND(OVERSIZE) && !is_in_command) -> write(OVERSIZE, 0)

            :: OPTION(CAN_TELL(LOAD) && networks < most_networks) -> tell(LOAD)
            :: OPTION(CAN_TELL(INFER) && networks)                -> tell(INFER)
            :: OPTION(CAN_TELL(UNLOAD) && networks)               -> tell(UNLOAD)
            :: OPTION(CAN_TELL(ADD) && known && !is_owed_a_count) -> tell(ADD)
            :: OPTION(CAN_TELL(REGISTER) && registered == A)      -> tell(REGISTER)
            :: OPTION(CAN_TELL(EXIT) && known)                    -> tell(EXIT)

            :: OPTION(CAN(HANG_UP) && is_open)      -> close(HANG_UP)
            :: OPTION(CAN(SHUT_READING) && is_open) -> close(SHUT_READING)
            :: OPTION(CAN(TICK) && !has_ticked)     -> has_ticked = true
            :: OPTION(CAN(PAUSE) && !has_paused)    ->
                printf("paused\n"); has_paused = true; is_paused = true
            :: await_what_is_due(); together = 0
            :: together = 0; goto end   /* It may also do nothing, for any time. */
            fi;
            if
            :: command ->
                WHEN(together, printf("together\n"); UNUSUAL((together < 5 -> T_READ_BATCH : T_READ_BURST)));
                sent(command, value);
                commands!command, value, cause;
                command = 0; value = 0; cause = 0;
                if :: MAY(TOGETHER) && CAN_WRITE -> together++; goto choose :: together = 0 fi
            :: else
            fi;
            COUNT_A_MOVE
        }
    :: !MAY_GO_ON && awaited
    :: MAY_REST && is_alive -> atomic { timeout -> require(TARGET_DEADLOCK, !HAS_WORK || !is_alive) }
    :: atomic { IS_TIME_TO_STOP && has_sent_oversize -> close(HANG_UP) }
    :: atomic {
            IS_TIME_TO_STOP && CAN_WRITE -> command = (is_acknowledged -> STOP : ACK);
            sent(command, 0); commands!command, 0, cause;
            WHEN(command == STOP, break)
        }
    od
}

/* A host that has paused reads on in the end. */
proctype Resumer() {
end:
    do :: atomic { is_paused -> printf("resumed\n"); is_paused = false } od
}

init { atomic { take_settings(); start_target(); run AnyHost(); run Resumer() } }
