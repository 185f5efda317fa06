"""Reading a line sheet back."""

import csv
import io
from base64 import b64decode
from html.parser import HTMLParser

import numpy as np
from PIL import Image


def table_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert header == ["Colorway", "Part", "Color Name", "Hex", "Finish"]
    return rows


def picture(source):
    """RGBA as whole numbers, from a path or a data URL."""
    if str(source).startswith("data:"):
        source = io.BytesIO(b64decode(source.partition(",")[2]))
    with Image.open(source) as image:
        return np.array(image.convert("RGBA")).astype(int)


def middle(pixels):
    row, column = pixels.shape[0] // 2, pixels.shape[1] // 2
    return pixels[row - 2 : row + 2, column - 2 : column + 2, :3].mean(axis=(0, 1))


def off_by(color, code):
    return np.abs(np.asarray(color)[:3] - list(bytes.fromhex(code[1:]))).max()


class Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.lasttag not in ("style", "script"):
            self.texts.append(text)

    def all(self, wanted, attribute):
        return [each[attribute] for tag, each in self.tags if tag == wanted and attribute in each]
