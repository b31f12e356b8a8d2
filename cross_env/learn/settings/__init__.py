"""What a run is told: its config, the rules that it draws and its rewards. Nothing here imports torch."""
