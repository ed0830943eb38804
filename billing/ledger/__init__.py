"""What each organization has reserved and used. These tables are in its own schema."""
