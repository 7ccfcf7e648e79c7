class WsdError(Exception):
    """Something that the user can put right. The message names the cause, the place and the fix."""
