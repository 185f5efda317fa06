"""Two more fields on a swatch's color socket: the color that it shows, and that as a hex code.

The socket of a part that follows its paint holds the texture's color, however the paint was
changed. These fields show what the model shows, and an edit starts from there.
"""

from collections.abc import Sequence
from contextlib import suppress

from bpy import props
from bpy.types import NodeSocket, NodeSocketColor

from ..blender.data import working_space
from ..blender.material.layer_nodes import LayerNode
from ..color.colors import Color, from_hex, to_hex
from ..errors import ColorwayError
from ..stack.finishes import as_followed
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatch, Swatches, same_color

COLOR, HEX = "colorway_color", "colorway_hex"
# By a socket's address. Blender asks a field many times in a redraw, too often to read the layer.
_followed: dict[int, Color] = {}


def socket_of(layer: LayerNode, swatch: Swatch, swatches: Swatches) -> NodeSocket:
    """The swatch's color socket, with its two fields ready to be drawn."""
    socket = layer.socket(f"swaps_{swatch.id}")
    _followed.pop(socket.as_pointer(), None)
    if swatch.new is None:
        _followed[socket.as_pointer()] = shown_colors(swatches)[swatch.id]
    return socket


def _shown(socket: NodeSocketColor) -> Color:
    return _followed.get(socket.as_pointer()) or working_space.read_color(socket.default_value[:])


def _change(socket: NodeSocketColor, color: Color) -> None:
    if same_color(color, _shown(socket)) or socket.node is None:
        return
    _followed.pop(socket.as_pointer(), None)
    layer = LayerNode(socket.node)
    sockets, swatches = dict(layer.parameter_sockets()), layer.read().values.get("swaps", ())
    key = next(name for name, each in sockets.items() if each == socket)
    socket.default_value = working_space.scene_color(color)
    # Even if this is the texture's color, a part now has it for its own.
    if own := sockets.get(f"{key}_own"):
        own.default_value = 1
        _keep_finish(layer, next(k for k in swatches if key in k.sockets()), swatches)


def _keep_finish(layer: LayerNode, part: Swatch, before: Swatches) -> None:
    """A part that stops following its paint goes on with the finish that it had from it."""
    if (finish := as_followed(part, before).finish) != part.finish:
        now: Swatches = layer.read().values["swaps"]
        layer.write({"swaps": [k.with_finish(finish) if k.id == part.id else k for k in now]})


def _set_color(socket: NodeSocketColor, color: Sequence[float]) -> None:
    _change(socket, working_space.read_color((*color[:3], 1.0)))


def _set_hex(socket: NodeSocketColor, text: str) -> None:
    with suppress(ColorwayError):  # As in Blender's own fields, the old text then comes back.
        _change(socket, (*from_hex(text)[:3], 1.0))


def register() -> None:
    color = props.FloatVectorProperty(
        name="Color",
        description="The part's color. Changing it gives the part a color of its own",
        subtype="COLOR",
        min=0,
        soft_max=1,
        options={"HIDDEN"},
        get=lambda socket: working_space.scene_color(_shown(socket))[:3],
        set=_set_color,
    )
    code = props.StringProperty(
        name="Hex",
        description="The color as a hex code in sRGB. Type or paste another",
        options={"HIDDEN"},
        get=lambda socket: to_hex(_shown(socket))[1:7].upper(),
        set=_set_hex,
    )
    setattr(NodeSocketColor, COLOR, color)
    setattr(NodeSocketColor, HEX, code)


def unregister() -> None:
    delattr(NodeSocketColor, COLOR)
    delattr(NodeSocketColor, HEX)
    _followed.clear()
