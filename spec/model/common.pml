/* The words and the settings that all parts of the model share. */

/* The moves that a test can make, besides the table's commands. The first six are lines that an
 * application is told. ../formal-model.md explains each. */
mtype = {
    LOAD, INFER, UNLOAD, ADD, REGISTER, EXIT,
    HOLD_ACK, ASK_FOR_TIMELINE, SELECT_MORE, SELECT_LONG, TOGETHER, PIECE, OVERSIZE,
    HANG_UP, SHUT_READING, PAUSE, TICK, MARK, PATIENCE, SILENCE, WRONG_METADATA, RUBBISH
};
#include "table.pml"

/* A target's packets, besides the table's replies. The last five are timeline messages. */
mtype = { STREAM_METADATA, CAPTURE, LABELS, STRUCTURE, LOADED, INFERENCE, UNLOADED };
#define ECHO PERIODIC_COUNTER_SELECTION

/* Each command and packet has a value, which is a set of these bits. */
#define A       1   /* a counter */
#define B       2   /* another counter */
#define LONG    4   /* in a selection: the period is so long that it never ends */
#define COUNTED 4   /* in a capture: the delta of A is not 0 */
#define LATER   8   /* in a capture: it was stamped after the clock's one tick */
#define MARKED  16  /* beside a network's number: T-TL-REFERENCES follows this network */

#define BIT(move) (1 << (move - 1))

/* Settings. Give them as in
 * `spin -DPLANT=T_SEL_STOP -run -DNOREDUCE -DNFAIR=4 -a -f check_target.pml`. */
#ifndef PLANT
#define PLANT 0     /* the property whose fault is planted, and which alone is then checked */
#endif
#ifndef MOVES
#define MOVES (BIT(ACK) | BIT(REQUEST) | BIT(SELECT) | BIT(STOP))
#endif
#ifndef LIVENESS
#define LIVENESS 1
#endif
#ifndef IN_FLIGHT
#define IN_FLIGHT 1 /* commands that are sent and not yet obeyed: at most 6 */
#endif
#ifndef QUEUE
#define QUEUE 1     /* packets in the send queue: at most 3 */
#endif
#ifndef NETWORKS
#define NETWORKS 1  /* networks that are loaded at once: at most 15 */
#endif

/* A search goes on for ever. Its test may rest until nothing else can move, to show a deadlock.
 * A random run has RUN_LENGTH moves and then stops capture, so that all comes to rest. */
#ifndef RUN_LENGTH
#define OPTION(guard)   (guard)
#define COUNT_A_MOVE    skip
#define MAY_GO_ON       (!(plant && awaited))   /* Further moves only lengthen a counterexample. */
#define MAY_REST        (!awaited)
#define IS_TIME_TO_STOP false
#else
short moves_made;
/* Spin's simulator favours an option that follows blocked ones, so here none blocks. */
#define OPTION(guard)   if :: (guard) :: else -> goto choose fi
#define COUNT_A_MOVE    moves_made++
#define MAY_GO_ON       (moves_made < RUN_LENGTH)
#define MAY_REST        false
#define IS_TIME_TO_STOP (moves_made == RUN_LENGTH)
#endif

hidden int liveness, plant, moves, in_flight, queue_size, most_networks;

inline take_settings() {
#ifdef FROM_ENVIRONMENT     /* Then one compilation serves many searches. */
    c_code {
        plant = atoi(getenv("PLANT")); moves = atoi(getenv("MOVES"));
        in_flight = atoi(getenv("IN_FLIGHT")); queue_size = atoi(getenv("QUEUE"));
        most_networks = atoi(getenv("NETWORKS")); liveness = atoi(getenv("LIVENESS"));
    }
#else
    plant = PLANT; moves = MOVES; in_flight = IN_FLIGHT; queue_size = QUEUE;
    most_networks = NETWORKS; liveness = LIVENESS
#endif
#ifdef RUN_LENGTH   /* Spin 6.5.2's simulator can crash on a message sent in its first 400 steps. */
    for (moves_made : 1 .. 200) { skip }
    moves_made = 0
#endif
}

#define FAULT(id)   (plant == id)
#define CHECKED(id) (!plant || plant == id)
#define MAY(move)   (moves & BIT(move))

/* Without the `skip`, Spin's simulator would join an `atomic` that ends with this to the next. */
#define WHEN(condition, ...) if :: (condition) -> __VA_ARGS__ :: else fi; skip

/* What a run prints, from which the tests make a transcript. */
#define TEXT(words) #words
#ifdef FROM_ENVIRONMENT     /* A compiled verifier can print a symbol only as its number. */
#define SAY(verb, name, value) printf(TEXT(verb @%d %d\n), name, value)
#else
#define SAY(verb, name, value) printf(TEXT(verb %e %d\n), name, value)
#endif

/* A safety property: `condition` is true whenever this is reached. */
inline require(id, condition) {
    WHEN(CHECKED(id) && !(condition), SAY(violated, id, 0); assert(false))
}

/* Some requirements only say that all goes on as usual after something unusual. Every search
 * covers that. Only when one of them is checked alone does it lend its name to what comes next. */
mtype unusual;
#define UNUSUAL(id)  WHEN(plant && plant == (id), unusual = plant)

/* A liveness property: what is due comes in the end.
 *
 * The search may pick anything that is due, at any moment, and await it. It tries every choice,
 * so the one formula below covers them all.
 */
mtype awaited;          /* the requirement that makes it due, or 0 */
mtype awaited_packet;
byte awaited_bits;

#define MAY_AWAIT(id) (liveness && !awaited && (CHECKED(id) || unusual))
ltl what_is_due_comes { [] <> (awaited == 0) }

inline await(id, packet, bits) {
    awaited = (unusual -> unusual : id); awaited_packet = packet; awaited_bits = bits;
    SAY(awaits, awaited, 0)
}

inline stop_awaiting() { awaited = 0; awaited_packet = 0; awaited_bits = 0 }

/* What the two ends and the application share. */
chan commands = [6] of { byte, byte, byte };   /* A command stays here until it is obeyed. */
bool is_open;                                   /* the connection */
mtype ended_by;                                 /* what the host did to it, if it isn't open */
mtype line;                                     /* what the application is told to do */
byte line_cause;
byte marked;                                    /* the number of the MARKED network, or 0 */
bool has_ticked;                                /* the clock */

#define HAS_ROOM (is_open && len(commands) < in_flight)
