#!/bin/sh
# Runs a program next to a bridge from the protocol's own abstract socket to a remote host.
# Copy it to the board, which needs socat and setsid:
#
#   bridge.sh TCP:HOST:PORT,nodelay PROGRAM [ARGUMENT...]
#
# The first argument is any address of socat's. The exit status is the program's.
# The program is ended when this script is, or when whoever launched it has gone.
set -u
far_end=$1
shift

fail() { echo "bridge.sh: $1" >&2; exit 255; }
is_running() { kill -0 "$1" 2>/dev/null; }
# The flags tell a listener from a connection, which has the same name.
is_listening() { grep -q ' 00010000 .* @gatord_namespace@' /proc/net/unix; }

# A bridge keeps the name until its program has ended, so no earlier program can reach this one.
tries=0
while is_listening; do
    [ $((tries += 1)) -le 100 ] || fail "another bridge or a profiler has the socket's name"
    sleep 0.05
done

bridge='' input='' program=''
end_all() {
    if [ -n "$program" ] && kill -TERM "-$program" 2>/dev/null; then
        sleep 0.1
        kill -KILL "-$program" 2>/dev/null
    fi
    kill $input $bridge 2>/dev/null
    rm -rf "$folder"
}
folder=$(mktemp -d) && mkfifo "$folder/input" || fail "can't make a FIFO: set TMPDIR"
trap end_all EXIT
trap 'exit 255' HUP INT TERM PIPE

# Arm NN pads the socket's name with NULs to 108 bytes, and so does `unix-tightsocklen=0`.
# It tries only once, so the bridge must be listening first.
socat ABSTRACT-LISTEN:gatord_namespace,unix-tightsocklen=0,fork "$far_end" </dev/null &
bridge=$!
until is_listening; do
    is_running "$bridge" || fail "socat didn't start"
    sleep 0.02
done

exec 3<&0
cat <&3 >"$folder/input" &
input=$!
setsid "$@" <"$folder/input" 3<&- &
program=$!

# ssh sends no signal when it is ended: it only closes our streams. But the end of the input also
# tells an adapter to exit, and that may take a while. Only a write that fails tells the two apart.
while is_running "$program"; do
    is_running "$input" || printf ' ' >&2 || exit 255
    sleep 0.05
done
wait "$program"
