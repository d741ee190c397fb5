/* A conforming host, with the target of target.pml and a stranger, and what is demanded of it. */

#include "common.pml"
#include "target_state.pml"
#include "host_state.pml"

/* What the target has written on this connection, and what it has received. */
bool has_metadata, may_ack, has_ack, is_in_packet;
byte known;

/* What the target's threads call. */

inline connected() { printf("connected\n") }
inline began()     { printf("began\n") }
inline answered()  { skip }
inline exited(status) { skip }

inline closed() {
    do :: socket[TARGET]?_, _ :: empty(socket[TARGET]) -> break od;
    is_greeted[TARGET] = false; selectable = 0; has_left = (ended_by == EXIT);
    has_metadata = false; may_ack = false; has_ack = false; is_in_packet = false; known = 0;
    WHEN(awaited != H_CLOSE, stop_awaiting())
}

#define CAN_DELIVER (len(socket[TARGET]) == 0)
inline deliver(packet, value, cause) {
    SAY(arrived, packet, value);
    socket[TARGET]!packet, value;
    is_in_packet = (packet == PIECE);
    WHEN(packet == STREAM_METADATA, has_metadata = true; may_ack = true);
    WHEN(packet == COUNTER_DIRECTORY, known = value)
}

#include "target.pml"

/* What the host's threads call. */

inline write(peer, command, value) {
    if
    :: peer == TARGET ->
        SAY(sent, command, value);
        require(H_ACK_WAIT, has_metadata);
        require(H_ACK, command == ACK && may_ack || command != ACK && has_ack);
        require(H_SELECT_KNOWN, !((value) & ~known));
        WHEN(command == ACK, has_ack = true; may_ack = false);
        WHEN(awaited_packet == ACK, stop_awaiting());
        commands!command, value, 0
    :: else ->
        SAY(greeted, stranger, 0);
        require(H_META_REJECT, stranger != WRONG_METADATA)
    fi
}

inline hang_up(peer, packet) {
    if :: peer == TARGET -> close(HANG_UP) :: else -> printf("dismissed\n"); stranger = 0 fi;
    require(H_META_REPEAT, peer == STRANGER || packet != STREAM_METADATA);
    require(H_READ_SPLIT, peer == STRANGER || packet != PIECE);
    require(H_READ_UNKNOWN, peer == STRANGER || packet != UNKNOWN);
    require(H_ECHO, packet != ECHO);
    require(H_RACES, packet != CAPTURE);
    require(H_PER_JOB, packet != PER_JOB_COUNTER_SELECTION);
    require(H_TIMELINE_ORDER, packet != INFERENCE && packet != UNLOADED);
    require(H_DRAIN, peer == STRANGER)
}

inline was_read(peer) { WHEN(peer == TARGET, printf("read\n"); WHEN(awaited == H_DRAIN, stop_awaiting())) }
inline released()     { printf("released\n"); WHEN(awaited == H_CLOSE, stop_awaiting()) }
inline host_exited()  { printf("exited 1\n"); require(H_SURVIVE, false) }

#include "host.pml"

#define IS_ACK_DUE (has_metadata && !has_ack)
#define HAS_WORK (len(commands) || len(waiting) || len(queue) || len(socket[TARGET]) || len(socket[STRANGER]))

inline strange(what) {
    SAY(strange, what, 0);
    stranger = what;
    WHEN(what != SILENCE, socket[STRANGER]!what, 0)
}

/* Plays the stranger and the application, and makes the target's stream unusual in legal ways. */
proctype World() {
end:
    do
    :: atomic {
            MAY_GO_ON && is_up ->
            if
            :: MAY(SILENCE) && !stranger        -> strange(SILENCE)
            :: MAY(WRONG_METADATA) && !stranger -> strange(WRONG_METADATA)
            :: MAY(RUBBISH) && !stranger        -> strange(RUBBISH)
            :: MAY(PIECE) && CAN_DELIVER && len(queue) && !is_in_packet -> deliver(PIECE, 0, 0)
            :: MAY(UNKNOWN) && CAN_DELIVER && has_metadata && !is_in_packet -> deliver(UNKNOWN, 0, 0)
            :: MAY(HANG_UP) && is_open && (selectable || !MAY(PATIENCE)) -> close(EXIT)  /* It leaves. */
            :: MAY(REGISTER) && !line && registered == A -> line = REGISTER
            :: MAY(LOAD) && !line && !networks  -> line = LOAD; SAY(told, line, 0)
            :: MAY(INFER) && !line && networks  -> line = INFER; SAY(told, line, 0)
            :: MAY_AWAIT(H_ACK) && IS_ACK_DUE && stranger != SILENCE        -> await(H_ACK, ACK, 0)
            :: MAY_AWAIT(H_CONCURRENT) && IS_ACK_DUE && stranger == SILENCE -> await(H_CONCURRENT, ACK, 0)
            :: MAY_AWAIT(H_DRAIN) && len(socket[TARGET])                    -> await(H_DRAIN, 0, 0)
            :: MAY_AWAIT(H_CLOSE) && has_left                               -> await(H_CLOSE, 0, 0)
            :: skip
            fi;
            COUNT_A_MOVE
        }
    :: !MAY_GO_ON && awaited
    :: MAY_REST && is_up -> atomic { timeout -> require(HOST_DEADLOCK, !HAS_WORK) }
    od
}

init {
    atomic {
        take_settings(); start_target();
        run Server(TARGET); run Server(STRANGER); run Closer(); run Commander(); run World()
    }
}
