"""Conversations, and the pipeline that answers a question."""
