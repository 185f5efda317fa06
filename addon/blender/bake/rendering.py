"""The pixels of an input that Cycles makes: in texture space, or on a mesh's UV map."""

import math
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Image, Material, Object, ShaderNodeTexImage

from ...color.islands import uv_areas
from ...color.pixels import Pixels, opaque_value
from ...color.resample import resized
from ...stack.laid_images import LaidImages
from ...stack.program import Program, compile_stack, prefix
from ...stack.recolor import Source
from ..data import images, owned
from ..data.images import as_image
from ..data.temporary import Temporary
from ..data.uv_faces import faces_of
from ..live.layer_groups import NO_IMAGE_SIZE
from ..material.dependence import Dependence, ImageUse, image_at
from ..material.placement import placement_of
from ..material.sources import Flat, trace
from ..material.stack import Stack
from ..material.tracing import resolve
from .cycles import CyclesBaker, SocketRef
from .tiles import Tiles
from .uv_layout import NEW_MAP, UvLayout, UvLayouts, faces_with, usable_map

_SIDE = 1024
_LEAST_SIDE = 256  # For the small parts of a model.
_DENSE_FACES = 20_000  # A mesh with more gets twice the side.
_MOST_SIDE = 4096  # Unless a source or the user asks for more.


@dataclass(frozen=True)
class SocketRefs:
    color: SocketRef
    alpha: SocketRef | float | ShaderNodeTexImage  # The last for that image's own alpha.
    varying: dict[str, SocketRef]  # By the name of the uniform.
    places: dict[int, SocketRef]  # The Vector of each layer that has a mask, dithering or grain.


class Rendering:
    """Keeps the last tile that it baked, which is all that one colorway after another needs."""

    def __init__(
        self, material: Material, obj: Object, refs: SocketRefs, found: Dependence
    ) -> None:
        self.material, self.obj, self.refs = material, obj, refs
        self.used = [use.image for use in found.images]
        # Layers among the nodes, which make the input itself differ by colorway.
        self.layers = [k.node.name for k in found.layers if k.node.id_data == material.node_tree]
        self.layout: UvLayout | None = None  # New UVs that the pixels lie on, once they are made.
        self._kept: dict[tuple[int, int | None, str], Source] = {}

    def stand_ins(self) -> Tiles:
        """A texel for each tile, to plan with."""
        texel = np.ones((1, 1, 4), np.float32)
        source = Source(texel, varying=dict.fromkeys(self.refs.varying, texel))
        return Tiles.of(dict.fromkeys(self._tiles(), source))

    def source(self, tile: int, size: int | None, program: Program, colorway: str = "") -> Source:
        key = tile, size, colorway if self.layers else ""
        if key not in self._kept:
            self.release()
            with Temporary() as temporary:
                temporary.callback(owned.sweep)
                baker = CyclesBaker(temporary, self.material, self.obj, colorway, self.layers)
                self._kept[key] = self._render(baker, tile, size)
        return self._kept[key]

    def release(self) -> None:
        self._kept.clear()

    def size(self, tile: int) -> tuple[int, int]:
        """Of the pixels, unless another is asked for."""
        raise NotImplementedError

    def _tiles(self) -> list[int]:
        return [images.FIRST_TILE]

    def _render(self, baker: CyclesBaker, tile: int, size: int | None) -> Source:
        raise NotImplementedError

    def _baked(self, baker: CyclesBaker, size: tuple[int, int]) -> Source:
        color = trace(self.refs.color.find(self.material))
        if isinstance(color, Flat):
            pixels = np.tile(np.array(color.color, np.float32), (size[1], size[0], 1))
        else:
            pixels = baker.bake(self.refs.color)
        alpha = self.refs.alpha
        if isinstance(alpha, SocketRef | float):
            pixels[..., 3] = (
                baker.bake(alpha)[..., 0].clip(0, 1) if isinstance(alpha, SocketRef) else alpha
            )
        return Source(pixels, varying={k: baker.bake(ref) for k, ref in self.refs.varying.items()})


class OnSquare(Rendering):
    """For colors that depend only on texels. The result has its source's size, tiles and UVs."""

    def constants(self) -> tuple[tuple[float, ...], dict[str, tuple[float, ...]]]:
        """The color and the parameters, where no image has a part in them."""
        source = self.source(images.FIRST_TILE, None, compile_stack([]))
        sockets = {name: ref.find(self.material).socket for name, ref in self.refs.varying.items()}
        fixed = {
            name: tuple(source.varying[name][0, 0, : 3 if socket.type == "RGBA" else 1].tolist())
            for name, socket in sockets.items()
        }
        return tuple(source.pixels[0, 0].tolist()), fixed

    def _tiles(self) -> list[int]:
        tiled = (image for image in self.used if image.source == "TILED")
        return sorted({k for image in tiled for k in images.tiles(image)}) or super()._tiles()

    def size(self, tile: int) -> tuple[int, int]:
        sizes = [(1, 1), *(_tile_size(image, tile) for image in self.used)]
        return max(width for width, _ in sizes), max(height for _, height in sizes)

    def _render(self, baker: CyclesBaker, tile: int, size: int | None) -> Source:
        sizes = {image: _tile_size(image, tile) for image in self.used}
        width, height = self.size(tile)
        fitting = {image for image, each in sizes.items() if each == (width, height)}
        baker.on_square(tile, set(sizes) - fitting, (width, height))
        node, plain = self.refs.alpha, self._plain_image()
        own = node.image if isinstance(node, ShaderNodeTexImage) else None
        if plain and plain in fitting and own == plain and not self.refs.varying:
            return Source(_tile_pixels(plain, tile))
        source = self._baked(baker, (width, height))
        if own and sizes[own] != (0, 0):
            alpha = _tile_pixels(own, tile)
            if own not in fitting:
                alpha = resized(alpha, width, height)
            source.pixels[..., 3] = alpha[..., 3] / opaque_value(alpha)
        return source

    def _plain_image(self) -> Image | None:
        """The image, if it only passes through groups, and is read as its texels say."""
        end = resolve(self.refs.color.find(self.material), "RGBA")
        use = image_at(end) if end.socket.name == "Color" else None
        return use.image if use and (use.image.is_float or images.is_srgb(use.image)) else None


def _tile_size(image: Image, tile: int) -> tuple[int, int]:
    holder = image.tiles.get(tile) if image.source == "TILED" else image
    return (holder.size[0], holder.size[1]) if holder else (0, 0)


def _tile_pixels(image: Image, tile: int) -> Pixels:
    return images.read_pixels(image, tile if image.source == "TILED" else images.FIRST_TILE)


class OnMesh(Rendering):
    """For colors that depend on the mesh."""

    def __init__(
        self,
        material: Material,
        obj: Object,
        refs: SocketRefs,
        found: Dependence,
        share: float,
        layouts: UvLayouts,
    ) -> None:
        """`share` is the object's surface, as a share of the largest that is baked with it."""
        super().__init__(material, obj, refs, found)
        self.share, self.layouts, self.on_position = share, layouts, found.on_position
        self.shown = max((_times_shown(obj, material, use) for use in found.images), default=1.0)
        own = usable_map(obj, material, [each.uv_map for each in found.placements if each])
        self.uv_map, self.needs_layout = own or NEW_MAP, own is None
        self._places: dict[int, Pixels] = {}
        self._masks = LaidImages()

    def release(self) -> None:
        super().release()
        self._places, self._masks = {}, LaidImages()

    def size(self, tile: int) -> tuple[int, int]:
        return self._size(None)

    def _size(self, wanted: int | None) -> tuple[int, int]:
        layers = Stack(self.material).read()
        masks = [as_image(k) for n in self.refs.places for k in layers[n].pictures.values()]
        sizes = [(image.size[0], image.size[1]) for image in (*self.used, *masks)]
        width, height = max(sizes, key=math.prod, default=(1, 1))
        is_dense = faces_with(self.obj, self.material).sum() > _DENSE_FACES
        least = _SIDE * 2 if is_dense else max(_whole_side(self.share * _SIDE**2), _LEAST_SIDE)
        if self.uv_map == NEW_MAP:
            # Room for the texels that the faces show now. Islands fill about half of a layout.
            longest = max(width, height)
            side = min(_whole_side(self.shown * width * height * 2), longest * 2)
            width = height = max(least, min(side, max(longest, _MOST_SIDE)))
        # Whole multiples keep an image's texels lined up with the bake's.
        scale: float = -(-least // max(width, height))
        if wanted:  # A small bake is reduced from a larger one, so that no face is missed.
            scale = wanted * -(-_LEAST_SIDE * 2 // wanted) / max(width, height)
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def _render(self, baker: CyclesBaker, tile: int, size: int | None) -> Source:
        shape = self._size(size)
        if self.needs_layout:
            self.layout = self.layouts.of(self.obj, self.material, size or max(shape))
        baker.on_mesh(self.uv_map, self.layout, shape)
        source = self._baked(baker, shape)
        self._places = self._baked_places(baker)
        if not self._places:
            return source
        # Dithering and grain stay where, and as fine as, the live layers have them.
        image = Stack(self.material).image
        live = np.array([*(image.size if image else NO_IMAGE_SIZE), 1, 1], np.float32)
        more = {
            "uv": next(iter(self._places.values())),
            "size": np.broadcast_to(live, source.pixels.shape),
        }
        return replace(source, varying={**source.varying, **more})

    def _baked_places(self, baker: CyclesBaker) -> dict[int, Pixels]:
        refs = self.refs.places
        keys = {k: placement_of(ref.find(self.material).socket) or ref for k, ref in refs.items()}
        baked = {key: baker.bake(refs[k]) for key, k in {key: k for k, key in keys.items()}.items()}
        return {k: baked[key] for k, key in keys.items()}

    def source(self, tile: int, size: int | None, program: Program, colorway: str = "") -> Source:
        """With the program's masks, as they lie on the mesh."""
        source = super().source(tile, size, program, colorway)
        masks = self._masks.of(program, {prefix(k): uv for k, uv in self._places.items()})
        return replace(source, varying={**source.varying, **masks})


def _whole_side(texels: float) -> int:
    """Of the smallest square with a power of two for its side that has as many."""
    return 1 << math.ceil(math.log2(max(texels, 1)) / 2 - 1e-3)


def _times_shown(obj: Object, material: Material, use: ImageUse) -> float:
    """How many times over the faces show the image; far less than once for a palette."""
    mapping = use.mapping
    faces = faces_of([obj], material, mapping) if mapping else None
    return float(uv_areas(faces.uv).sum()) if faces else 1.0
