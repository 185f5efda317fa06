"""What users choose from, in the panel and on the command line. It loads no library."""

GLTF_SUFFIXES = (".glb", ".gltf")
EXPORT_SUFFIXES = (*GLTF_SUFFIXES, ".fbx", ".obj")
MODEL_SUFFIXES = (".blend", *EXPORT_SUFFIXES)  # Those that can be opened.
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


def listed(words: tuple[str, ...]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
