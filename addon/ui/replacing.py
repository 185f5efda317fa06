"""Asking before a file that may be someone's work is replaced."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpy import props

from ..errors import ColorwayError
from .base import counted, hidden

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
