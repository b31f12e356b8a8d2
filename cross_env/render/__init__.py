"""Pictures and text of a position. Everything here draws a `Scene`, and knows nothing of the engine."""
