"""Exact answers in small two-player games: best responses and equilibria."""
