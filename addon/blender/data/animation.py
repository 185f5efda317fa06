"""Keyframes and drivers in node trees."""

from typing import Any


def own_action(tree: Any) -> Any:
    """Removing a node removes its keyframes, which a copied material shares with the original."""
    animation = tree.animation_data
    if animation and animation.action:
        animation.action = animation.action.copy()
        return animation.action
    return None
