from ..color.histogram import Textures
from ..color.palette_tools import accent, turned
from ..formula.graph import Value
from ..formula.ops import clamp, length, maximum, mix, shared
from ..stack.method import Method, Pixel
from ..stack.params import ColorSocket, Number, Values

RANGE = Number("range", "How far a color may differ and still match fully", 0.0, 0.0, 100.0, (0, 1))
FUZZINESS = Number("fuzziness", "How far past the range the match fades", 0.0, 0.0, 100.0, (0, 1))
STARTING_REACH = {"range": 0.1, "fuzziness": 0.15}


class ReplaceInputs:
    from_: Value
    to: Value
    range: Value
    fuzziness: Value


@shared
def match(color: Value, wanted: Value, reach: Value, fuzziness: Value) -> Value:
    """1 for colors within reach of the wanted one, fading to 0 over the fuzziness."""
    # The slack lets range 0 match the very color that was picked, however it was rounded.
    return 1 - clamp((length(color - wanted) - reach - 1e-5) / maximum(fuzziness, 1e-6))


def _matched(pixel: Pixel, p: ReplaceInputs) -> Value:
    return match(pixel.color, p.from_, p.range, p.fuzziness)


def replace(pixel: Pixel, p: ReplaceInputs) -> Pixel:
    return pixel.painted(mix(pixel.color, p.to, _matched(pixel, p)))


def start(textures: Textures) -> Values:
    color = accent(textures)
    return {"from": color, "to": turned(color, 0.5), **STARTING_REACH}


METHOD = Method(
    "replace",
    "Replace Color",
    "Swap one flat color for another. Flattens shading",
    (
        ColorSocket("from", "The color to look for", required=True, is_key=True),
        ColorSocket("to", "The color to put in its place", required=True),
        RANGE,
        FUZZINESS,
    ),
    replace,
    start=start,
    guide=_matched,
)
