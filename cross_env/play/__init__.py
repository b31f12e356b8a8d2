"""People against agents: what the terminal game and the browser table share, and the browser's server."""
