/* A conforming host. It has one thread for each connection, and one that gives commands.
 *
 * The file that includes this one defines `write`, `hang_up`, `was_read`, `released` and `host_exited`.
 */

#define IS_DEAF (FAULT(H_DRAIN) && is_greeted[peer] || FAULT(HOST_DEADLOCK) && len(commands) \
    || FAULT(H_CONCURRENT) && stranger == SILENCE)
#define TRIPS (FAULT(H_READ_UNKNOWN) && packet == UNKNOWN || FAULT(H_READ_SPLIT) && packet == PIECE \
    || FAULT(H_META_REPEAT) && packet == STREAM_METADATA && is_greeted[peer] \
    || FAULT(H_ECHO) && packet == ECHO || FAULT(H_PER_JOB) && packet == PER_JOB_COUNTER_SELECTION \
    || FAULT(H_RACES) && packet == CAPTURE && !(value & remembered) \
    || FAULT(H_TIMELINE_ORDER) && packet == INFERENCE && !remembered)
#define REMEMBERS (FAULT(H_RACES) && packet == ECHO \
    || FAULT(H_TIMELINE_ORDER) && (packet == STRUCTURE || packet == LOADED))

/* Reads one connection, and never waits for anything else. */
proctype Server(byte peer) {
    mtype packet;
    byte value;
end:
    do
    :: atomic {
            is_up && nempty(socket[peer]) && !IS_DEAF ->
            socket[peer]?packet, value;
            was_read(peer);
            if
            :: TRIPS -> hang_up(peer, packet)
            :: !TRIPS && packet == STREAM_METADATA && !FAULT(H_ACK) ->
                if
                :: !is_greeted[peer] -> is_greeted[peer] = true; write(peer, ACK, 0)
                :: is_greeted[peer] && HAS_ROOM -> write(peer, ACK, 0)  /* It may, for each copy. */
                :: is_greeted[peer]
                fi
            :: packet == COUNTER_DIRECTORY -> selectable = value
            :: packet == WRONG_METADATA ->
                if :: FAULT(H_META_REJECT) -> write(peer, ACK, 0) :: else -> hang_up(peer, packet) fi
            :: packet == RUBBISH ->
                if :: FAULT(H_SURVIVE) -> is_up = false; host_exited() :: else -> hang_up(peer, packet) fi
            :: else     /* Takes in a packet, skips an unknown one, or keeps a piece for the rest. */
            fi;
            WHEN(REMEMBERS, remembered = value);
            packet = 0; value = 0
        }
    od
}

/* What is left of the thread of a connection whose target has gone. */
proctype Closer() {
end:
    do :: atomic { is_up && has_left && !FAULT(H_CLOSE) -> has_left = false; released() } od
}

#define MAY_SELECT(counters) (!(counters & ~selectable) || FAULT(H_SELECT_KNOWN))

/* Gives the target any well-formed command, at any time after the ack. */
proctype Commander() {
end:
    do
    :: atomic {
            MAY_GO_ON && is_up && HAS_ROOM && (is_greeted[TARGET] || FAULT(H_ACK_WAIT)) ->
            if
            :: MAY(REQUEST)                             -> write(TARGET, REQUEST, 0)
            :: MAY(SELECT) && MAY_SELECT(A)             -> write(TARGET, SELECT, A)
            :: MAY(SELECT_MORE) && MAY_SELECT(B)        -> write(TARGET, SELECT, B)
            :: MAY(SELECT_MORE) && MAY_SELECT((A | B))  -> write(TARGET, SELECT, A | B)
            :: MAY(STOP)                                -> write(TARGET, STOP, 0)
            :: MAY(PER_JOB)                             -> write(TARGET, PER_JOB, 0)
            :: MAY(ACTIVATE)                            -> write(TARGET, ACTIVATE, 0)
            :: MAY(DEACTIVATE)                          -> write(TARGET, DEACTIVATE, 0)
            :: skip
            fi
        }
    :: MAY_REST -> timeout
    :: atomic { IS_TIME_TO_STOP && is_greeted[TARGET] && HAS_ROOM -> write(TARGET, STOP, 0); break }
    od
}
