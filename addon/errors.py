"""The one exception that reaches users."""


class ColorwayError(Exception):
    """Bad input or an impossible request. The message is one line that names the cause."""


class CanceledError(ColorwayError):
    """The user stopped the work in one of Blender's own ways."""
