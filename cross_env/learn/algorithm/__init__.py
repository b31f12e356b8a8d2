"""PPO self-play: all that a paper would change."""
