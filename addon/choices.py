"""What users choose from, in the panel and on the command line. It loads no library."""

from typing import NamedTuple

GLTF_SUFFIXES = (".glb", ".gltf")
USD_SUFFIXES = (".usdz", ".usdc")
EXPORT_SUFFIXES = (*GLTF_SUFFIXES, ".fbx", ".obj", *USD_SUFFIXES)
MODEL_SUFFIXES = (".blend", *GLTF_SUFFIXES, ".fbx", ".obj")  # Those that can be opened.
SHEET_SUFFIXES = (".html", ".csv")  # A line sheet, and its table alone.
IMAGE_FORMATS = ("png", "png16", "png_indexed", "jpeg", "webp", "tga", "exr")
ENGINES = {"godot": "Godot 4", "unity": "Unity Shader Graph", "glsl": "GLSL"}
# Where a game shader finds the number of the colorway to show.
PICKS = {"instance": "Instance", "vertex_color": "Vertex Color", "uv": "Second UV Map"}
# What Generate takes its colors from, besides a palette or a photo.
GENERATE_SOURCES = {
    "random": "Any harmony, by chance",
    "hues": "Main colors all around the color wheel",
    "analogous": "Hues that lie side by side",
    "complementary": "A hue and its opposite",
    "triad": "Three evenly spaced hues",
    "tonal": "One hue, from dark to light",
    "neutral": "Grays and beiges, with one accent",
}
DEFAULT_PATTERN = "{image}_{colorway}"
SMALL_SIZE, SMALL_QUALITY = 2048, 70  # For the textures of a file that people download.


class Destination(NamedTuple):
    """Where an exported model goes, and what that place can read."""

    label: str
    description: str
    suffixes: tuple[str, ...]  # The model formats that it reads, the best first.
    with_variants: tuple[str, ...]  # Those in which it can switch between colorways.
    formats: tuple[str, ...]  # The texture formats that it reads, the best first.
    is_small: bool = False  # People download it, so its textures are lossy and limited in size.


DESTINATIONS = {
    "web": Destination(
        "Web",
        "A small file for shops and viewers",
        EXPORT_SUFFIXES,
        (*GLTF_SUFFIXES, *USD_SUFFIXES),
        ("jpeg", "webp", "png"),
        is_small=True,
    ),
    "ar": Destination(
        "AR",
        "A small .usdz for Apple devices, or a .glb of each colorway for Android",
        (".usdz", ".glb"),
        (".usdz",),
        ("jpeg", "png"),
        is_small=True,
    ),
    "godot": Destination(
        "Godot",
        "A file for each colorway, since Godot reads no glTF variants",
        (*GLTF_SUFFIXES, ".fbx"),
        (),
        ("png", "jpeg", "webp"),
    ),
    "unity": Destination(
        "Unity",
        "A file for each colorway. Unity reads .fbx by itself, and glTF with glTFast",
        (".fbx", *GLTF_SUFFIXES),
        (),
        ("png", "jpeg"),
    ),
    "other": Destination(
        "Other",
        "Any format, with lossless textures",
        EXPORT_SUFFIXES,
        (*GLTF_SUFFIXES, *USD_SUFFIXES),
        IMAGE_FORMATS,
    ),
}


def listed(words: tuple[str, ...]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
