"""Writes a material as a UsdPreviewSurface.

Blender's own leaves out the factors of maps, cutoffs and occlusion, and takes images that have one
file name for the same.
"""

import math
from collections.abc import Callable, Iterator

from bpy.types import Image, Material, Node, ShaderNodeNormalMap
from pxr import Gf, Sdf, UsdShade

from ...errors import ColorwayError
from ...files.shrinking import TextureUse
from ..data import working_space
from ..material.dependence import ImageUse
from ..material.opacity import Opacity
from ..material.tracing import End, constant, resolve
from .image_nodes import use_of
from .signals import Signal, signal_at

_TYPES = Sdf.ValueTypeNames
_NUMBERS = {
    "roughness": "Roughness",
    "metallic": "Metallic",
    "clearcoat": "Coat Weight",
    "clearcoatRoughness": "Coat Roughness",
    "ior": "IOR",
}
_COLORS = ("diffuseColor", "emissiveColor")
_WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "CLIP": "black", "MIRROR": "mirror"}
_GLASS = 0.2  # The opacity that stands for full transmission, which the surface lacks.


class PreviewSurface:
    """The inputs are read at once, and can be written after the material is gone."""

    def __init__(self, material: Material, asset: Callable[[Image, TextureUse], str]) -> None:
        self.notes: list[str] = []
        self._cutoff, self._normal_strength = 0.0, 1.0
        self._values: dict[str, list[float]] = {}
        self._textures: dict[str, _UvTexture] = {}
        shader = _principled(material)
        if shader is None:
            self._values["diffuseColor"] = list(material.diffuse_color[:3])
        elif constant(End(shader.inputs["Sheen Weight"])) != (0,):
            self.notes.append("USD holds no sheen, so cloth may look darker")
        for name, signal in self._signals(shader) if shader else ():
            if not signal.is_exact:
                self.notes.append(
                    f"USD cannot hold the nodes that make {name} in '{material.name}'"
                )
            if name in _COLORS and not signal.texture:
                matrix = working_space.to_rec709()
                signal = signal if matrix is None else Signal(matrix @ signal.bias)
            if not signal.texture:
                self._values[name] = signal.bias.tolist()
                continue
            try:
                file = asset(signal.texture.image, self._use(name, signal.texture))
                self._textures[name] = _UvTexture(name, signal, signal.texture, file)
            except ColorwayError as error:
                self.notes.append(f"Left out: {error}")

    @property
    def uv_maps(self) -> list[str]:
        return [texture.uv_map for texture in self._textures.values()]

    def _signals(self, shader: Node) -> Iterator[tuple[str, Signal]]:
        def at(name: str) -> Signal:
            return signal_at(End(shader.inputs[name]))

        yield "diffuseColor", at("Base Color")
        yield from ((name, at(socket)) for name, socket in _NUMBERS.items())
        strength = constant(End(shader.inputs["Emission Strength"])) or (1.0,)
        if strength[0]:
            yield "emissiveColor", at("Emission Color").changed(strength[0])
        opacity = Opacity(End(shader.inputs["Alpha"]))
        self._cutoff = opacity.cutoff
        clear = constant(End(shader.inputs["Transmission Weight"])) or (0.0,)
        yield "opacity", signal_at(opacity.uncut).changed(1 - clear[0] * (1 - _GLASS))
        output, groups = resolve(End(shader.inputs["Normal"]))
        if isinstance(output.node, ShaderNodeNormalMap) and output.node.space == "TANGENT":
            (self._normal_strength,) = constant(End(output.node.inputs[0], groups)) or (1.0,)
            normal = signal_at(End(output.node.inputs["Color"], groups))
            if normal.texture and self._normal_strength > 0:
                yield "normal", normal.changed(2, -1)
        # Where Blender's glTF add-on keeps it.
        for node in (node for node in shader.id_data.nodes if node.type == "GROUP"):
            if (socket := node.inputs.get("Occlusion")) and socket.is_linked:
                yield "occlusion", signal_at(End(socket))

    def _use(self, name: str, texture: ImageUse) -> TextureUse:
        use = use_of(texture.node, texture.image)
        return use._replace(
            cutoff=self._cutoff if use.has_alpha else 0.0,
            normal_strength=self._normal_strength if name == "normal" else 0.0,
        )

    def write(self, material: UsdShade.Material, primvar: Callable[[str], str]) -> None:
        """`primvar` gives the name that a UV map has on the meshes."""
        surface = _shader(material, "Surface", "UsdPreviewSurface")
        material.CreateSurfaceOutput().ConnectToSource(
            surface.CreateOutput("surface", _TYPES.Token)
        )
        for name, value in self._values.items():
            surface.CreateInput(name, _type_of(name)).Set(
                Gf.Vec3f(*value) if name in _COLORS else value[0]
            )
        for name, texture in self._textures.items():
            output = texture.write(material, primvar(texture.uv_map))
            surface.CreateInput(name, _type_of(name)).ConnectToSource(output)
        if self._cutoff:
            surface.CreateInput("opacityThreshold", _TYPES.Float).Set(self._cutoff)


class _UvTexture:
    def __init__(self, name: str, signal: Signal, use: ImageUse, file: str) -> None:
        self.name, self.file, self.wrap = name, file, _WRAPS[use.node.extension]
        self.scale, self.bias = signal.scale.tolist(), signal.bias.tolist()
        is_number = _type_of(name) == _TYPES.Float
        # A gray image has the same in every channel, and of a color green counts most.
        self.channel = "g" if is_number and signal.channel == "rgb" else signal.channel
        self.channel = self.channel if is_number else "rgb"
        self.is_raw = name == "normal" or use.image.colorspace_settings.is_data
        mapping = use.mapping
        self.uv_map = mapping.uv_map if mapping else ""
        self.rows = mapping.rows if mapping else ((1, 0, 0), (0, 1, 0))
        # The color's alpha is read from the same shader, as readers expect.
        self.is_color_alpha = name == "opacity" and self.channel == "a"

    def write(self, material: UsdShade.Material, primvar: str) -> UsdShade.Output:
        color = UsdShade.Shader(material.GetPrim().GetChild("diffuseColor"))
        is_shared = self.is_color_alpha and color and color.GetInput("file").Get().path == self.file
        shader = color if is_shared else self._new_shader(material, primvar)
        for key, values, usual in (("scale", self.scale, 1.0), ("bias", self.bias, 0.0)):
            if values != [usual] * 3:
                input = shader.CreateInput(key, _TYPES.Float4)
                four = list(input.Get() or [usual] * 4)
                four = [*four[:3], values[0]] if self.channel == "a" else [*values, four[3]]
                input.Set(Gf.Vec4f(*four))
        kind = _TYPES.Float3 if self.channel == "rgb" else _TYPES.Float
        return shader.CreateOutput(self.channel, kind)

    def _new_shader(self, material: UsdShade.Material, primvar: str) -> UsdShade.Shader:
        shader = _shader(material, self.name, "UsdUVTexture")
        shader.CreateInput("file", _TYPES.Asset).Set(self.file)
        shader.CreateInput("sourceColorSpace", _TYPES.Token).Set("raw" if self.is_raw else "sRGB")
        for key in ("wrapS", "wrapT"):
            shader.CreateInput(key, _TYPES.Token).Set(self.wrap)
        shader.CreateInput("st", _TYPES.Float2).ConnectToSource(self._uv(material, primvar))
        return shader

    def _uv(self, material: UsdShade.Material, primvar: str) -> UsdShade.Output:
        reader = _shader(material, f"uv_{primvar}", "UsdPrimvarReader_float2")
        reader.CreateInput("varname", _TYPES.String).Set(primvar)
        uv = reader.CreateOutput("result", _TYPES.Float2)
        if self.rows == ((1, 0, 0), (0, 1, 0)):
            return uv
        (a, b, x), (c, d, y) = self.rows
        across = math.hypot(a, c)
        shader = _shader(material, f"{self.name}_place", "UsdTransform2d")
        shader.CreateInput("in", _TYPES.Float2).ConnectToSource(uv)
        shader.CreateInput("scale", _TYPES.Float2).Set((across, (a * d - b * c) / (across or 1)))
        shader.CreateInput("rotation", _TYPES.Float).Set(math.degrees(math.atan2(c, a)))
        shader.CreateInput("translation", _TYPES.Float2).Set((x, y))
        return shader.CreateOutput("result", _TYPES.Float2)


def _principled(material: Material) -> Node | None:
    output = material.node_tree.get_output_node("ALL") if material.node_tree else None
    found = resolve(End(output.inputs["Surface"])) if output else None
    is_own = found and not found.groups and found.socket.node.type == "BSDF_PRINCIPLED"
    return found.socket.node if found and is_own else None


def _type_of(name: str) -> Sdf.ValueTypeName:
    return (
        _TYPES.Color3f if name in _COLORS else _TYPES.Normal3f if name == "normal" else _TYPES.Float
    )


def _shader(material: UsdShade.Material, name: str, id: str) -> UsdShade.Shader:
    prim = material.GetPrim()
    shader = UsdShade.Shader.Define(prim.GetStage(), prim.GetPath().AppendChild(name))
    shader.CreateIdAttr(id)
    return shader
