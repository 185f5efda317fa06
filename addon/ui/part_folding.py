"""Folding a paint's parts away, to keep a long list short."""

from bpy import props
from bpy.types import Context, Event, UILayout

from ..blender.material.layer_nodes import LayerNode
from ..stack.swatches import Swatch, Swatches
from . import context as where
from .base import Action, Status, field, hidden, registered

_FOLDED = "colorway_folded"  # On a layer's group: the ids of the paints whose parts are hidden.


def folded_paints(layer: LayerNode) -> set[int]:
    return set(layer.tree.get(_FOLDED, ()))


def can_fold(paint: Swatch, swatches: Swatches) -> bool:
    return any(swatch.paint == paint.id for swatch in swatches)


def draw_arrow(layout: UILayout, layer: LayerNode, paint: Swatch) -> None:
    icon = "RIGHTARROW" if paint.id in folded_paints(layer) else "DOWNARROW_HLT"
    layout.operator("colorway.fold_parts", text="", icon=icon, emboss=False).paint = paint.id


@registered
class FoldParts(Action):
    """Hide or show this paint's parts in the list. Shift-click for all paints"""

    bl_idname, bl_label = "colorway.fold_parts", "Fold Parts"
    bl_options = {"INTERNAL"}
    needs = staticmethod(where.need_layer_nodes)
    paint: int = field(hidden(props.IntProperty))
    all: bool = field(hidden(props.BoolProperty))

    def invoke(self, context: Context, event: Event) -> Status:
        self.all = event.shift
        return self.execute(context)

    def run(self, context: Context) -> None:
        layer = where.need_layer(context)[1]
        before = folded_paints(layer)
        ids = {k.id for k in layer.swatches if not k.is_part} if self.all else {self.paint}
        after = before - ids if self.paint in before else before | ids
        for each in where.need_shared_layers(context):
            each.tree[_FOLDED] = sorted(after)
