"""Listening for browsers."""

import ipaddress
import socket
from typing import Any

import uvicorn

from cross_env.game.game import Game
from cross_env.play.server.app import create_app
from cross_env.play.server.connections import ACCEPTED_AT_ONCE, Connection
from cross_env.play.server.lobby import Lobby
from cross_env.play.server.long_jobs import LongJobs


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Start it with `run([listener])`."""

    def __init__(self, lobby: Lobby, listener: socket.socket) -> None:
        Game().view().sample()  # any compiling happens now, and not under the first visitor
        self._listener, self._long_jobs = listener, LongJobs()
        hosts = [listener.getsockname()[0], "localhost"] if is_private(listener) else None
        app = create_app(lobby, self._long_jobs, hosts)
        # At a lower level, any client could fill the log with bad requests.
        options: dict[str, Any] = {"log_level": "error", "lifespan": "off", "ws": "none", "loop": "asyncio"}
        super().__init__(uvicorn.Config(app, http=Connection, backlog=ACCEPTED_AT_ONCE, **options))

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._listener.listen(socket.SOMAXCONN)  # asyncio takes one number for its own batch and the system's queue

    async def on_tick(self, counter: int) -> bool:
        for connection in list(self.server_state.connections):
            if isinstance(connection, Connection):
                connection.close_if_overdue()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._long_jobs.abandon()
        await super().shutdown(sockets)
