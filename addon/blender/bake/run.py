"""Makes a bake's images, a step at a time. The scene is not touched before `materials`."""

from collections import Counter
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Material

from ...choices import DEFAULT_PATTERN
from ...color.colors import Color
from ...color.data_maps import data_as
from ...color.pixels import Pixels, check_size
from ...files.file_names import distinct_names
from ...files.images import FORMATS, encode_image
from ...files.name_patterns import fill_pattern
from ...files.output import Outputs
from ...parallel import in_background
from ...stack.recolor import Pending
from ..data import images, udim
from ..data.links import images_in, nodes_of, within
from .inputs import Input
from .ownership import Ownership, note_files, numbered
from .rendering import Rendering
from .source_forms import frame_notes, indexed_texture
from .tiles import Tiles
from .variants import Variant

_MOST_WAITING = 1 << 28  # Bytes of pixels that may wait for their encoder.
# Small images queue up, so that the encoder has work while the next material is being read.
_SMALL, _MOST_QUEUED = 1 << 20, 16


class Encoder(NamedTuple):
    encode: Callable[[], bytes]
    nbytes: int  # About as much memory as it holds on to.


@dataclass(frozen=True)
class BakeSettings:
    folder: Path | None = None  # None packs the images into the .blend.
    pattern: str = DEFAULT_PATTERN  # Also takes {material}.
    format: str | None = None  # A key of FORMATS. None keeps the source's precision.
    size: int | None = None  # Of the longer side. None keeps the source's.
    # For a command, which is told where to write: only files that the model reads are kept.
    replace_files: bool = False


@dataclass(eq=False)
class BakedTexture:
    """One image of a bake, which several variants may share."""

    variant: Variant
    input: Input
    format: str
    name: str = ""
    files: dict[int, bytes | Path] = field(default_factory=dict)  # By tile.
    # Of a finish: a checksum of each tile, and whether any says something new.
    digests: dict[int, bytes] = field(default_factory=dict)
    is_changed: bool = False
    same_as: "BakedTexture | None" = None  # Another colorway's map, which came out the same.

    @property
    def is_data(self) -> bool:
        return self.input.finish is not None

    @property
    def result(self) -> "BakedTexture | None":
        """What materials get. Only a finish's texels tell whether it needs a map of its own."""
        is_done = len(self.digests) == len(self.input.tiles)
        return None if is_done and not self.is_changed else self.same_as or self

    @property
    def is_tiled(self) -> bool:
        return udim.is_tiled(self.input.tiles)

    @property
    def paths(self) -> list[Path]:
        """Of the tiles that have been written."""
        return [each for each in self.files.values() if isinstance(each, Path)]

    def file_name(self, tile: int | str, name: str | None = None) -> str:
        stem = udim.numbered_stem(name or self.name, tile, self.input.tiles)
        return stem + FORMATS[self.format].suffix


class Bake:
    def __init__(
        self,
        variants: Sequence[Variant],
        settings: BakeSettings = BakeSettings(),
        shared: dict[Hashable, list[BakedTexture]] | None = None,
    ) -> None:
        """Bakes with one `shared` and one reader take each other's finished textures."""
        self.variants, self.settings = variants, settings
        self.ownership = Ownership(variants)
        # None where the material keeps its own finish.
        self.results: dict[tuple[Variant, str], BakedTexture | Color | None] = {}
        self.textures: list[BakedTexture] = []
        self._alike = {} if shared is None else shared
        self._finishes: dict[tuple[Tiles, str], list[BakedTexture]] = {}
        self.kept: list[Material] = []  # Edited bakes that `put_on_model` took off the objects.
        for variant in variants:
            for input in variant.target.inputs:
                make = Variant.flat_color if input.is_flat else self._texture
                result = make(variant, input) if variant.needs(input) else None
                self.results[variant, input.channel] = result
        self.renamed: list[str] = []  # Tells of the first file that got a number.
        self._name_textures()
        if settings.size:
            check_size(settings.size, settings.size, "The bake size")

    def _texture(self, variant: Variant, input: Input) -> BakedTexture:
        format = self._format(variant, input)
        # What Cycles renders depends on the whole material.
        material = variant.target.material if input.rendering else None
        options = variant.target.reading.options(input.channel)
        key = input.tiles, input.channel, options, material, format, variant.colorway
        alike = self._alike.setdefault(key, [])
        if found := next((k for k in alike if k.variant.layers == variant.layers), None):
            return found
        if not self.settings.format and variant.is_past_white(input, self.settings.size):
            format = "exr"
        alike.append(BakedTexture(variant, input, format))
        self.textures.append(alike[-1])
        if input.finish:
            self._finishes.setdefault((input.tiles, input.channel), []).append(alike[-1])
        return alike[-1]

    def _format(self, variant: Variant, input: Input) -> str:
        format = self.settings.format or input.format
        if input.finish:  # These would change the planes that must stay as they are.
            return input.format if format in ("jpeg", "png_indexed") else format
        return "png" if format == "jpeg" and variant.shows_alpha else format  # JPEG has no alpha.

    def _name_textures(self) -> None:
        def name(texture: BakedTexture) -> str:
            target = texture.variant.target
            image = "_".join(filter(None, (texture.input.name, target.label)))
            words = {
                "image": image,
                "material": target.material.name,
                "colorway": texture.variant.colorway,
            }
            return fill_pattern(self.settings.pattern, words)

        plain = [name(texture) for texture in self.textures]
        materials = [texture.variant.target.material for texture in self.textures]
        owners = Counter(each for each, _ in set(zip(plain, materials, strict=True)))
        wanted = [
            f"{material.name}_{each}" if owners[each] > 1 else each
            for each, material in zip(plain, materials, strict=True)
        ]
        for texture, each in zip(self.textures, distinct_names(wanted), strict=True):
            texture.name = each
        self._avoid_taken_files()

    def _avoid_taken_files(self) -> None:
        folder, owner = self.settings.folder, self.ownership
        if folder is None:
            return
        is_taken = owner.is_baked_file if self.settings.replace_files else owner.is_taken
        others = {texture.name.casefold() for texture in self.textures}
        for texture in self.textures:
            others.remove(texture.name.casefold())
            wanted = texture.file_name(min(texture.input.tiles))
            texture.name = next(
                name
                for name in numbered(texture.name)
                if name.casefold() not in others
                and not any(
                    is_taken(folder / texture.file_name(tile, name)) for tile in texture.input.tiles
                )
            )
            others.add(texture.name.casefold())
            given = texture.file_name(min(texture.input.tiles))
            if given != wanted and not self.renamed:
                self.renamed.append(f"Wrote {given}, since {wanted} belongs to another bake")

    @property
    def paths(self) -> list[Path]:
        folder = self.settings.folder
        return (
            [folder / t.file_name(k) for t in self.textures for k in t.input.tiles]
            if folder
            else []
        )

    @property
    def notes(self) -> list[str]:
        """For whoever takes the images without `put_on_model`."""
        new = (obj for texture in self.textures for obj in texture.input.on_new_uvs)
        sharing = (
            f"'{variant.colorway}' shares the {k.input.channel.replace('_', ' and ')} map of "
            f"'{k.variant.colorway}': {k.name}"
            for (variant, _), k in self.results.items()
            if isinstance(k, BakedTexture) and k.variant.colorway != variant.colorway
        )
        return [
            f"The images for '{name}' lie on a new UV map, which only a baked model has"
            for name in dict.fromkeys(obj.name for obj in new)
        ] + [*dict.fromkeys(sharing), *frame_notes(self.variants)]

    def foreign_files(self) -> list[Path]:
        """Files that are in the way, and that no bake of this .blend wrote as they now are."""
        return list(filter(self.ownership.is_foreign, self.paths))

    def steps(
        self, protected: Sequence[Path] = (), remember: bool = True
    ) -> Generator[float, None, None]:
        """Yields the share that is done. Closing it early, like any failure, leaves no file.

        `remember` notes the files in the scene, so that they are not foreign to the next bake.
        """
        jobs = self._jobs()
        if remember:
            self.ownership.settle()
        inputs = [*protected, *images.files_in_use(), *self._source_files()]
        # Each image is encoded and written while the next one is read and recolored.
        with Outputs(inputs) as outputs, in_background() as start:
            for path in self.paths:  # So that a file in the way is reported before the work.
                outputs.stage(path)
            for number, (texture, tile) in enumerate(jobs):
                yield number / len(jobs)
                encoder = self._encoder(texture, tile)
                weight = max(encoder.nbytes if encoder else 0, _SMALL) / (_MOST_QUEUED * _SMALL)
                start(partial(self._store, outputs, texture, tile, encoder), weight)
                rendering, later = texture.input.rendering, jobs[number + 1 : number + 2]
                if rendering and not any(each.input.rendering is rendering for each, _ in later):
                    rendering.release()
        self.textures = [texture for texture in self.textures if texture.result is texture]
        for key, result in self.results.items():
            self.results[key] = result.result if isinstance(result, BakedTexture) else result
        if remember and (written := {path: k.variant for k in self.textures for path in k.paths}):
            note_files(written)

    def _store(
        self, outputs: Outputs, texture: BakedTexture, tile: int, encoder: Encoder | None
    ) -> None:
        """In another thread, so it must not touch bpy."""
        if encoder is None:  # Its earlier tiles are not needed after all.
            for path in texture.paths:
                outputs.stage(path).unlink()
        elif self.settings.folder:
            texture.files[tile] = path = self.settings.folder / texture.file_name(tile)
            outputs.write(path, encoder.encode())
        else:
            texture.files[tile] = encoder.encode()

    def _jobs(self) -> list[tuple[BakedTexture, int]]:
        """All colorways of a tile come in a row, so that it is read or rendered once."""
        rows: dict[tuple[Rendering | Tiles, int], list[tuple[BakedTexture, int]]] = {}
        for texture in self.textures:
            for tile in texture.input.tiles:
                start = texture.input.rendering or texture.input.tiles
                rows.setdefault((start, tile), []).append((texture, tile))
        return [job for row in rows.values() for job in row]

    def run(self, remember: bool = True) -> "Bake":
        for _ in self.steps(remember=remember):
            pass
        return self

    def _source_files(self) -> list[Path]:
        """Even an earlier bake is an input, once a live material reads it."""
        nodes = within(nodes_of(*{variant.target.material for variant in self.variants}))
        on_disk = (image for image in images_in(nodes) if not image.packed_file)
        return [images.file_path(image, tile) for image in on_disk for tile in images.tiles(image)]

    def _encoder(self, texture: BakedTexture, tile: int) -> Encoder | None:
        format, size = texture.format, self.settings.size
        if texture.is_data:
            values = self._finish_map(texture, tile)
            if values is None:
                return None
            pixels = data_as(values, FORMATS[format].kind)
            return _encoder_of(lambda: pixels, pixels.nbytes, format)
        if format == "png_indexed" and texture.input.channel == "color":
            return _encoded(indexed_texture(texture.variant, texture.input, tile, size))
        # The encoder's thread lays the pixels out, and so finds them in its own core's cache.
        kind = np.dtype(FORMATS[format].kind)
        pending, count = texture.variant.begin(texture.input, tile, size, kind)
        return _encoder_of(pending, count * kind.itemsize, format)

    def _finish_map(self, texture: BakedTexture, tile: int) -> Pixels | None:
        """None once it turns out that the material's own map, or another colorway's, will do."""
        input = texture.input
        pixels, is_changed = texture.variant.finish_map(input, tile, self.settings.size)
        rivals = [k for k in self._finishes[input.tiles, input.channel] if k is not texture]
        texture.is_changed |= is_changed
        texture.digests[tile] = sha256(np.ascontiguousarray(pixels)).digest() if rivals else b""
        if len(texture.digests) == len(input.tiles):
            done = (k for k in rivals if k.result is k and k.format == texture.format)
            texture.same_as = next((k for k in done if k.digests == texture.digests), None)
        return pixels if texture.result is texture else None


def _encoder_of(pixels: Pending, nbytes: int, format: str) -> Encoder:
    def encode() -> bytes:
        return encode_image(pixels(), format, cutout=False)

    return Encoder(encode, nbytes) if nbytes <= _MOST_WAITING else _encoded(encode())


def _encoded(data: bytes) -> Encoder:
    return Encoder(lambda: data, len(data))
