"""A swatch: the control for one paint or one part of a Paint Regions layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..color.colors import BLACK, Color
from ..paints.likeness import SOFTNESS
from ..paints.repainting import CONTRAST
from ..parts.clicks import Clicks

MOST_CONTRAST = 4.0
SAME_COLOR = 1e-4  # Linear colors this near are one color that a socket or a file has rounded.

Pair = tuple[Color, Color]


@dataclass(frozen=True)
class Swatch:
    """A paint, or with `clicks` a part. It unpacks as a pair: `old, new = swatch`."""

    # The layer keeps these once.
    id: int
    old: Color | None = None  # None only until the clicks have been looked up.
    name: str = ""
    clicks: Clicks | None = None
    paint: int | None = None  # The id of the paint that a part is listed under.
    softness: float = SOFTNESS  # From 0 to 1: how wide a range of shades it takes.
    locked: bool = False  # Generated colorways leave it as it is.
    # Each colorway keeps these.
    new: Color | None = None  # None leaves a paint as it is, and lets a part follow its paint.
    contrast: float = CONTRAST  # How much of the shading is kept.
    new_name: str = ""

    def __post_init__(self) -> None:
        # Lists would keep it from being hashed.
        for name in ("old", "new"):
            if (color := getattr(self, name)) is not None:
                object.__setattr__(self, name, (*map(float, color), 1.0)[:4])
        if self.clicks:
            at, not_at = (tuple(tuple(map(float, p)) for p in each) for each in self.clicks[:2])
            object.__setattr__(self, "clicks", self.clicks._replace(at=at, not_at=not_at))

    def __iter__(self) -> Iterator[Color]:
        return iter((self.pick, self.color))

    def __getitem__(self, index: int) -> Color:
        return (self.pick, self.color)[index]

    def __len__(self) -> int:
        return 2

    @property
    def is_part(self) -> bool:
        return self.clicks is not None

    @property
    def pick(self) -> Color:
        """`old`, where it is known to be there."""
        return self.old or BLACK

    @property
    def color(self) -> Color:
        """What its color socket holds."""
        return self.new or self.pick

    @property
    def is_changed(self) -> bool:
        if self.is_part and self.new is None:
            return False
        return not same_color(self.pick, self.color) or abs(self.contrast - CONTRAST) > 1e-6

    @property
    def plain(self) -> "Swatch":
        """Without what a colorway keeps."""
        return self.with_look(Swatch(self.id))

    @property
    def place(self) -> "Swatch":
        """Only what decides where it acts. While this stays the same, so do the maps."""
        return Swatch(self.id, self.old, clicks=self.clicks, softness=self.softness)

    def with_look(self, other: "Swatch") -> "Swatch":
        """With what a colorway keeps taken from another swatch."""
        return replace(self, new=other.new, contrast=other.contrast, new_name=other.new_name)

    def sockets(self, stem: str = "swaps") -> dict[str, Color | float]:
        """By key: the color, the contrast, and for a part whether it has a color of its own."""
        key = f"{stem}_{self.id}"
        found: dict[str, Color | float] = {key: self.color, f"{key}_contrast": self.contrast}
        return found | ({f"{key}_own": float(self.new is not None)} if self.is_part else {})

    def with_sockets(self, sockets: Mapping[str, object], stem: str = "swaps") -> "Swatch":
        """The reverse of `sockets`. Those that are left out stay as they are."""
        color, contrast, *own = (sockets.get(k, v) for k, v in self.sockets(stem).items())
        assert isinstance(color, Iterable) and isinstance(contrast, int | float)
        now = replace(self, new=tuple(color), contrast=float(contrast))
        is_set = isinstance(own[0], int | float) and own[0] > 0.5 if own else self.new is not None
        return now if is_set or not same_color(now.color, self.pick) else replace(now, new=None)


Swatches = tuple[Swatch, ...]


def same_color(a: Color, b: Color) -> bool:
    return sum((x - y) ** 2 for x, y in zip(a[:3], b[:3], strict=True)) < SAME_COLOR**2


def free_swatch_id(swatches: Iterable[Swatch]) -> int:
    return max((swatch.id for swatch in swatches), default=-1) + 1


def with_looks(swatches: Iterable[Swatch], colorway: Iterable[Swatch]) -> Swatches:
    """The layer's swatches as a colorway shows them. Those that it does not know are unchanged."""
    looks = {swatch.id: swatch for swatch in colorway}
    return tuple(k.with_look(looks[k.id]) if k.id in looks else k.plain for k in swatches)


def as_swatches(entries: Iterable[Swatch | Pair], before: Sequence[Swatch] = ()) -> Swatches:
    """A pair becomes the swatch among `before` that has its first color, or else a new paint."""
    entries = list(entries)
    given = [entry for entry in entries if isinstance(entry, Swatch)]
    free = [swatch for swatch in before if swatch.id not in {each.id for each in given}]
    next_id = free_swatch_id([*before, *given])
    found = []
    for entry in entries:
        if isinstance(entry, Swatch):
            found.append(entry)
        elif known := next((k for k in free if same_color(k.pick, entry[0])), None):
            free.remove(known)
            is_same = same_color(known.color, entry[1])
            found.append(known if is_same else replace(known, new=entry[1]))
        else:
            found.append(Swatch(next_id, entry[0], new=entry[1]))
            next_id += 1
    return tuple(found)
