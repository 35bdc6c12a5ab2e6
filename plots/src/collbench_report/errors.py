class InputError(Exception):
    """A fault in what the user gave us: one message, exit status 2."""
