"""What Generate may make of each swatch: a panel with a menu for each."""

from bpy import props
from bpy.types import Context, UILayout

from ..blender.edit import coverages, named_colors
from ..blender.preview import thumbnails
from ..errors import ColorwayError
from ..generate.groups import Rule, rules_of
from ..generate.guessing import FIXED
from ..generate.ready_lists import LABELS
from ..generate.subjects import AllSwatches, Subject
from ..stack.shown_colors import shown_colors
from ..stack.swatch_choice import AUTO, FREE, NEUTRAL, OWN, SAME, SwatchChoice
from ..stack.swatches import Swatches
from ..stack.uniting import in_list_order
from . import context as where
from .base import (
    Action,
    Menu,
    button,
    field,
    hidden,
    in_all_editors,
    paragraph,
    registered,
)
from .colorway_list import is_crowd
from .library_operators import PastesCodes
from .panels import is_editing
from .swatch_operators import need_stacked_swatches, need_swatches
from .swatch_settings import name_of, opened_for

_CHOICES = [
    (AUTO, "Guess", "Go by the swatch's name, color and place"),
    (FIXED, "Fixed", "Lock the swatch: it stays as it is"),
    (FREE, "Free", "It may take any of the new colors"),
    (NEUTRAL, "Neutral", "It stays a gray, beige or cream of about its lightness"),
    *((id, label, f"It takes a color from the ready list {label}") for id, label in LABELS.items()),
    (SAME, "Same As", "It gets the color that another swatch gets"),
]
_LABELS = {id: label for id, label, _ in _CHOICES} | {OWN: "Own List"}
_CHIPS_IN_ROW = 8


@registered
class SetChoice(Action):
    """Say what Generate, Shuffle and Crowd may make of the swatch"""

    bl_idname, bl_label = "colorway.set_choice", "Set Choice"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, min=0))
    choice: str = field(hidden(props.EnumProperty, items=_CHOICES))
    same_as: int = field(hidden(props.IntProperty, min=0))  # The other swatch's index.

    def run(self, context: Context) -> None:
        owner, layer = need_swatches(context)
        if self.choice == SAME and self.same_as == self.index:
            raise ColorwayError("A swatch cannot be the same as itself")
        other = named_colors.swatch_at(layer, self.same_as).id if self.choice == SAME else None
        choice = None if self.choice == FIXED else SwatchChoice(self.choice, other)
        named_colors.set_choice(owner, layer, self.index, choice)


@registered
class ShowGuesses(Action):
    """Measure where the swatches lie on the model, and show what Generate would make of each"""

    bl_idname, bl_label = "colorway.show_guesses", "Show Guesses"
    bl_options = {"INTERNAL", "UNDO"}
    needs = staticmethod(need_stacked_swatches)

    def run(self, context: Context) -> None:
        stack, layer = need_stacked_swatches(context)
        coverages.measured(stack.material, layer, where.layer_objects(context))


@registered
class AddToOwnList(PastesCodes):
    """Add to the short list of colors that this swatch chooses from"""

    bl_idname, bl_label = "colorway.add_to_own_list", "Add to Own List"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, min=0))
    paste: bool = field(hidden(props.BoolProperty))

    def run(self, context: Context) -> None:
        owner, layer = need_swatches(context)
        listed = named_colors.swatch_at(layer, self.index).choice.colors
        own = (named_colors.shown_color(layer, self.index),)
        new = self.pasted(context) if self.paste or self.codes else own
        named_colors.set_own_list(owner, layer, self.index, [*listed, *new])


@registered
class RemoveFromOwnList(Action):
    """Take this color off the swatch's own list"""

    bl_idname, bl_label = "colorway.remove_from_own_list", "Remove from Own List"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, min=0))
    position: int = field(hidden(props.IntProperty, min=0))

    def run(self, context: Context) -> None:
        owner, layer = need_swatches(context)
        listed = named_colors.swatch_at(layer, self.index).choice.colors
        kept = [each for k, each in enumerate(listed) if k != self.position]
        named_colors.set_own_list(owner, layer, self.index, kept)


@registered
class COLORWAY_MT_choice(Menu):
    """What Generate, Shuffle and Crowd may make of this swatch. A question mark shows a guess"""

    bl_label = "Choice"

    def draw(self, context: Context) -> None:
        layout, (_, index) = self.layout, opened_for(context)
        layout.operator_context = "INVOKE_DEFAULT"
        for id, label, _ in _CHOICES[:4]:
            button(layout, "set_choice", label, index=index, choice=id)
        layout.menu("COLORWAY_MT_same_as")
        layout.separator()
        for id, label in LABELS.items():
            button(layout, "set_choice", label, index=index, choice=id)
        layout.separator()
        layout.label(text="Own List")
        button(layout, "add_to_own_list", "Add Its Present Color", "ADD", index=index)
        button(
            layout, "pick_from_library", "Add from Library", "VIEWZOOM", index=index, to_list=True
        )
        button(layout, "add_to_own_list", "Paste Hex Codes", "PASTEDOWN", index=index, paste=True)


@registered
class COLORWAY_MT_same_as(Menu):
    """It gets the color that another swatch gets"""

    bl_label = "Same As"

    def draw(self, context: Context) -> None:
        swatches, index = opened_for(context)
        for k in (k for k in in_list_order(swatches) if k != index):
            text, icon = name_of(swatches[k]), thumbnails.color_icon(swatches[k].pick)
            made = self.layout.operator(
                "colorway.set_choice", text=text, icon_value=icon, translate=False
            )
            made.index, made.choice, made.same_as = index, SAME, k


@in_all_editors
class ChoicesPanel:
    bl_label, bl_options, bl_order = "Choices for Generate", {"DEFAULT_CLOSED"}, 3
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_stacked = is_editing(context) and where.has(need_stacked_swatches, context)
        return is_stacked and bool(need_swatches(context)[1].swatches)

    def draw(self, context: Context) -> None:
        layer = need_stacked_swatches(context)[1]
        subject = Subject(layer.read(), coverage := coverages.remembered(layer))
        swatches, rules = subject.swatches, rules_of(AllSwatches([subject]), is_crowd(context))
        column, shown = self.layout.column(align=True), shown_colors(swatches)
        for index in in_list_order(swatches):
            swatch, row = swatches[index], column.split(factor=0.54, align=True)
            icon = thumbnails.color_icon(shown[swatch.id])
            row.label(text=name_of(swatch), icon_value=icon, translate=False)
            cell = row.row(align=True)
            cell.context_pointer_set("colorway_swatch", layer.settings.swaps[index])
            is_unknown = coverage is None and rules[index].is_guess
            text = _LABELS[AUTO] if is_unknown else _label(rules[index], swatches)
            cell.menu("COLORWAY_MT_choice", text=text, translate=False)
            if rules[index].kind == OWN:
                _draw_own_list(column, rules[index], index)
        if coverage is None:
            button(self.layout, "show_guesses", icon="VIEWZOOM")
        else:
            paragraph(self.layout, context, "A ? marks a guess. Only Crowd uses a guessed list.")


def _label(rule: Rule, swatches: Swatches) -> str:
    text = f"As {name_of(swatches[rule.same_as])}" if rule.kind == SAME else _LABELS[rule.kind]
    return f"{text}?" if rule.is_guess else text


def _draw_own_list(layout: UILayout, rule: Rule, index: int) -> None:
    for start in range(0, len(rule.colors), _CHIPS_IN_ROW):
        row = layout.row(align=True)
        row.alignment = "RIGHT"
        for position, each in enumerate(rule.colors[start : start + _CHIPS_IN_ROW], start):
            icon = thumbnails.color_icon(each.color)
            chip = row.operator(
                "colorway.remove_from_own_list", text="", icon_value=icon, emboss=False
            )
            chip.index, chip.position = index, position
