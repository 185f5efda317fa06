"""Keyframes and drivers in node trees."""

from collections.abc import Iterator

from bpy.types import (
    Action,
    ActionKeyframeStrip,
    ActionSlot,
    FCurve,
    Material,
    NodeSocket,
    NodeTree,
)


def curves_in(action: Action, slot: ActionSlot | None = None) -> Iterator[FCurve]:
    """Those of one slot, or of all."""
    strips = (strip for layer in action.layers for strip in layer.strips)
    bags = (bag for k in strips if isinstance(k, ActionKeyframeStrip) for bag in k.channelbags)
    return (curve for bag in bags if slot is None or bag.slot == slot for curve in bag.fcurves)


def curves_of(tree: NodeTree, with_muted: bool = False) -> Iterator[FCurve]:
    """Its drivers, and its keyframes in the active action and in the NLA."""
    if not (animation := tree.animation_data):
        return
    tracks = (track for track in animation.nla_tracks if with_muted or not track.mute)
    uses = [(animation.action, animation.action_slot)]
    uses += [(strip.action, strip.action_slot) for track in tracks for strip in track.strips]
    keyed = (k for action, slot in uses if action and slot for k in curves_in(action, slot))
    yield from (curve for curve in (*animation.drivers, *keyed) if with_muted or not curve.mute)


def is_animated(socket: NodeSocket) -> bool:
    """Muted animation counts, since the user can turn it on again."""
    curves = list(curves_of(socket.id_data, with_muted=True))
    if not curves:
        return False
    path = f"{socket.path_from_id()}.default_value"
    return any(curve.data_path == path for curve in curves)


def drive(socket: NodeSocket, like: NodeSocket, material: Material) -> None:
    """Makes a socket repeat another's own value. That needs neither Python nor the add-on."""
    made = socket.driver_add("default_value")
    for curve in made if isinstance(made, list) else [made]:
        assert curve.driver
        curve.driver.type = "SUM"
        target = curve.driver.variables.new().targets[0]
        target.id_type, target.id = "MATERIAL", material
        index = f"[{curve.array_index}]" if isinstance(made, list) else ""
        target.data_path = f"node_tree.{like.path_from_id()}.default_value{index}"


def own_action(tree: NodeTree) -> Action | None:
    """Removing a node removes its keyframes, which a copied material shares with the original."""
    animation = tree.animation_data
    if animation and animation.action:
        animation.action = animation.action.copy()
        return animation.action
    return None
