"""Addresses, socket connections and waiting."""

import errno
import socket

import pytest

from pipeprof_ref.transport import (
    Address,
    AddressError,
    SocketConnection,
    Waiter,
    earliest,
    socket_connector,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name", Address("abstract", "name")),
        ("@name", Address("abstract", "name")),
        ("./socket", Address("path", "./socket")),
        ("tcp:4242", Address("tcp", "127.0.0.1", 4242)),
        ("TCP:[::1]:1", Address("tcp", "::1", 1)),
        ("127.0.0.1:7001", Address("tcp", "127.0.0.1", 7001)),
        ("tcp://board.local:7001", Address("tcp", "board.local", 7001)),
        ("[::1]:7001", Address("tcp", "::1", 7001)),
        (":7001", Address("tcp", "127.0.0.1", 7001)),
        ("7001", Address("tcp", "127.0.0.1", 7001)),
        ("@board:7001", Address("abstract", "board:7001")),
        ("app:main", Address("abstract", "app:main")),
        ("./socket:1", Address("path", "./socket:1")),
    ],
)
def test_addresses_are_read(text, expected):
    assert Address.parse(text) == Address.parse(str(expected)) == expected


@pytest.mark.parametrize(
    "text", ["", "x" * 108, "tcp:", "tcp:host", "tcp:host:65536", "tcp:a..b:1", "10.0.0.1", "a:0"]
)
def test_wrong_addresses_are_refused(text):
    with pytest.raises(AddressError):
        Address.parse(text)


def test_an_abstract_name_is_padded_and_taken_only_once(address):
    with Address.parse(address).listen() as listener:
        assert listener.getsockname() == f"\0{address}".encode().ljust(108, b"\0")
        with pytest.raises(OSError) as raised:
            Address.parse(address).listen()
    assert raised.value.errno == errno.EADDRINUSE


def test_a_failure_to_connect_names_the_address(address):
    with pytest.raises(ConnectionError, match=f"{address}: Connection refused"):
        socket_connector(address)()


def test_a_connection_never_blocks_and_notices_the_end():
    ours, theirs = socket.socketpair()
    connection = SocketConnection(ours)
    assert connection.receive() == b""
    while connection.send(bytes(65536)):
        pass
    theirs.close()
    with pytest.raises(ConnectionError):
        connection.receive()
    with pytest.raises(BrokenPipeError):
        connection.send(b"x")
    connection.close()
    assert connection.fileno() is None


def test_closing_with_commands_unread_does_not_reset_the_peer():
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(bytes(100_000))
        connection = SocketConnection(ours)
        connection.send(b"last")
        connection.close()
        assert (theirs.recv(9), theirs.recv(9)) == (b"last", b"")


def test_a_wake_up_is_kept_for_the_next_wait():
    waiter, (ours, theirs) = Waiter(), socket.socketpair()
    with ours, theirs:
        waiter.wake()
        assert waiter.wait({ours.fileno(): False}, None) == set()
        assert waiter.wait({ours.fileno(): False}, -5) == set()
        assert waiter.wait({ours.fileno(): True}, 10**30) == {ours.fileno()}
    waiter.close()
    waiter.wake()


def test_earliest_takes_none_as_never():
    assert (earliest(None, 3, 0), earliest(None), earliest()) == (0, None, None)
