"""Corrects fake-bpy-module in the linters' own environment, where it misstates Blender.

Without this, arrays cannot be indexed, `get` gives only None, and pointers that Blender always
fills may be None. The source would need an assertion or an ignore on every other line.
"""

from __future__ import annotations

import re
from pathlib import Path

from .shell import locked, run

# By class, the pointers that are never None.
_ALWAYS_SET = {
    "bpy_struct": "id_data",
    "ID": "original",
    "Context": "scene view_layer window_manager preferences tool_settings collection "
    "selected_objects visible_objects",
    "DepsgraphObjectInstance": "object",
    "DepsgraphUpdate": "id",
    "Image": "colorspace_settings",
    "Menu": "layout",
    "NodeLink": "from_node from_socket to_node to_socket",
    "NodeSocket": "node links",
    "NodeTree": "interface",
    "Operator": "layout",
    "Panel": "layout",
    "Scene": "eevee view_settings",
    "SpaceView3D": "region_3d",
    "ToolSettings": "image_paint",
    "Window": "screen",
}

_ARRAY = """class bpy_prop_array[T](bpy_prop, collections.abc.Sequence[T]):
    def __get__(self, instance: object, owner: object) -> typing_extensions.Self: ...
    def __set__(self, instance: object, value: collections.abc.Iterable[T]) -> None: ...
    @typing.overload
    def __getitem__(self, key: int) -> T: ...
    @typing.overload
    def __getitem__(self, key: slice) -> tuple[T, ...]: ...
    def __setitem__(self, key: int | slice, value: T | collections.abc.Iterable[T]) -> None: ...
    def __len__(self) -> int: ...
    def foreach_get(self, seq: object) -> None: ...
    def foreach_set(self, seq: object) -> None: ...

"""
_MANAGER = "def __enter__(self) -> None: ...\n    def __exit__(self, *error: object) -> None: ...\n"
_ADDED = {
    "BLFImBufContext": _MANAGER,
    "BlenderRNA": "identifier: str",
    "Color": "def __len__(self) -> int: ...",
    "ContextTempOverride": _MANAGER,
    "OffScreenStackContext": _MANAGER,
    "NodeTreeInterfaceSocket": "default_value: typing.Any\n    min_value: float\n"
    "    max_value: float",
    "bpy_struct": "def __contains__(self, key: str) -> bool: ...",
    "Node": "id_data: NodeTree",
    # Its type follows the socket's `type`, which no annotation can say.
    "NodeSocket": "id_data: NodeTree\n    default_value: typing.Any",
}

_ANY_ARGUMENTS = "*args: typing.Any, **more: typing.Any"
_FLOATS = r"\1(collections.abc.Sequence[float]):"
# By class, patterns and what takes their place.
_REPLACED = {
    "bpy_prop_collection": {r"-> _GenericType2 \| None:": "-> _GenericType1 | None:"},
    # The color management configuration names the spaces.
    "ColorManagedInputColorspaceSettings": {r"(?m)^    name: .*": "    name: str"},
    # Cycles is an add-on, and declares its settings at run time.
    "Scene": {r"(def cycles\(self\) -> ).*:": r"\1typing.Any:"},
    "Color": {r"^(class Color):": _FLOATS},
    "Vector": {r"^(class Vector):": _FLOATS},
    "GPUFrameBuffer": {r"def bind\(self\) -> None": "def bind(self) -> OffScreenStackContext"},
    "GPUShader": {r"(def uniform_float\(\s+self, name: str, value: )(?=coll)": r"\1Matrix | "},
    # They hold the properties or the items of each subclass, which no annotation here can say.
    "Operator": {r"(def description\([^)]*properties: )OperatorProperties": r"\1typing.Any"},
    "UIList": {
        r"(def (?:draw_item|filter_items)\()[^)]*\)": rf"\1self, {_ANY_ARGUMENTS})",
        r"-> tuple\[bpy_prop_array\[int\], .*:": "-> tuple[list[int], list[int]]:",
    },
}


def correct(python: str) -> None:
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    with locked("stubs"):
        for name, corrected in _CORRECTIONS.items():
            stub = packages / name / "__init__.pyi"
            text = stub.read_text("utf-8")
            if (wanted := corrected(text)) != text:
                stub.write_text(wanted, "utf-8")


def _types(text: str) -> str:
    """Like `_handlers`, this changes nothing when it is run again."""
    text = text.replace("typing.Literal[bpy.stub_internal.rna_enums.IconItems]", "str")
    # Enums that Blender fills at run time are listed with one placeholder.
    text = re.sub(r'typing.Literal\["(DEFAULT|NONE)"\]', "str", text)
    # Each kind of node is given sockets of its own type, which cannot be iterated or numbered.
    text = re.sub(r"(?m)^    (in|out)puts: .*_Node(In|Out)puts.*\n", "", text)
    return "".join(map(_class, re.split(r"(?m)^(?=class )", text)))


def _class(text: str) -> str:
    found = re.match(r"class (\w+)", text)
    name = found[1] if found else ""
    if name == "bpy_prop_array":
        return _ARRAY
    if name in ("Operator", "Panel", "Menu", "UIList", "FileHandler", "Gizmo"):
        pattern = r"\b(context|event|layout|properties): (?:None \| )?(\w+)(?: \| None)*"
        text = re.sub(pattern, r"\1: \2", text)
    for wrong, right in _REPLACED.get(name, {}).items():
        text = re.sub(wrong, right, text)
    for member in _ALWAYS_SET.get(name, "").split():
        pattern = rf"(?m)^(    def {member}\(self\) -> |    {member}: )(.*?)(:?)$"
        text = re.sub(pattern, lambda m: m[1] + re.sub(r"None \| | \| None", "", m[2]) + m[3], text)
    return _ending_in(text, f"    {_ADDED[name]}\n\n") if name in _ADDED else text


def _handlers(text: str) -> str:
    """Each list takes a function of whatever arguments Blender passes to it."""
    names = re.findall(r"(?m)^(\w+_(?:pre|post|fail|init|cancel|complete)):", text)
    return (
        "from collections.abc import Callable\n"
        "def persistent[T](function: T) -> T: ...\n"
        + "".join(f"{name}: list[Callable[..., None]]\n" for name in names)
    )


def _gpu_types(text: str) -> str:
    """Data may be anything with Python's buffer protocol, such as a numpy array."""
    text = re.sub(r"\b(data|seq): Buffer\b", r"\1: collections.abc.Buffer | Buffer", text)
    return _ending_in(_types(text), "from mathutils import Matrix\n")


def _gpu_state(text: str) -> str:
    """What a getter returns can be set again."""
    return re.sub(
        r"(def (?:blend|depth_test)_set\(\s*mode: )typing.Literal\[[^]]*]", r"\1str", text
    )


def _utils(text: str) -> str:
    return _ending_in(text, 'def system_resource(type: str, *, path: str = "") -> str: ...\n')


def _ending_in(text: str, line: str) -> str:
    return text if line in text else text + line


_CORRECTIONS = {
    "bpy-stubs/types": _types,
    "bpy-stubs/app/handlers": _handlers,
    "bpy-stubs/utils": _utils,
    "blf-stubs/types": _types,
    "gpu-stubs/state": _gpu_state,
    "gpu-stubs/types": _gpu_types,
    "mathutils-stubs": _types,
}
