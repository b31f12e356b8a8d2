"""Training and export. With `integrations`, the only code that imports torch."""
