"""Colors that nature and workshops offer, for swatches that must not take just any."""

from functools import cache

from ..color.colors import from_hex
from ..color.named import NamedColor

LABELS = {
    "skin": "Skin Tones",
    "hair": "Hair",
    "wood": "Wood",
    "leather": "Leather",
    "metal": "Metals",
}
_COLORS = {
    "skin": """Porcelain f6d9c6, Fair f2c5a7, Rosy eab49c, Warm Beige e3b088, Golden d6a070,
        Olive c49a6c, Tan bd8558, Bronze a56f47, Brown 8d5a3a, Umber 74472e, Deep Brown 5c3826""",
    "hair": """Black 1d1a19, Soft Black 2e2623, Dark Brown 432d21, Chestnut 5f3a24, Brown 76523a,
        Auburn 7c3720, Copper a9532a, Ginger c4763a, Dark Blond a17e50, Blond d3b071,
        Flaxen e4d0a0, Iron Gray 6e6a67, Gray a3a09b, White e2dfd8""",
    "wood": """Birch dcc49c, Maple d6b27f, Pine cfa066, Oak b08a57, Teak 9a6a3a, Cherry 8f4f30,
        Driftwood 8f8271, Walnut 5f412b, Mahogany 5e2d1f, Wenge 3b2c24, Ebony 241d1a""",
    "leather": """Natural c9a277, Tan ad7a48, Cognac 995427, Saddle 7f4e2b, Chestnut 6b3823,
        Taupe 776555, Oxblood 591f1e, Chocolate 47301f, Espresso 33241c, Black 1f1d1c""",
    "metal": """Silver d5d6d8, Aluminum bfc3c7, Steel 9ba1a7, Pewter 83837f, Iron 5f6266,
        Gunmetal 43484e, Gold e2b653, Brass c4a457, Bronze 9c7442, Copper c3774f""",
}


@cache
def ready_list(kind: str) -> tuple[NamedColor, ...]:
    entries = (entry.strip().rpartition(" ") for entry in _COLORS[kind].split(","))
    return tuple(NamedColor(from_hex(code), name) for name, _, code in entries)
