"""Makes a bake's images, a step at a time. The scene is not touched before `materials`."""

import json
import zlib
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ...choices import DEFAULT_PATTERN
from ...color.colors import Color
from ...color.pixels import check_size
from ...files.file_names import distinct_names
from ...files.images import FORMATS, encode_image
from ...files.name_patterns import fill_pattern
from ...files.output import Outputs
from ..data import images
from ..data.links import within
from .inputs import Input
from .plan import Variant
from .rendering import OnMesh


@dataclass(frozen=True)
class BakeSettings:
    folder: Path | None = None  # None packs the images into the .blend.
    pattern: str = DEFAULT_PATTERN  # Also takes {material}.
    format: str | None = None  # A key of FORMATS. None keeps the source's precision.
    size: int | None = None  # Of the longer side. None keeps the source's.


@dataclass(eq=False)
class BakedTexture:
    """One image of a bake, which several variants may share."""

    variant: Variant
    input: Input
    format: str
    name: str = ""
    files: dict[int, bytes | Path] = field(default_factory=dict)  # By tile.

    @property
    def is_tiled(self) -> bool:
        return list(self.input.tiles) != [images.FIRST_TILE]

    def file_name(self, tile: int | str) -> str:
        return f"{self.name}{f'.{tile}' if self.is_tiled else ''}{FORMATS[self.format].suffix}"


class Bake:
    def __init__(
        self, variants: Sequence[Variant], settings: BakeSettings = BakeSettings()
    ) -> None:
        self.variants, self.settings = variants, settings
        self.results: dict[tuple[Variant, str], BakedTexture | Color] = {}
        self.textures: list[BakedTexture] = []
        for variant in variants:
            for input in variant.target.inputs:
                self.results[variant, input.channel] = (
                    variant.flat_color(input) if input.is_flat else self._texture(variant, input)
                )
        self._name_textures()
        if settings.size:
            check_size(settings.size, settings.size, "The bake size")

    def _texture(self, variant: Variant, input: Input) -> BakedTexture:
        for texture in self.textures:
            other = texture.variant
            same_start = (
                texture.input.tiles is input.tiles and texture.input.channel == input.channel
            )
            if input.rendering and other.target.material != variant.target.material:
                continue  # What Cycles renders depends on the whole material.
            if same_start and (other.colorway, other.layers) == (variant.colorway, variant.layers):
                return texture
        first = next(iter(input.tiles.values()))
        format = self.settings.format or input.format or images.lossless_format(first.pixels)
        self.textures.append(BakedTexture(variant, input, format))
        return self.textures[-1]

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
        made = (texture.input.rendering for texture in self.textures)
        new = (each for each in made if isinstance(each, OnMesh) and each.needs_layout)
        return [
            f"The images for '{name}' lie on a new UV map, which only a baked model has"
            for name in dict.fromkeys(each.obj.name for each in new)
        ]

    def foreign_files(self) -> list[Path]:
        """Files that are in the way, and that no bake of this .blend wrote as they now are."""
        ledger = _ledger()
        existing = (path for path in self.paths if path.is_file())
        return [p for p in existing if ledger.get(_path_key(p)) != zlib.crc32(p.read_bytes())]

    def steps(
        self, protected: Sequence[Path] = (), remember: bool = True
    ) -> Generator[float, None, None]:
        """Yields the share that is done. Closing it early, like any failure, leaves no file.

        `remember` notes the files in the scene, so that they are not foreign to the next bake.
        """
        jobs = self._jobs()
        written: dict[str, int] = {}
        with Outputs([*protected, *images.files_in_use(), *self._source_files()]) as outputs:
            for path in self.paths:  # So that a file in the way is reported before the work.
                outputs.stage(path)
            for number, (texture, tile) in enumerate(jobs):
                yield number / len(jobs)
                texture.files[tile] = data = self._encoded(texture, tile)
                rendering, later = texture.input.rendering, jobs[number + 1 : number + 2]
                if rendering and not any(each.input.rendering is rendering for each, _ in later):
                    rendering.release()
                if self.settings.folder:
                    texture.files[tile] = path = self.settings.folder / texture.file_name(tile)
                    outputs.write(path, data)
                    written[_path_key(path)] = zlib.crc32(data)
        if written and remember:
            _scene()["colorway_written"] = json.dumps(_ledger() | written)

    def _jobs(self) -> list[tuple[BakedTexture, int]]:
        """All colorways of a tile come in a row, so that Cycles bakes it once."""
        rows: dict[Any, list[tuple[BakedTexture, int]]] = {}
        for texture in self.textures:
            for tile in texture.input.tiles:
                rows.setdefault((texture.input.rendering, tile), []).append((texture, tile))
        return [job for row in rows.values() for job in row]

    def run(self, remember: bool = True) -> "Bake":
        for _ in self.steps(remember=remember):
            pass
        return self

    def _source_files(self) -> list[Path]:
        """Even an earlier bake is an input, once a live material reads it."""
        trees = {variant.target.material.node_tree for variant in self.variants}
        used = {getattr(node, "image", None) for tree in trees for node in within(tree.nodes)}
        on_disk = (image for image in used if image and not image.packed_file)
        return [images.file_path(image, tile) for image in on_disk for tile in images.tiles(image)]

    def _encoded(self, texture: BakedTexture, tile: int) -> bytes:
        kind = FORMATS[texture.format].kind
        pixels = texture.variant.pixels(texture.input, tile, self.settings.size, kind)
        return encode_image(pixels, texture.format)


def _scene() -> Any:
    return bpy.context.scene


def _ledger() -> dict[str, Any]:
    return dict(json.loads(_scene().get("colorway_written", "{}")))


def _path_key(path: Path) -> str:
    # A checksum, so that a shared .blend does not tell where its author keeps files.
    return f"{zlib.crc32(bytes(path.resolve())):x}"
