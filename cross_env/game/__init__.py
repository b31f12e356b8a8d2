"""One checked hand or match, a seat's view of it, and its record."""
