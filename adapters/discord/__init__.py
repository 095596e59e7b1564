"""Discord, on discord.py. Importing this package alone does not load the SDK."""
