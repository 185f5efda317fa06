"""What users choose from, in the panel and on the command line. It loads no library."""

GLTF_SUFFIXES = (".glb", ".gltf")
EXPORT_SUFFIXES = (*GLTF_SUFFIXES, ".fbx", ".obj")
MODEL_SUFFIXES = (".blend", *EXPORT_SUFFIXES)  # Those that can be opened.
IMAGE_FORMATS = ("png", "png16", "png_indexed", "jpeg", "webp", "tga", "exr")
ENGINES = {"godot": "Godot 4", "unity": "Unity Shader Graph", "glsl": "GLSL"}
# Where a game shader finds the number of the colorway to show.
PICKS = {"instance": "Instance", "vertex_color": "Vertex Color", "uv": "Second UV Map"}
DEFAULT_PATTERN = "{image}_{colorway}"


def listed(words: tuple[str, ...]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
