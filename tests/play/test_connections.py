"""Clients that say nothing, stall or drop, against a server of the test's own on loopback."""

import signal
import socket
import sys
import time
from contextlib import ExitStack

import httpx
import pytest
from play_support import CROSS, connect, serve_command, serving, sit

HALF_A_REQUEST = (
    b"POST /api/tables HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"
)
ICON = b"GET /icon.svg HTTP/1.1\r\nHost: localhost\r\n\r\n"


def dial(address, sent=b""):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(address).port), timeout=30)
    connection.sendall(sent)
    return connection


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX limits and signals")
def test_a_crowd_of_idle_clients_stops_nobody_logs_nothing_and_does_not_hold_up_ctrl_c():
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    with serve_command("--tables", ":memory:", preexec_fn=limit_files) as (process, address), ExitStack() as crowd:
        for number in range(300):
            crowd.enter_context(dial(address, [b"", b"GET / HT", HALF_A_REQUEST][number % 3]))
        for sent in (HALF_A_REQUEST, b"not HTTP\r\n\r\n", ICON):
            dial(address, sent).close()
        with connect(address) as client:
            assert client.get(address).status_code == 200 and sit(client, CROSS, "Random").finish_hand()["finished"]
        crowd.enter_context(dial(address, HALF_A_REQUEST))
        process.send_signal(signal.SIGINT)
        assert process.wait(8) == 0, "sooner than the stalled request would time out"
        assert [line for line in process.stderr if "compiling" not in line] == []


def test_idle_connections_time_out_but_one_that_waits_for_the_server_does_not(monkeypatch):
    monkeypatch.setattr("cross_env.play.limits.PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr("cross_env.play.server.routes.explained_advice", lambda view: (time.sleep(1) or [], "slowly"))
    with serving() as address:
        with dial(address) as silent, dial(address, HALF_A_REQUEST) as stalled, dial(address, ICON) as served:
            answer = b""
            while b"</svg>" not in answer:
                answer += served.recv(9999)
            served.sendall(b"GET / HT")
            assert silent.recv(1) == stalled.recv(1) == served.recv(1) == b""
        with connect(address) as client:
            player = sit(client, CROSS, "Random")
            assert player.post("hint", version=player.wait()["version"]).json()["method"] == "slowly"
