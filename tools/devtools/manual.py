"""The manual as web pages for the zip, so that Help opens it with no internet and no address."""

from __future__ import annotations

import html
import re
from pathlib import Path

from .project import make_importable
from .shell import ROOT

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif }}
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem }}
img {{ max-width: 100% }}
table {{ border-collapse: collapse; margin: 1rem 0 }}
th, td {{ border: 1px solid #8885; padding: .3rem .6rem; text-align: left }}
pre, kbd {{ background: #8882; border-radius: 4px; padding: .1rem .3rem }}
pre {{ padding: .8rem; overflow-x: auto }}
</style>
<nav><a href="{home}">Colorway manual</a></nav>
{body}</html>
"""


def manual_files() -> dict[str, bytes]:
    """By their names in the zip."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    files = {path.with_suffix(".html"): _page(path).encode() for path in pages}
    files |= {path: path.read_bytes() for path in ROOT.glob("docs/pictures/[!.]*")}
    return {f"manual/{path.relative_to(ROOT).as_posix()}": data for path, data in files.items()}


def _page(path: Path) -> str:
    make_importable("markdown-it-py==3.0.0", "mdurl==0.1.2")
    from markdown_it import MarkdownIt

    text = path.read_text("utf-8")
    body = MarkdownIt("commonmark").enable("table").render(text)
    body = re.sub(r'(href="[^":]*)\.md\b', r"\1.html", body)
    body = re.sub(
        r"<(h\d)>(.*?)</\1>", lambda k: f'<{k[1]} id="{_anchor(k[2])}">{k[2]}</{k[1]}>', body
    )
    title = html.escape(text.partition("\n")[0].lstrip("# "))
    home = "README.html" if path.parent == ROOT else "../README.html"
    return _PAGE.format(title=title, home=home, body=body)


def _anchor(heading: str) -> str:
    """As GitHub makes it, so that one link serves both."""
    return re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading.lower()).replace(" ", "-")
