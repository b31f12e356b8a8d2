"""Measuring agents: paired deals, intervals, ratings and reports. Everything here takes agents, not names."""
