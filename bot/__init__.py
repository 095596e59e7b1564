"""The process: command line, settings, wiring and background loops."""
