"""A program's tables, packed for shaders that have few samplers to spare."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import ColorwayError

_LOOKUP_SIDE = 4096


@dataclass(frozen=True, eq=False)
class Lookup:
    """All tables in one texture: row after row, running on like lines of text."""

    texels: NDArray[np.float32]
    places: dict[str, tuple[int, int]]  # Each table's first texel, and its number of columns.

    @classmethod
    def of(cls, tables: Mapping[str, NDArray[np.float32]], width: int | None = None) -> "Lookup":
        if (count := sum(table.size // 4 for table in tables.values())) > _LOOKUP_SIDE**2:
            raise ColorwayError(
                f"The colorways' ramps and palettes need {count:,} texels, and a lookup texture "
                f"holds {_LOOKUP_SIDE**2:,}; export fewer colorways or lower the resolution"
            )
        starts: dict[bytes, int] = {}  # Equal tables are common, and are stored once.
        places, count = {}, 0
        for name, table in tables.items():
            start = starts.setdefault(table.tobytes(), count)
            count += table.size // 4 if start == count else 0
            places[name] = start, table.shape[1]
        # A power of two, so that the shader needs no division.
        wanted = max(min(count, 256), -(-count // _LOOKUP_SIDE), 1)
        width = width or 1 << (wanted - 1).bit_length()
        height = max(-(-count // width), 1)
        data = b"".join(starts).ljust(height * width * 16, b"\0")
        return cls(np.frombuffer(data, np.float32).reshape(height, width, 4), places)
