"""Why a click is refused, on a model or on an image."""

from ...errors import ColorwayError
from ...stack.swatches import Swatch


def nothing_shows() -> ColorwayError:
    return ColorwayError("Nothing shows there to be recolored")


def nothing_left(part: Swatch) -> ColorwayError:
    return ColorwayError(f"Nothing would be left of '{part.name}'; remove its swatch instead")


def taken_by(part: Swatch) -> ColorwayError:
    return ColorwayError(f"That is '{part.name}'; merge or remove its swatch first")
