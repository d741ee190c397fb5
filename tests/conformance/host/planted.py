"""A host that acknowledges and discards, with a habit of real hosts.

    planted.py STIMULUS SECONDS [--fork]

It exits so many seconds after the stimulus: `reset`, `big-endian`, `close`, or `5th` target.
With --fork, a child shares the listening socket and ignores SIGTERM, as gatord's can.
"""

import contextlib
import itertools
import os
import signal
import socket
import struct
import sys
import threading
import time

STIMULUS, SECONDS = sys.argv[1], float(sys.argv[2])


def meet(stimulus):
    if stimulus == STIMULUS:
        threading.Timer(SECONDS, os._exit, [1]).start()


def serve(peer):
    with peer, contextlib.suppress(BrokenPipeError):
        try:
            start = peer.recv(16, socket.MSG_WAITALL)
            order = {b"4TIE": "<", b"EIT4": ">"}.get(start[8:12])
            if order and len(start) == 16 and struct.unpack(order + "I", start[12:])[0] >> 22 == 1:
                length = struct.unpack(order + "I", start[4:8])[0] - 8
                peer.recv(min(length, 1 << 20), socket.MSG_WAITALL)
                peer.sendall(struct.pack(order + "II", 1 << 16, 0))
                meet("big-endian" if order == ">" else "little-endian")
                while peer.recv(1 << 16):
                    pass
                meet("close")
        except ConnectionResetError:
            meet("reset")


listener = socket.socket(socket.AF_UNIX)
listener.bind(f"\0{os.environ['PIPEPROF_ADDRESS']}".encode().ljust(108, b"\0"))
listener.listen()
if "--fork" in sys.argv and not os.fork():
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(600)
for number in itertools.count(1):
    peer = listener.accept()[0]
    meet(f"{number}th")
    threading.Thread(target=serve, args=[peer], daemon=True).start()
