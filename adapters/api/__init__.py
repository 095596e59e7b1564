"""The HTTP API, through which programs ask and never decide."""
