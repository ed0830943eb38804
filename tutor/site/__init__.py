"""Settings, URLs and what every request passes through."""
