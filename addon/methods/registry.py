"""Every method, in the order that menus show them."""

from importlib import import_module

from ..stack.method import Method

_IDS = (
    "regions",
    "tint",
    "lerp",
    "gradient",
    "adjust",
    "blend",
    "replace",
    "color_mask",
    "channel_tint",
    "mask_tint",
    "hue_zones",
    "gradient_atlas",
    "palette_swap",
    "indexed",
    "palettize",
    "posterize",
)

METHODS: dict[str, Method] = {id: import_module(f".{id}", __package__).METHOD for id in _IDS}
