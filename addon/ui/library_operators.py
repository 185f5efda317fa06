"""Filling the color library, and giving its colors to swatches."""

from bpy import props
from bpy.types import Context, Event

from ..blender.data.palettes import read_blender_palette
from ..blender.edit import library, named_colors
from ..blender.material.layer_nodes import LayerNode
from ..color.colors import WHITE, to_hexes
from ..color.named import NamedColor
from ..errors import ColorwayError
from ..files.palettes import READ_SUFFIXES, parse_named_codes
from ..generate.sources import read_colors
from ..stack.uniting import in_list_order
from .base import Action, Dialog, OpenFile, Status, counted, field, hidden, only, registered
from .palette_operators import blender_palette_field
from .swatch_operators import need_swatches
from .swatch_settings import selected_index

_SELECTED = -1
_items: list[tuple[str, str, str]] = []  # Blender keeps no copy of an enum's texts.


def _added(colors: tuple[NamedColor, ...]) -> str:
    count = library.add(colors)
    return f"Added {counted(count, 'color')}" if count else "The library has these colors already"


def _need_library(context: Context) -> None:
    library.need_data()


def _need_both(context: Context) -> None:
    need_swatches(context)
    library.need_data()


def _swatch_index(layer: LayerNode, index: int) -> int:
    if index != _SELECTED:
        return index
    if (selected := selected_index(layer)) is None:
        raise ColorwayError("Select a swatch first")
    return selected


class PastesCodes(Action):
    codes: str = field(hidden(props.StringProperty))  # For scripts, in place of the clipboard.

    def pasted(self, context: Context) -> tuple[NamedColor, ...]:
        self.codes = self.codes or context.window_manager.clipboard  # A redo takes the same.
        return parse_named_codes(self.codes)


@registered
class LoadLibrary(OpenFile):
    """Add a palette's colors to the library, with their names, or the main colors of a photo"""

    bl_idname, bl_label = "colorway.load_library", "Load into Library"
    fields = only(READ_SUFFIXES)

    def run(self, context: Context) -> str:
        return _added(read_colors(self.path))


@registered
class PasteLibrary(PastesCodes):
    """Add the hex codes on the clipboard to the library. Words beside a code are its name"""

    bl_idname, bl_label = "colorway.paste_library", "Paste Hex Codes"

    def run(self, context: Context) -> str:
        return _added(self.pasted(context))


@registered
class LibraryFromBlender(Dialog):
    """Add the colors of one of Blender's own palettes to the library"""

    bl_idname, bl_label = "colorway.library_from_blender", "From Blender Palette"
    palette: str = field(blender_palette_field())

    def run(self, context: Context) -> str:
        return _added(tuple(map(NamedColor, read_blender_palette(self.palette))))


@registered
class AddLibraryColor(Action):
    """Add the selected swatch's color to the library, or white if none is selected"""

    bl_idname, bl_label = "colorway.add_library_color", "Add Color"

    def run(self, context: Context) -> str:
        try:
            owner, layer = need_swatches(context)
            index = _swatch_index(layer, _SELECTED)
        except ColorwayError:
            return _added((NamedColor(WHITE),))
        shown = named_colors.shown_color(layer, index)
        message = _added((shown,))
        if not shown.name:  # From now on the swatch follows the entry.
            named_colors.snap(owner, layer, index)
        return message


@registered
class RemoveLibraryColor(Action):
    """Remove the color from the library. Swatches that have it keep it"""

    bl_idname, bl_label = "colorway.remove_library_color", "Remove Color"
    needs = staticmethod(_need_library)

    def run(self, context: Context) -> None:
        library.remove(library.need_data().active)


@registered
class ClearLibrary(Action):
    """Remove all colors from the library. Swatches keep theirs"""

    bl_idname, bl_label = "colorway.clear_library", "Clear"
    needs = staticmethod(_need_library)

    def run(self, context: Context) -> None:
        library.need_data().entries.clear()


def _entry_items(self: object, context: Context | None) -> list[tuple[str, str, str]]:
    return _items


@registered
class PickFromLibrary(Action):
    """Give the swatch a color of the library. Type to search the names and hex codes"""

    bl_idname, bl_label, bl_property = "colorway.pick_from_library", "Pick from Library", "entry"
    bl_options = {"UNDO"}
    needs = staticmethod(_need_both)
    index: int = field(hidden(props.IntProperty, default=_SELECTED))
    to_list: bool = field(hidden(props.BoolProperty))  # To the swatch's own list instead.
    entry: str = field(hidden(props.EnumProperty, items=_entry_items))
    # For scripts. With neither, it is the library's active entry.
    name: str = field(hidden(props.StringProperty))

    def invoke(self, context: Context, event: Event) -> Status:
        colors = library.colors()
        pairs = zip(colors, to_hexes([each.color for each in colors]), strict=True)
        _items[:] = [
            (str(k), f"{c.name}   {code.upper()}", "") for k, (c, code) in enumerate(pairs)
        ]
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def _color(self) -> NamedColor:
        if self.name:
            return library.named(self.name)
        colors, is_chosen = library.colors(), self.properties.is_property_set("entry")
        return colors[
            min(int(self.entry) if is_chosen else library.need_data().active, len(colors) - 1)
        ]

    def run(self, context: Context) -> None:
        owner, layer = need_swatches(context)
        index, color = _swatch_index(layer, self.index), self._color()
        if self.to_list:
            listed = named_colors.swatch_at(layer, index).choice.colors
            named_colors.set_own_list(owner, layer, index, [*listed, color])
        else:
            named_colors.set_colors(owner, layer, {index: color})


@registered
class SnapToLibrary(Action):
    """Change the color to the nearest one in the library"""

    bl_idname, bl_label = "colorway.snap_to_library", "Snap to Library"
    needs = staticmethod(_need_both)
    index: int = field(hidden(props.IntProperty, default=-1))  # −1 for all that are changed.

    def run(self, context: Context) -> str:
        found = named_colors.snap(*need_swatches(context), self.index)
        return f"Snapped to {', '.join(dict.fromkeys(each.name for each in found))}"


@registered
class PasteSwatches(PastesCodes):
    """Give the unlocked swatches the hex codes on the clipboard, from the top down"""

    bl_idname, bl_label = "colorway.paste_swatches", "Paste Hex Codes onto Swatches"
    needs = staticmethod(need_swatches)

    def run(self, context: Context) -> str:
        (owner, layer), colors = need_swatches(context), self.pasted(context)
        count = named_colors.paste(owner, layer, colors, in_list_order(layer.swatches))
        rest = f"; {len(colors) - count} found no swatch" if count < len(colors) else ""
        return f"Pasted {counted(count, 'color')}{rest}"
