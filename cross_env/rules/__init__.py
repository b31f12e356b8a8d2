"""Rule sets, tile names and observation layouts, as plain data."""
