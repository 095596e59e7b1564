"""People and sign-ins of the built-in chat."""
