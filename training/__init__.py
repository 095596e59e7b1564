"""Train the learned tagger: `python -m training FOLDER`."""
