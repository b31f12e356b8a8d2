"""A game with people and agents in its seats, and the words that explain it to them. It knows no HTTP."""
