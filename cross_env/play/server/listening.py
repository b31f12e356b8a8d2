"""Listening for browsers."""

import asyncio
import ipaddress
import socket

import uvicorn

from cross_env.game.game import Game
from cross_env.play.server.app import create_app
from cross_env.play.server.connections import ACCEPTED_AT_ONCE, Listener
from cross_env.play.server.lobby import Lobby
from cross_env.play.server.long_jobs import LongJobs

_WATCH_SECONDS = 0.1


def listen(host: str, port: int) -> Listener:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Listener(listener)


def is_private(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server:
    def __init__(self, lobby: Lobby, listener: Listener) -> None:
        Game().view().sample()  # any compiling happens now, and not under the first visitor
        self._listener, self._long_jobs = listener, LongJobs()
        hosts = [listener.getsockname()[0], "localhost"] if is_private(listener) else None
        config = uvicorn.Config(
            listener.watching(create_app(lobby, self._long_jobs, hosts)),
            http="h11",
            ws="none",
            lifespan="off",
            backlog=ACCEPTED_AT_ONCE,
            proxy_headers=False,  # a connection is known by its client's true address
            log_level="error",  # at a lower level, any client could fill the log with bad requests
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`, or in the main thread a signal."""
        # Windows' usual loop would go round `Listener.accept`.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.get_loop().call_soon(self._watch)
            runner.run(self._uvicorn.serve([self._listener]))

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def _watch(self) -> None:
        self._listener.cut_off_overdue()
        if self._uvicorn.should_exit:
            self._long_jobs.abandon()
            self._listener.cut_off_all()
        asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._watch)
