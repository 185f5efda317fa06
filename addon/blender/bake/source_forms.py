"""Brings the frames and indices of a texture's file to what is written from it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bpy.types import Image

from ...color.flipbook import laid_out
from ...derive.frames import FrameSource
from ...errors import ColorwayError
from ...files.recolored import SourceFile, SourceForm, encode_recolored
from ...stack.method import Layer
from ...stack.recolor import Source
from ..data import image_forms
from .inputs import Input
from .variants import Variant


def _image_of(input: Input) -> Image | None:
    return input.like.image if input.like else None


def with_form(
    input: Input, source: Source, layers: Sequence[Layer], is_indexed: bool
) -> tuple[Source, Sequence[Layer], SourceForm]:
    """What Save Image recolors: all frames and, for an indexed format, the file's indices."""
    if (image := _image_of(input)) is None:
        return source, layers, SourceForm()
    if image_forms.holds_frames(image):
        if input.rendering or image.is_dirty:
            raise ColorwayError(
                f"'{image.name}' is an animation, and its other frames lack this one's nodes or "
                "strokes; save it from the Image Editor, after Recolor This Image"
            )
        file = SourceFile(Path(image.name), image_forms.file_data(image))
        frames, layers = file.for_layers([layer.without_derived() for layer in layers])
        frames = replace(frames, factor=source.factor, fixed=source.fixed)
        return frames, layers, SourceForm(file.flipbook, file.indexed)
    is_direct = input.rendering is None
    art = image_forms.stored_indices(image, source.pixels) if is_indexed and is_direct else None
    flipbook = image_forms.flipbook_of(image)
    if not (flipbook and is_direct) or any(k.pictures or "swaps" in k.values for k in layers):
        return source, layers, SourceForm(flipbook, art)
    # With no map that lies on the whole sheet, dithering and grain can lie on each frame alike.
    pixels, count = laid_out(flipbook.frames(source.pixels)), len(flipbook.durations)
    art = art and art._replace(indices=flipbook.frames(art.indices))
    frames = FrameSource(pixels, source.factor, fixed=source.fixed, count=count)
    return frames, layers, SourceForm(flipbook._replace(columns=1), art)


def indexed_texture(variant: Variant, input: Input, tile: int, size: int | None) -> bytes:
    """A baked color texture as an indexed PNG, in the artist's order."""
    source, image = variant.source(input, tile, size), _image_of(input)
    art = image and not input.rendering and image_forms.stored_indices(image, source.pixels)
    form = SourceForm(None, art or None)
    return encode_recolored(source, variant.layers, Path(), "png_indexed", size, form=form)


def frame_notes(variants: Iterable[Variant]) -> list[str]:
    used = (_image_of(input) for variant in variants for input in variant.target.inputs)
    return [
        f"'{image.name}' is an animation, and a texture is its first frame; Save Image keeps all"
        for image in dict.fromkeys(used)
        if image and image_forms.holds_frames(image)
    ]
