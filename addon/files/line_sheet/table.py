"""The line sheet's table as CSV, which a spreadsheet reads as the text that it is."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence

from .content import Card

_COLUMNS = ("Colorway", "Part", "Color Name", "Hex", "Finish")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MONTH_END = r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_IN_NUMBERS = rf"([et]|[ap]m?|{_MONTH}{_MONTH_END})"  # As in 1E5, 2 PM and 5 May.
# Formulas, truth values and errors, and whatever could be a number, an amount, a date or a time.
_NOT_TEXT = re.compile(
    rf"[-=+@'].*|true|false|#n/a|#.*[!?]|(?=.*\d)([\W\d]|{_IN_NUMBERS}(?![a-z]))+",
    re.IGNORECASE | re.DOTALL,
)


def table_csv(cards: Sequence[Card]) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(_COLUMNS)
    for card in cards:
        for chip in card.chips:
            name, part, color_name = map(_as_text, (card.name, chip.part, chip.color_name))
            writer.writerow((name, part, color_name, chip.hex, chip.finish))
    # Without the byte order mark, Excel would read the system's code page.
    return stream.getvalue().encode("utf-8-sig", "replace")


def _as_text(name: str) -> str:
    """An apostrophe in front is a spreadsheet's own mark for text."""
    name = " ".join(name.replace("\0", "").split())
    # Where the semicolon separates columns, a cell starts after each one.
    name = re.sub(r';(?=[\s"]*[-=+@])', ";'", name)
    return f"'{name}" if _NOT_TEXT.fullmatch(unicodedata.normalize("NFKC", name)) else name
