"""How long data is kept, and taking it out or erasing it. See docs/privacy.md."""
