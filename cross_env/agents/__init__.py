"""Whatever chooses moves: `Agent` as users see it, and `Player` as the package drives it."""
