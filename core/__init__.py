"""Everything that decides: synchronous, and with no network."""
