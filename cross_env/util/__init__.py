"""Helpers that know nothing of dominoes."""
