"""The public functions. Names and paths become agents here."""
