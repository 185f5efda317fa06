"""Asking before a file that may be someone's work is replaced."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ..errors import ColorwayError
from .base import Action, SaveFile, counted, hidden

REPLACE = {"replace": hidden(props.BoolProperty, description="Replace files that are in the way")}


def _describe(paths: Sequence[Path]) -> str:
    more = f" and {counted(len(paths) - 1, 'more file')}" if len(paths) > 1 else ""
    return f"{paths[0].name}{more}"


def check_not_in_the_way(paths: Sequence[Path]) -> None:
    """For scripts, which cannot be asked."""
    if paths:
        raise ColorwayError(f"{_describe(paths)} would be replaced; allow that with replace=True")


def ask_to_replace(operator: Any, context: Any, paths: Sequence[Path], how: str) -> set[str]:
    """Ends the operator, and offers to call it again, as `how` says, with leave to replace."""

    def draw(menu: Any, context: Any) -> None:
        menu.layout.operator_context = how
        again = menu.layout.operator(operator.bl_idname, text=f"Replace {_describe(paths)}")
        for name, value in (operator.as_keywords() | {"replace": True}).items():
            setattr(again, name, value)

    context.window_manager.popup_menu(draw, title="Already in the Folder", icon="ERROR")
    return {"CANCELLED"}


class Exporting(Action):
    """May write more files than the one that the file browser asked about."""

    bl_options = {"REGISTER"}
    fields = REPLACE

    def paths(self, context: Any) -> list[Path]:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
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
        return super().execute(context)
