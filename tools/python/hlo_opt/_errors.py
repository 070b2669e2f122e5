"""What the package raises and warns with. The native module finds these by their names."""


class Error(Exception):
    """Its text is the whole diagnostic: the position, the cause, the line and any notes."""


class StaleHandleError(Error):
    """An instruction or a computation is no longer part of its module."""


class Unsupported(Error):
    """Raised in a pass, it leaves the instruction as it is and tells the user why."""


class HloWarning(UserWarning):
    """Something was left undone, unchecked or out."""
