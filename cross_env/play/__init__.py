"""People against agents, in the terminal or in a browser."""
