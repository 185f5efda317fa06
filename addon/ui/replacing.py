"""Asking before a file that may be someone's work is replaced."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import bpy
from bpy import props
from bpy.types import Context, Operator, UIPopupMenu

from ..errors import ColorwayError
from .base import Action, SaveFile, Status, counted, field, hidden


class Replacing(Action):
    """Writes files, and replaces those that are in the way only with the user's leave."""

    replace: bool = field(
        hidden(props.BoolProperty, description="Replace files that are in the way")
    )


def _describe(paths: Sequence[Path]) -> str:
    more = f" and {counted(len(paths) - 1, 'more file')}" if len(paths) > 1 else ""
    return f"{paths[0].name}{more}"


def check_not_in_the_way(paths: Sequence[Path]) -> None:
    """For scripts, which cannot be asked."""
    if paths:
        raise ColorwayError(f"{_describe(paths)} would be replaced; allow that with replace=True")


def ask_to_replace(
    operator: Operator,
    context: Context,
    paths: Sequence[Path],
    how: Literal["EXEC_DEFAULT", "INVOKE_DEFAULT"],
) -> Status:
    """Ends the operator, and offers to call it again, as `how` says, with leave to replace."""

    def draw(menu: UIPopupMenu, context: Context) -> None:
        assert menu.layout
        menu.layout.operator_context = how
        again = menu.layout.operator(operator.bl_idname, text=f"Replace {_describe(paths)}")
        for name, value in (operator.as_keywords() | {"replace": True}).items():
            setattr(again, name, value)

    context.window_manager.popup_menu(draw, title="Already in the Folder", icon="ERROR")
    return {"CANCELLED"}


class Exporting(Replacing):
    """May write more files than the one that the file browser asked about."""

    bl_options = {"REGISTER"}

    def paths(self, context: Context) -> list[Path]:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        found: list[Path] = []

        def look() -> None:
            asked = self.path if isinstance(self, SaveFile) else None
            found.extend(
                p for p in self.paths(context) if p.exists() and p != asked and not self.replace
            )
            if bpy.app.background:
                check_not_in_the_way(found)

        if self.attempt(context, look) != {"FINISHED"}:
            return {"CANCELLED"}
        if found:
            return ask_to_replace(self, context, found, "EXEC_DEFAULT")
        return self.proceed(context)

    def proceed(self, context: Context) -> Status:
        """Once nothing is in the way."""
        return super().execute(context)
