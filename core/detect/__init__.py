"""What a message means: tags, typed commands and answers, triggers."""
