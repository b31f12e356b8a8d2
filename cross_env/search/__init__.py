"""The one search behind `master`, hints, `advise`, `analyse` and `exploit`."""
