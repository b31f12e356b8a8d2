"""Players. Each one is given a view, or a batch of games of which it reads only the mover's view."""
