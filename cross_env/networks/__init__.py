"""The universal network, whose weights suit any rules. It is defined here without torch, so that playing needs none."""
