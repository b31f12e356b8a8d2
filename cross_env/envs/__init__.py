"""The environments: thin shells over `cross_env.tables`."""
