"""A swatch: the control for one paint or one part of a Paint Regions layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from ..color.colors import BLACK, Color
from ..paints.likeness import SOFTNESS
from ..paints.repainting import CONTRAST
from ..parts.clicks import Clicks, Point
from .channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from .swatch_choice import SwatchChoice

MOST_CONTRAST = 4.0
SAME_COLOR = 1e-4  # Linear colors this near are one color that a socket or a file has rounded.

Pair = tuple[Color, Color]
Finish = tuple[float | None, ...]  # Roughness, metallic and coat.
NO_FINISH: Finish = (None, None, None)
WHOLE_FINISH = (1.0, 1.0, 1.0)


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
    choice: SwatchChoice = SwatchChoice()  # What they may make of it otherwise.  # noqa: RUF009
    # Each colorway keeps these.
    new: Color | None = None  # None leaves a paint as it is, and lets a part follow its paint.
    contrast: float = CONTRAST  # How much of the shading is kept.
    new_name: str = ""
    # From 0 to 1: the typical value afterwards. None leaves the material's own, or on a part that
    # follows its paint's color, follows its finish too.
    roughness: float | None = None
    metallic: float | None = None
    coat: float | None = None
    # How much each of those counts. Keyframes on these fade a finish in.
    finish_amounts: tuple[float, ...] = WHOLE_FINISH
    # Only in a recipe: a point on each triangle that was added to a part, or removed from it. In
    # Blender the mesh keeps them.
    faces: tuple[Point, ...] = ()
    not_faces: tuple[Point, ...] = ()

    def __post_init__(self) -> None:
        # Lists would keep it from being hashed.
        for name in ("old", "new"):
            if (color := getattr(self, name)) is not None:
                object.__setattr__(self, name, (*map(float, color), 1.0)[:4])
        if self.clicks:
            at, not_at = (tuple(tuple(map(float, p)) for p in each) for each in self.clicks[:2])
            object.__setattr__(self, "clicks", self.clicks._replace(at=at, not_at=not_at))

    def __hash__(self) -> int:
        return hash((self.id, self.old, self.new))  # Caches go by swatches, many times an edit.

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
    def finish(self) -> Finish:
        return self.roughness, self.metallic, self.coat

    @property
    def shown_finish(self) -> Finish:
        """Without the values whose amount is 0."""
        pairs = zip(self.finish, self.finish_amounts, strict=True)
        return tuple(value if amount else None for value, amount in pairs)

    @property
    def has_finish(self) -> bool:
        return self.finish != NO_FINISH

    @property
    def is_changed(self) -> bool:
        """Whether its color is."""
        if self.is_part and self.new is None:
            return False
        return not same_color(self.pick, self.color) or abs(self.contrast - CONTRAST) > 1e-6

    @cached_property
    def plain(self) -> "Swatch":
        """Without what a colorway keeps."""
        return self.with_look(Swatch(self.id))

    @cached_property
    def place(self) -> "Swatch":
        """Only what decides where it acts. While this stays the same, so do the maps."""
        return Swatch(self.id, self.old, clicks=self.clicks, softness=self.softness)

    def with_look(self, other: "Swatch") -> "Swatch":
        """With what a colorway keeps taken from another swatch."""
        return _with_look(self, other)

    def with_finish(
        self, values: Iterable[float | None], amounts: Iterable[float] = WHOLE_FINISH
    ) -> "Swatch":
        roughness, metallic, coat = values
        return replace(
            self, roughness=roughness, metallic=metallic, coat=coat, finish_amounts=tuple(amounts)
        )

    def sockets(self, stem: str = "swaps") -> dict[str, Color | float]:
        """By key: the color, the contrast, and for a part whether it has a color of its own."""
        values: list[Color | float] = [self.color, self.contrast, float(self.new is not None)]
        return dict(zip(_color_keys(self.id, stem), values[: 2 + self.is_part], strict=False))

    def finish_sockets(self, stem: str = "swaps") -> dict[str, float]:
        """By key: the three values, and then how much each counts, which is 0 for None."""
        values = zip(_USUAL, self.finish, strict=True)
        amounts = zip(self.finish_amounts, self.finish, strict=True)
        numbers = (
            *(usual if value is None else value for usual, value in values),
            *(0.0 if value is None else amount for amount, value in amounts),
        )
        return dict(zip(finish_keys(self.id, stem), numbers, strict=True))

    def _with_finish_sockets(self, sockets: Mapping[str, object], stem: str) -> "Swatch":
        if sockets.keys().isdisjoint(finish_keys(self.id, stem)):
            return self
        given = (sockets.get(key, own) for key, own in self.finish_sockets(stem).items())
        # Rounded, so that what a socket has stored compares equal to what was written to it.
        numbers = [round(min(max(k, 0.0), 1.0), 6) for k in given if isinstance(k, int | float)]
        # A value is kept while its amount is 0, since keyframes may bring it back.
        rows = zip(numbers[:3], numbers[3:], _USUAL, strict=True)
        pairs = [(k, amount) if amount or k != usual else (None, 1.0) for k, amount, usual in rows]
        return self.with_finish((k for k, _ in pairs), (amount for _, amount in pairs))

    def with_sockets(self, sockets: Mapping[str, object], stem: str = "swaps") -> "Swatch":
        """The reverse of `sockets` and `finish_sockets`. Those left out stay as they are."""
        keys = (*_color_keys(self.id, stem), *finish_keys(self.id, stem))
        return _with_sockets(self, tuple((k, sockets[k]) for k in keys if k in sockets), stem)

    def _with_own_sockets(self, sockets: Mapping[str, object], stem: str) -> "Swatch":
        color, contrast, *own = (sockets.get(k, v) for k, v in self.sockets(stem).items())
        assert isinstance(color, Iterable) and isinstance(contrast, int | float)
        now = replace(self, new=tuple(color), contrast=float(contrast))
        now = now._with_finish_sockets(sockets, stem)
        if self.new_name and not same_color(now.color, self.color):
            now = replace(now, new_name="")  # It was the name of another color.
        was_set = self.new is not None and now.new_name == self.new_name
        is_set = isinstance(own[0], int | float) and own[0] > 0.5 if own else was_set
        return now if is_set or not same_color(now.color, self.pick) else replace(now, new=None)


Swatches = tuple[Swatch, ...]
_LOOK = ("new", "contrast", "new_name", *FINISH_CHANNELS, "finish_amounts")
_USUAL = tuple(CHANNEL_KINDS[name].usual for name in FINISH_CHANNELS)


@lru_cache(maxsize=1024)  # An edit leaves most swatches as they were, with all that they remember.
def _with_sockets(swatch: Swatch, sockets: tuple[tuple[str, object], ...], stem: str) -> Swatch:
    return swatch._with_own_sockets(dict(sockets), stem)


@lru_cache(maxsize=1024)  # Materials that share a layer all ask the same, for each colorway.
def _with_look(swatch: Swatch, other: Swatch) -> Swatch:
    return replace(swatch, **{name: getattr(other, name) for name in _LOOK})


@lru_cache(maxsize=1024)
def _color_keys(id: int, stem: str) -> tuple[str, ...]:
    return tuple(f"{stem}_{id}{end}" for end in ("", "_contrast", "_own"))


@lru_cache(maxsize=1024)
def finish_keys(id: int, stem: str = "swaps") -> tuple[str, ...]:
    """Those of `Swatch.finish_sockets`."""
    return tuple(f"{stem}_{id}_{name}{end}" for end in ("", "_amount") for name in FINISH_CHANNELS)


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
    if len(given) == len(entries):
        return tuple(given)
    free = [swatch for swatch in before if swatch.id not in {each.id for each in given}]
    next_id = free_swatch_id([*before, *given])
    found = []
    for entry in entries:
        if isinstance(entry, Swatch):
            found.append(entry)
        elif known := next((k for k in free if same_color(k.pick, entry[0])), None):
            free.remove(known)
            is_same = same_color(known.color, entry[1])
            found.append(known if is_same else replace(known, new=entry[1], new_name=""))
        else:
            found.append(Swatch(next_id, entry[0], new=entry[1]))
            next_id += 1
    return tuple(found)
