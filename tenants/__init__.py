"""Organizations, their hosts, and entering their schemas."""
