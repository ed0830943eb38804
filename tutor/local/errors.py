class CannotStart(Exception):
    """Something keeps this instance from running. The message gives the cause and the remedy in one line."""
