"""Time and memory for animations of growing length, which should both grow in step with it."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np
from colorway.addon.cli import main
from colorway.addon.color.colors import to_hex
from colorway.addon.files.animation import Animation
from colorway.addon.paints.finding import main_colors

from .art import texture
from .measure import head, ms, row, time_and_memory

_LARGEST_SIDE = 256


def _command(*arguments: object) -> None:
    with redirect_stdout(StringIO()):
        assert main(list(map(str, arguments))) == 0


def _figures(work: Callable[[], None]) -> str:
    seconds, memory = time_and_memory(work)
    return f"{ms(seconds)}, {memory}"


def long_animations(options: Namespace, folder: Path) -> None:
    """A window pans over a texture, so that every pixel changes in every frame."""
    side = min(max(options.sizes), _LARGEST_SIDE)
    counts = (2, 4) if options.tiny else (50, 500)
    head(f"One paint swapped, {side}² frames", *(f"{count} frames" for count in counts))
    for kind, format in (("flat", "gif"), ("photo", "png"), ("photo", "webp")):
        art, cells = texture(kind, 4 * side, options.photo), []
        swap = f"{to_hex(main_colors([art], 4)[0])}=#20a040"
        for count in counts:
            starts = np.arange(count) % (3 * side)
            frames = np.stack([art[k : k + side, k : k + side] for k in starts])
            path = folder / f"in.{format}"
            path.write_bytes(Animation(frames, (40.0,) * count).encode(format))
            work = partial(_command, "apply", path, "--swap", swap, "-o", folder / "out")
            cells.append(_figures(work))
        row(f"{format}, {kind}", *cells)
