"""Generate, Shuffle and Crowd."""

import random
from collections.abc import Sequence

from bpy import props
from bpy.types import Context, Event, Object

from .. import limits
from ..blender.data.changes import edit
from ..blender.edit import assigning, generating, key_rows, library
from ..blender.material import generated
from ..blender.material.colorways import Colorways
from ..blender.material.generated import LIBRARY
from ..blender.material.stack import has_layers
from ..choices import GENERATE_SOURCES
from ..files.palettes import IMAGE_SUFFIXES, READ_SUFFIXES
from ..generate.proposing import Brief, shortfall
from ..generate.sources import PALETTE, ColorSource, palette_source, read_colors
from . import context as where
from .base import Action, Dialog, OpenFile, Status, counted, field, only, registered
from .colorway_operators import SEED, WHOLE

_COUNT = props.IntProperty(
    name="Count", description="How many colorways", default=6, min=1, max=limits.COLORWAYS - 2
)
_LABELS = {"random": "Chance", "neutral": "Neutral with an Accent"}
_SOURCES = [
    (LIBRARY, "Library", "Only the colors of this file's library, with their names"),
    *((id, _LABELS.get(id, id.title()), tip) for id, tip in GENERATE_SOURCES.items()),
]
_LAST = "last"
_AS_LAST = [
    (_LAST, "As Last Time", "What Generate last took its colors from, or chance"),
    *_SOURCES,
]


def _source(context: Context, kind: str) -> ColorSource:
    source = ColorSource("random" if kind == _LAST else kind)
    lists = filter(None, map(Colorways.of, where.chosen_materials(context)))
    if kind == _LAST and (colorways := next(lists, None)):
        source = generated.last_source(colorways)
    if source.kind != LIBRARY:
        return source
    library.need_data()
    return palette_source(library.colors())


def _list_for(context: Context, brief: Brief) -> Colorways:
    materials = list(filter(has_layers, where.chosen_materials(context)))
    return generating.list_for(materials, where.objects_in_view(context, materials), brief)


def _objects(context: Context, colorways: Colorways) -> list[Object]:
    return where.objects_in_view(context, colorways.materials)


def _generate(operator: Action, context: Context, noted: ColorSource, count: int, seed: int) -> str:
    """`noted` is the source as Shuffle will find it."""
    with edit():
        brief = Brief(noted if noted.kind == PALETTE else _source(context, noted.kind), count, seed)
        colorways = _list_for(context, brief)
        names = generating.generate(colorways, _objects(context, colorways), brief)
        generated.note_source(colorways, noted)
        colorways.switch(colorways.names.index(names[0]))
    if len(names) < count:
        operator.report({"WARNING"}, shortfall(len(names), count))
        return ""
    return f"Made {counted(count, 'colorway')}"


@registered
class Generate(Dialog):
    """Propose colorways from the library, a harmony or chance. Locked swatches stay"""

    bl_idname, bl_label = "colorway.generate", "Generate"
    needs = staticmethod(where.need_layers)
    source: str = field(
        props.EnumProperty(
            name="From", description="Where the colors come from", items=_SOURCES, default="random"
        )
    )
    count: int = field(_COUNT)
    seed: int = field(SEED)

    def invoke(self, context: Context, event: Event) -> Status:
        has_library = bool((found := library.data()) and found.entries)
        if not self.properties.is_property_set("source", ghost=False) or not has_library:
            colorways = Colorways.of(where.current_material(context))
            if has_library and not (colorways and generated.origins(colorways)):
                self.source = LIBRARY
            elif not has_library and self.source == LIBRARY:
                self.source = "random"
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("source", "count", "seed"):
            self.layout.prop(self, name)

    def run(self, context: Context) -> str:
        if self.source == LIBRARY:
            library.need_data()
        return _generate(self, context, ColorSource(self.source), self.count, self.seed)


@registered
class GenerateFromFile(OpenFile):
    """Propose colorways from a palette file or a photo. Locked swatches stay"""

    bl_idname, bl_label = "colorway.generate_from_file", "Generate from Palette or Photo"
    needs = staticmethod(where.need_layers)
    fields = only(READ_SUFFIXES)
    count: int = field(_COUNT)
    seed: int = field(SEED)

    def run(self, context: Context) -> str:
        source = palette_source(read_colors(self.path))
        return _generate(self, context, source, self.count, self.seed)


@registered
class Shuffle(Action):
    """Give the active colorway other colors, from what Generate used last. Locked swatches stay"""

    bl_idname, bl_label = "colorway.shuffle", "Shuffle"
    needs = staticmethod(where.need_layers)
    source: str = field(props.EnumProperty(name="From", items=_AS_LAST, options={"SKIP_SAVE"}))
    seed: int = field(
        props.IntProperty(
            name="Seed",
            description="Another number gives other colors",
            min=0,
            options={"SKIP_SAVE"},
        )
    )

    @edit()
    def run(self, context: Context) -> None:
        if not self.properties.is_property_set("seed"):
            self.seed = random.randrange(1 << 16)
        brief = Brief(_source(context, self.source), 1, self.seed)
        colorways = _list_for(context, brief)
        generating.shuffle(colorways, _objects(context, colorways), brief)


def _need_crowd(context: Context) -> Sequence[Object]:
    where.need_layers(context)
    return where.need_objects(context)


@registered
class Crowd(Action):
    """Give each selected character a colorway of its own, with its own skin and hair"""

    bl_idname, bl_label = "colorway.crowd", "Crowd"
    needs = staticmethod(_need_crowd)
    source: str = field(props.EnumProperty(name="From", items=_AS_LAST, options={"SKIP_SAVE"}))
    seed: int = field(SEED)
    whole: bool = field(WHOLE)

    @edit()
    def run(self, context: Context) -> str:
        brief = Brief(_source(context, self.source), 1, self.seed, crowd=True)
        colorways = _list_for(context, brief)
        things = assigning.things_among(colorways, _need_crowd(context), self.whole)
        count = generating.crowd(colorways, things, brief)
        if count < len(things):
            self.report(
                {"WARNING"}, f"{len(things)} share {count} colorways: more would look alike"
            )
            return ""
        return f"Made {counted(count, 'colorway')}, one for each"


@registered
class LoadKeyRows(OpenFile):
    """Make a colorway from each row of a palette image whose first row has the texture's colors"""

    bl_idname, bl_label = "colorway.load_key_rows", "Load Palette Rows"
    needs = staticmethod(where.need_editable)
    fields = only(IMAGE_SUFFIXES)

    def run(self, context: Context) -> str:
        names = key_rows.load(where.chosen_materials(context), self.path)
        return f"Made {counted(len(names), 'colorway')}"
