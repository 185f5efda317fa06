"""The stated limits. Input past one is refused before any real work starts."""

IMAGE_SIDE = 32768
IMAGE_TEXELS = 16384 * 16384
ANIMATION_FRAMES = 10000  # Together, they have no more pixels than an image.
PALETTE_COLORS = 256
PALETTE_FILE_COLORS = 65536
RAMP_STOPS = 1024
WIDGET_STOPS = 32
ATLAS_RAMPS = 1024
SWATCHES = 32
SWAPS = 64
LAYERS = 16  # In one material.
RECIPE_LAYERS = 256
EEVEE_IMAGES = 30  # In one material.
EEVEE_BLENDED_IMAGES = 22
EEVEE_UNIFORM_BYTES = 64 * 1024
COLORWAYS = 256
SMALL_FILE_BYTES = 16 * 1024 * 1024  # Recipes, palettes and gradients.
