"""The environments: thin shells over the engine's `GameArray`."""
