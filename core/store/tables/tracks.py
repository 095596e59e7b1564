"""Tracks, their documents and their tasks."""
