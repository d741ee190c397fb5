#!/bin/sh
# Runs a program next to a bridge from the protocol's own abstract socket to a remote host.
# Copy it to the board, which needs socat:
#
#   bridge.sh TCP:HOST:PORT,nodelay PROGRAM [ARGUMENT...]
#
# The first argument is any address of socat's. The exit status is the program's.
set -u
far_end=$1
shift

# Arm NN pads the socket's name with NULs to 108 bytes, and so does `unix-tightsocklen=0`.
# The bridge serves one connection, and gives up if none comes.
socat ABSTRACT-LISTEN:gatord_namespace,unix-tightsocklen=0,accept-timeout=60 "$far_end" </dev/null &
bridge=$!

# Arm NN tries only once, so the bridge must be listening first. The flags tell a listener from an
# earlier bridge's connection, which has the same name.
until grep -q ' 00010000 .* @gatord_namespace@' /proc/net/unix; do
    kill -0 "$bridge" 2>/dev/null || { echo "bridge.sh: socat didn't start" >&2; exit 255; }
    sleep 0.02
done

"$@"
status=$?
kill "$bridge" 2>/dev/null
exit "$status"
