"""Members, roles, sign-in, API keys and the audit log."""
