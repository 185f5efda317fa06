"""XML, for Krita palettes and SVG gradients."""

from codecs import BOM_UTF8
from functools import lru_cache
from typing import TYPE_CHECKING

from ...errors import ColorwayError
from ..reading import cause

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse(data: bytes) -> "Element":
    """The root, with the names of tags and attributes in lower case and without namespaces."""
    from xml.etree import ElementTree

    try:
        # Expat fetches no outside entities, and stops those that expand without bound.
        root = ElementTree.fromstring(data.removeprefix(BOM_UTF8).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ColorwayError(f"not valid XML: {cause(error)}") from error
    for element in root.iter():
        element.tag = _plain(element.tag)
        if element.keys():
            element.attrib = {_plain(key): value.strip() for key, value in element.items()}
    return root


@lru_cache(maxsize=256)  # So that a large drawing holds each name once.
def _plain(name: str) -> str:
    return name.rpartition("}")[2].lower()
