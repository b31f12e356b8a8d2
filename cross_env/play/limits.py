"""What browsers can ask of the server. docs/browser.md states these."""

MAX_OPEN_TABLES = 64  # in memory; the rest wait in the store
MAX_STORED_TABLES = 1_000
ABANDONED_DAYS = 30  # without a change, after which an unfinished table may give way to a new one
AWAY_SECONDS = 30  # without a request, after which a person's seat may be given to another
MAX_CONNECTIONS = 128
PATIENCE_SECONDS = 10  # for a client to send its request, or to read the answer
SLOWEST_BYTES_A_SECOND = 10_000  # a client that keeps this up is waited for
MAX_REQUEST_BYTES = 4_000
MAX_RECORD_BYTES = 1_000_000
MAX_TARGET = 500
LONGEST_NAME = 24
LONG_JOBS_AT_ONCE = 2  # hints and reviews, which take most of the memory
MAX_LONG_JOBS = 8  # with those that wait their turn; well below the server's 40 worker threads
SEARCHES_AT_ONCE = 4  # by the opponents that think ahead
SEARCH_DEALS = 300  # of the strongest baseline on offer
