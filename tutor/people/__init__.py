"""Getting people into the organization and its courses."""
