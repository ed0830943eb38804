"""The root host's public pages, and signing up from them."""
