"""Save Image: a material's finished color as files, from the pixels that an export would have."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bpy.types import Material, Object

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.images import FORMATS
from ...files.output import Outputs
from ...files.recolored import encode_recolored
from ..data import images, udim
from ..data.slots import wearers_of
from ..data.temporary import Temporary
from ..live import sync
from ..material.reading import Reading
from .inputs import InputReader
from .numbered_faces import face_attributes
from .plan import variants_of
from .rendering import OnMesh
from .source_forms import with_form
from .stand_ins import stand_in_object
from .variants import Variant


class ImageRequest(NamedTuple):
    material: Material
    wearer: Object | None
    path: Path
    every_colorway: bool = False
    format: str | None = None  # It counts where it has the path's suffix.
    size: int | None = None
    cycle: str | None = None
    fps: int = 8


def image_paths(request: ImageRequest) -> list[Path]:
    with Temporary() as temporary:
        return [path for path, *_ in _files(temporary, request)]


def save_images(request: ImageRequest) -> list[Path]:
    """A file for each colorway and UDIM tile. All are written, or none."""
    with Temporary() as temporary, Outputs(images.files_in_use()) as outputs:
        for path, variant, tile in list(_files(temporary, request)):
            input = variant.target.inputs[0]
            source = variant.source(input, tile, request.size)
            settings = _format(request, input.format), request.size, request.cycle, request.fps
            # Alpha that the material leaves alone still cuts out a sprite, unless it is data.
            cutout = not variant.target.reading.keeps_data_in_alpha([])
            is_indexed = settings[0] == "png_indexed" or path.suffix.lower() == ".gif"
            source, layers, form = with_form(input, source, variant.layers, is_indexed)
            data = encode_recolored(source, layers, path, *settings, cutout=cutout, form=form)
            outputs.write(path, data)
    return outputs.paths


def _format(request: ImageRequest, default: str | None) -> str | None:
    suffix = request.path.suffix.lower()
    return next((k for k in (request.format, default) if k and FORMATS[k].suffix == suffix), None)


def _files(temporary: Temporary, request: ImageRequest) -> Iterator[tuple[Path, Variant, int]]:
    path, variants = request.path, _variants(temporary, request)
    stems = [f"{path.stem}_{variant.colorway}" for variant in variants]
    stems = distinct_names(stems) if request.every_colorway else [path.stem]
    for stem, variant in zip(stems, variants, strict=True):
        tiles = list(variant.target.inputs[0].tiles)
        for tile in tiles:
            yield path.with_stem(udim.numbered_stem(stem, tile, tiles)), variant, tile


def _variants(temporary: Temporary, request: ImageRequest) -> Sequence[Variant]:
    material = request.material
    sync.sync([material])
    wearer = request.wearer or stand_in_object(temporary, material)
    wearers = [wearer]
    if request.wearer and face_attributes(Reading.of(material), wearers):
        # The image takes the source's place, so the parts of the other meshes must be right too.
        wearers += [k for k in wearers_of(material) if k.type == "MESH" and k != wearer]
    planned = variants_of(
        material, wearers, request.every_colorway, InputReader(), always=True, with_finish=False
    )
    own = (each for each in planned if wearer in each.target.objects)
    variants = [each for each in own if request.every_colorway or wearer in each.shown_on]
    input = variants[0].target.inputs[0] if variants else None
    if input is None or input.is_flat:
        raise ColorwayError(f"The color of '{material.name}' is flat, so there is no image to save")
    if input.moved:
        raise ColorwayError(
            f"Faces of '{material.name}' that differ in color share texels, which one image "
            "cannot hold; use Bake or Export Model instead"
        )
    if input.on_new_uvs or (isinstance(input.rendering, OnMesh) and not request.wearer):
        raise ColorwayError(
            f"The color of '{material.name}' needs a new UV map to lie on; use Bake instead"
        )
    return variants
