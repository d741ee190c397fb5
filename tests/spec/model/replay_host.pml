/* Looks for a run of the model's host that sends what a real host sent. */

#include "common.pml"
#include "host_state.pml"
#include "recording.pml"

inline write(peer, command, value) {
    KIND(outputs, outputs_made) == command && VALUE(outputs, outputs_made) == (value);
    outputs_made++
}

inline hang_up(peer, packet) { write(peer, HANG_UP, 0) }
inline was_read(peer)        { skip }
inline released()            { skip }
inline host_exited()         { skip }

#include "host.pml"

proctype RecordedTarget() {
    do
    :: atomic {
            empty(socket[TARGET]) && IS_READY(inputs, inputs_taken) ->
            socket[TARGET]!KIND(inputs, inputs_taken), VALUE(inputs, inputs_taken);
            inputs_taken++
        }
    od
}

init {
    atomic {
        take_settings(); read_recording(); is_open = true;
        run Server(TARGET); run Commander(); run RecordedTarget(); run Finisher()
    }
}
