"""Translation between the engine and the outside world."""
