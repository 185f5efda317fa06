"""What is under the mouse pointer, for tools that are started in the side panel."""

from typing import NamedTuple

from bpy.types import Area, Context, Event, Region, RegionView3D, SpaceImageEditor
from bpy_extras import view3d_utils

from ..blender.edit import eyedropper
from ..blender.material.stack import Stack
from ..errors import ColorwayError

MISSED = "Click on the model, or on its texture in an Image Editor"
_GIZMOS = (110, 300)  # The size of the corner that holds an editor's navigation buttons.


class Pointer(NamedTuple):
    """The pointer in the main region of a 3D Viewport or an Image Editor."""

    area: Area
    region: Region
    point: tuple[int, int]  # In the region.

    @classmethod
    def of(cls, context: Context, event: Event) -> "Pointer | None":
        """None over any other editor, and over the panels and headers that lie on these."""
        for area in context.screen.areas if context.screen else ():
            under = [each for each in area.regions if _holds(each, event.mouse_x, event.mouse_y)]
            if area.type in ("VIEW_3D", "IMAGE_EDITOR") and [k.type for k in under] == ["WINDOW"]:
                return cls(area, under[0], (event.mouse_x - under[0].x, event.mouse_y - under[0].y))
        return None

    def place(self, context: Context, stack: Stack) -> tuple[Stack, eyedropper.Place]:
        """The place on any model, with the stack there, or on the texture of `stack`."""
        space, region = self.area.spaces.active, self.region
        if isinstance(region.data, RegionView3D):
            start = view3d_utils.region_2d_to_origin_3d(region, region.data, self.point)
            direction = view3d_utils.region_2d_to_vector_3d(region, region.data, self.point)
            return eyedropper.surface_hit(context, start, direction)
        if not isinstance(space, SpaceImageEditor) or not space.image or space.image != stack.image:
            raise ColorwayError(MISSED)
        u, v = region.view2d.region_to_view(*self.point)
        return stack, (u, v)

    def is_near_gizmos(self, context: Context) -> bool:
        """Blender does not tell where they are, but it keeps them in the top right corner."""
        sidebar = next(each for each in self.area.regions if each.type == "UI")
        width, height = (side * context.preferences.system.ui_scale for side in _GIZMOS)
        x, y = self.point
        return x > self.region.width - sidebar.width - width and y > self.region.height - height


def _holds(region: Region, x: int, y: int) -> bool:
    is_shown = region.width > 1 and region.height > 1
    return is_shown and 0 <= x - region.x < region.width and 0 <= y - region.y < region.height
