"""The operators' admin, on the root host. It reaches shared tables only."""
