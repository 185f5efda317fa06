"""The preview in the Image Editor."""

from dataclasses import replace

from bpy.types import Context, Material, Region, SpaceImageEditor
from gpu.types import GPUFrameBuffer
from mathutils import Matrix

from ...color.colors import from_encoded
from ...errors import ColorwayError
from . import painter, surfaces
from .painter import Shape
from .shaders import Uniforms
from .state import state
from .views import Showing, view_of

# Each texel as the bake makes it, wherever the material's nodes lay the image.
TEXELS: Uniforms = {
    "snapped": (1,),
    "closest": (1,),
    "uv_x": (1, 0, 0),
    "uv_y": (0, 1, 0),
    "mirrored": (0,),
    "clipped": (0,),
}
_DEPTHS_WITH_ALPHA = (16, 32, 64, 128)


def obstacle(space: SpaceImageEditor) -> str:
    is_color = space.display_channels in ("COLOR", "COLOR_ALPHA")
    return "" if is_color else "Set the editor's Display Channels to Color to see the preview"


def draw(
    context: Context,
    under_overlays: GPUFrameBuffer,
    material: Material,
    showing: Showing,
    split: float | None,
) -> None:
    space, region = context.space_data, context.region
    assert isinstance(space, SpaceImageEditor) and region
    # Read anew: Blender does not say when a material that no object wears has changed.
    surface = None if obstacle(space) else surfaces.of(material, reread=True)
    if surface is None or space.image is None or surface.start.image != space.image:
        return
    shapes, projection = _shapes(space, region), projection_of(region)
    has_alpha = space.display_channels == "COLOR_ALPHA"
    shared = {**TEXELS, **painter.into_working_space(), "premultiplied": (1,)}
    shared["opacity"] = (-1 if has_alpha else 1,)
    try:
        for before, side in painter.sides(split, region.width):
            view = view_of(surface, surface.active, replace(showing, before=before))
            # Under the overlays, this gets the same display transform as the image it replaces.
            with under_overlays.bind(), painter.drawing():
                painter.paint(view, shapes, projection, {**shared, **side})
            if has_alpha and (view.changes_alpha or space.image.depth in _DEPTHS_WITH_ALPHA):
                with painter.drawing():
                    painter.paint(view, shapes, projection, {**shared, **side, **_checker(context)})
    except ColorwayError as error:
        state.file.notes[material.session_uid] = str(error)


def _edges(region: Region) -> tuple[float, float, float, float]:
    """Left, bottom, right and top, as UVs."""
    # Blender 5 reads the image at each pixel's corner, and our texels must lie on its own.
    left, bottom = region.view2d.region_to_view(-0.5, -0.5)
    right, top = region.view2d.region_to_view(region.width - 0.5, region.height - 0.5)
    return left, bottom, right, top


def projection_of(region: Region) -> Matrix:
    left, bottom, right, top = _edges(region)
    scale = Matrix.Diagonal((2 / (right - left), 2 / (top - bottom), 1, 1))
    return scale @ Matrix.Translation((-(left + right) / 2, -(bottom + top) / 2, 0))


def _shapes(space: SpaceImageEditor, region: Region) -> list[Shape]:
    # Tiles leave out for themselves whatever is not theirs.
    everywhere = (space.image and space.image.source == "TILED") or space.show_repeat
    batch = painter.quad(*_edges(region)) if everywhere else painter.quad(0, 0, 1, 1)
    return [Shape(batch, Matrix.Identity(4))]


def _checker(context: Context) -> Uniforms:
    theme = context.preferences.themes[0].user_interface
    colors = from_encoded([theme.transparent_checker_primary, theme.transparent_checker_secondary])
    # Blender scales its own checkerboard with the screen's pixels.
    size = theme.transparent_checker_size * context.preferences.system.pixel_size
    return {"checker_size": (size,), "checker_0": colors[0], "checker_1": colors[1]}
