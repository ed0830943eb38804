"""Making organizations, and their settings."""
