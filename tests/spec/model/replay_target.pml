/* Looks for a run of the model's target that sends what a real target sent. */

#include "common.pml"
#include "target_state.pml"
#include "recording.pml"

inline connected()    { skip }
inline closed()       { skip }
inline began()        { skip }
inline answered()     { skip }
inline exited(status) { skip }

/* The recording doesn't say which network a timeline message is about. */
#define NEXT KIND(outputs, outputs_made)
#define CAN_DELIVER (queue?[eval(NEXT), eval(VALUE(outputs, outputs_made)), _] || queue?[eval(NEXT), _, _] \
    && (NEXT == STRUCTURE || NEXT == LOADED || NEXT == INFERENCE || NEXT == UNLOADED))
inline deliver(packet, value, cause) { outputs_made++ }

#include "target.pml"

proctype RecordedHost() {
    byte command, value;
    do
    :: atomic {
            HAS_ROOM && IS_READY(inputs, inputs_taken) ->
            command = KIND(inputs, inputs_taken); value = VALUE(inputs, inputs_taken);
            if
            :: command == MALFORMED ->  /* It may be obeyed, as the command that is its value. */
                command = value;
                if :: value = 0 :: command == SELECT -> select(value : A .. 3) fi
            :: skip
            fi;
            if :: command == ACK -> value = ASK_FOR_TIMELINE :: skip fi;
            commands!command, value, 0;
            inputs_taken++; command = 0; value = 0
        }
    :: atomic { !line && IS_READY(lines, lines_told) -> line = KIND(lines, lines_told); lines_told++ }
    od
}

init { atomic { take_settings(); read_recording(); start_target(); run RecordedHost(); run Finisher() } }
