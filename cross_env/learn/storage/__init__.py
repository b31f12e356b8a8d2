"""Stored weights: checkpoints, the weights that a run starts from, and playing from them."""
