"""HTTP connections that cannot be hoarded. Uvicorn alone waits for ever on a client that says nothing."""

import asyncio
import sys
import time
from functools import cache

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from cross_env.play import limits

ACCEPTED_AT_ONCE = 4  # before any of them can make another give way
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


class Connection(H11Protocol):
    """It has a deadline whenever the server is waiting for the client. Bytes, either way, buy time."""

    deadline_for_client: float

    @property
    def awaits_client(self) -> bool:
        asked = self.conn.their_state in (h11.DONE, h11.MUST_CLOSE)
        return not (asked and self.conn.our_state is h11.SEND_RESPONSE) or self.transport.get_write_buffer_size() > 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_afresh()
        if len(self.connections) > most_connections():
            idle = (other for other in self.connections if isinstance(other, Connection) and other.awaits_client)
            min(idle, key=lambda other: other.deadline_for_client).shutdown()

    def data_received(self, data: bytes) -> None:
        self.deadline_for_client += len(data) / limits.SLOWEST_BYTES_A_SECOND
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._wait_afresh()
        super().on_response_complete()

    def shutdown(self) -> None:
        """At once. Whatever was confirmed has been stored, and the page asks again for the rest."""
        self.connections.discard(self)
        self.transport.abort()

    def close_if_overdue(self) -> None:
        if self.awaits_client and time.monotonic() > self.deadline_for_client:
            self.shutdown()

    def _wait_afresh(self) -> None:
        unread = self.transport.get_write_buffer_size()
        self.deadline_for_client = time.monotonic() + limits.PATIENCE_SECONDS + unread / limits.SLOWEST_BYTES_A_SECOND
