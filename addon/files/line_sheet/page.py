"""The line sheet as one HTML file, with its pictures, its table and any model inside."""

import json
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

from .content import Card, Chip
from .table import table_csv

VIEWER_VERSION = "4.0.0"
VIEWER_URL = (
    f"https://ajax.googleapis.com/ajax/libs/model-viewer/{VIEWER_VERSION}/model-viewer.min.js"
)
# The browser runs the library only if it has this hash.
_VIEWER_HASH = "sha384-sr9b4Ux0WhAUGclJ0ym0FSY2zSOMmNSn0bP/SA0e6bNCrpn/5W3QL8mm+LdlQMKw"
_FOLDER = Path(__file__).parent
_FEW_CHIPS = 10  # More are set smaller, so that a card still fits on a page.
_BUTTON_COLORS = 3


def page_html(title: str, cards: Sequence[Card], model: bytes | None = None) -> bytes:
    """`model` is a .glb that has the colorways as variants."""
    count = f"{len(cards)} colorway{'s' * (len(cards) != 1)}"
    table = _data_url("text/csv", table_csv(cards))
    text = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>
{(_FOLDER / "page.css").read_text("utf-8")}</style>
</head>
<body>
<header>
<h1 dir="auto">{escape(title)}</h1>
<p>{count} <a download="{escape(title)}.csv" href="{table}">Table as CSV</a></p>
</header>
{_viewer(title, cards, model) if model else ""}
<main class="{_layout(cards)}">
{"".join(_card(number, card) for number, card in enumerate(cards, 1))}</main>
</body>
</html>
"""
    return text.encode("utf-8", "replace")


def _layout(cards: Sequence[Card]) -> str:
    """In print, a row has one long card, a pair, or three."""
    if any(len(card.chips) > _FEW_CHIPS for card in cards):
        return "long"
    return "pairs" if len(cards) in (1, 2, 4) else ""


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _card(number: int, card: Card) -> str:
    pictures = "".join(
        f'<img alt="{escape(f"{card.name}, {view}")}" src="{_data_url("image/webp", data)}">'
        for view, data in card.pictures.items()
    )
    return f"""<article>
<div class="pictures">{pictures}</div>
<h2><bdi>{escape(card.name)}</bdi> <small>{number:02}</small></h2>
<ul>
{"".join(map(_chip, card.chips))}</ul>
</article>
"""


def _chip(chip: Chip) -> str:
    kind = ' class="part"' if chip.is_under_paint else ""
    return (
        f'<li{kind}>{_dot(chip)}<b dir="auto">{escape(chip.part)}</b> '
        f"<span><bdi>{escape(chip.color_name)}</bdi></span> "
        f"<code>{chip.hex}</code> <em>{escape(chip.finish)}</em></li>\n"
    )


def _dot(chip: Chip) -> str:
    return f'<i style="background:{chip.hex}"></i>'


def _button(card: Card) -> str:
    variant = escape(json.dumps(card.name))  # HTML alone would change some characters of a name.
    paints = [chip for chip in card.chips if not chip.is_under_paint]
    dots = "".join(map(_dot, paints[:_BUTTON_COLORS]))
    return f'<button data-variant="{variant}">{dots}<bdi>{escape(card.name)}</bdi></button>\n'


def _viewer(title: str, cards: Sequence[Card], model: bytes) -> str:
    return f"""<section id="viewer">
<div class="stage">
<img alt="">
<model-viewer alt="{escape(title)}" camera-controls touch-action="pan-y" loading="eager"
 camera-orbit="32deg 74deg auto" tone-mapping="neutral" shadow-intensity="0.6"
 interaction-prompt="none" src="{_data_url("model/gltf-binary", model)}">
<div slot="progress-bar"></div>
</model-viewer>
<p>Drag to turn</p>
</div>
<nav aria-label="Colorways">
{"".join(map(_button, cards))}</nav>
</section>
<script type="module">
{(_FOLDER / "viewer.js").read_text("utf-8")}</script>
<script type="module" async src="{VIEWER_URL}" integrity="{_VIEWER_HASH}" crossorigin="anonymous">
</script>"""
