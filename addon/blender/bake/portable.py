"""Materials in the one form that Blender's exporters understand."""

from bpy.types import Material

from ...errors import ColorwayError
from ..material.sources import Nodes
from ..material.stack import Stack


def is_portable(material: Material) -> bool:
    """Whether an exporter finds the color as it is. Any other material is baked for the export."""
    try:
        stack = Stack(material)
    except ColorwayError:  # It has no color to lose.
        return True
    is_plain = stack.shader.type == "BSDF_PRINCIPLED" and not isinstance(stack.source, Nodes)
    return is_plain and not stack.layers
