"""Listening for browsers."""

import ipaddress
import socket

import uvicorn

from cross_env.game.game import Game
from cross_env.play.app import create_app
from cross_env.play.lobby import Lobby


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


def make_server(lobby: Lobby, listener: socket.socket) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    Game().view().sample()  # any compiling happens now, and not under the first visitor
    hosts = [listener.getsockname()[0], "localhost"] if is_private(listener) else None
    return uvicorn.Server(uvicorn.Config(create_app(lobby, hosts), log_level="warning", lifespan="off", ws="none"))
