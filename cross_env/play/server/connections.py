"""Connections that cannot be hoarded. Uvicorn alone waits for ever on a client that says nothing.

They are watched from outside it, at the listening socket and in the application. One that is cut off looks to
uvicorn like a client that has hung up.
"""

import socket
import sys
import time
from contextlib import suppress
from functools import cache
from typing import Any

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cross_env.play import limits

ACCEPTED_AT_ONCE = 4  # before those that they replace have been closed
_OTHER_FILES = 48


@cache
def most_connections() -> int:
    if sys.platform == "win32":
        return limits.MAX_CONNECTIONS
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if files == resource.RLIM_INFINITY:
        return limits.MAX_CONNECTIONS
    # Each may also have one of the page's files open.
    return min(limits.MAX_CONNECTIONS, max((files - _OTHER_FILES) // 2, 1))


class Connection:
    """It has a deadline whenever the server is waiting for the client. Bytes, either way, buy time."""

    def __init__(self, accepted: socket.socket, client: tuple[str, int]) -> None:
        self.client, self._socket, self._cut_off = client, accepted, False
        self.await_client_afresh()

    @property
    def open(self) -> bool:
        return not self._cut_off and self._socket.fileno() >= 0

    def await_client_afresh(self) -> None:
        self.awaits_client, self.deadline = True, time.monotonic() + limits.PATIENCE_SECONDS

    def allow_time_for(self, message: Message) -> None:
        self.deadline += len(message.get("body", b"")) / limits.SLOWEST_BYTES_A_SECOND

    def cut_off(self) -> None:
        """Whatever was confirmed has been stored, and the page asks again for the rest."""
        self._cut_off = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


class Listener(socket.socket):
    """A listening socket that keeps track of its connections, for an event loop that calls `accept`."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self._connections: list[Connection] = []

    def listen(self, backlog: int = 0) -> None:
        super().listen(socket.SOMAXCONN)  # asyncio takes one number for its own batch and the system's queue

    def accept(self) -> tuple[socket.socket, Any]:
        accepted, client = super().accept()
        self._connections = [*(other for other in self._connections if other.open), Connection(accepted, client[:2])]
        if len(self._connections) > most_connections():
            idle = (connection for connection in self._connections if connection.awaits_client)
            min(idle, key=lambda connection: connection.deadline).cut_off()
        return accepted, client

    def cut_off_overdue(self) -> None:
        for connection in self._connections:
            if connection.awaits_client and time.monotonic() > connection.deadline:
                connection.cut_off()

    def cut_off_all(self) -> None:
        for connection in self._connections:
            connection.cut_off()

    def watching(self, app: ASGIApp) -> ASGIApp:
        """The application, telling each connection whose turn it is."""

        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            connection = next((one for one in self._connections if one.open and one.client == scope["client"]), None)
            if connection is None:  # cut off while its request was being read
                return await Response(status_code=503)(scope, receive, send)
            connection.awaits_client = answering = False

            async def receive_in_time() -> Message:
                connection.awaits_client = True
                message = await receive()
                connection.allow_time_for(message)
                connection.awaits_client = answering
                return message

            async def send_in_time(message: Message) -> None:
                nonlocal answering
                if not answering:
                    answering = True
                    connection.await_client_afresh()
                connection.allow_time_for(message)
                await send(message)

            await app(scope, receive_in_time, send_in_time)

        return watched
