"""Slack, through Bolt: Socket Mode or HTTP in, the Web API out."""
