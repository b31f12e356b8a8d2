"""A run from start to end: its folder, logs and checkpoints, and sweeps of many runs."""
