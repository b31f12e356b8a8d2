"""What one browser can ask of the server. docs/playing.md states these."""

MAX_TABLES = 64
IDLE_SECONDS = 3600  # after which a table may give its place to a new one
MAX_REQUEST_BYTES = 4_000
MAX_RECORD_BYTES = 200_000
MAX_TARGET = 500
MAX_LONG_JOBS = 8  # hints and reviews at once; well below the server's 40 worker threads
SEARCH_DEALS = 300  # of the strongest baseline on offer


class Refusal(ValueError):
    """A request that is well formed but cannot be granted. Nothing has changed."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
