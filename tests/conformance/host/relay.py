"""A launcher and a bridge in one, as `ssh -L` is. Its link can drop.

Usage: relay.py PORT INNER_ADDRESS DROP_ON COMMAND...

The link drops when the text DROP_ON comes through it.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

port, inner, drop_on, *command = sys.argv[1:]
listener = socket.create_server(("127.0.0.1", int(port)))
host = subprocess.Popen(command, env=os.environ | {"PIPEPROF_ADDRESS": inner})


def copy(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            if drop_on.encode() in data:
                print("Connection to the board closed", file=sys.stderr, flush=True)
                os._exit(255)
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


while True:
    near, _ = listener.accept()
    far = socket.socket(socket.AF_UNIX)
    if far.connect_ex((b"\0" + inner.encode()).ljust(108, b"\0")):
        near.close()
    else:
        for ends in ((near, far), (far, near)):
            threading.Thread(target=copy, args=ends, daemon=True).start()
