"""Adapters for other frameworks. Each module imports its framework, and its `__all__` is public."""
