"""The objects that a layer's parts lie on, and its clicks on them.

A layer points to no object, since a pointer would keep a deleted one in the file. Each member bears
a token instead, which its duplicates inherit, so that they have the same parts. Any other object
with the material is an outsider, and has none.

Parts are found on the members' rest meshes, placed as they stood when the last of them joined or
was edited: in *model space*. So moving or posing them changes nothing.
"""

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from bpy.types import Object

from ...arrays import Array
from ...parts import Clicks, Point
from ..data.hierarchy import root_of
from ..data.rest_mesh import checksums, transformed
from ..data.uv_faces import mesh_of
from .layer_nodes import LayerNode
from .ties import Tie, is_on

TOKENS = "colorway_member"  # On an object.
_SAVED = "colorway_members"  # On a layer's group.


@dataclass
class Member:
    token: str
    name: str
    matrix: list[list[float]] = field(default_factory=list)  # Into model space.
    topology: int = 0
    shape: int = 0


class Members:
    """A working copy: nothing in the file changes before `save`."""

    def __init__(self, wearers: Sequence[Object], layers: Sequence[LayerNode] = ()) -> None:
        saved = json.loads(next((k.tree[_SAVED] for k in layers if _SAVED in k.tree), "{}"))
        self.all = [Member(**each) for each in saved.get("members", ())]
        # By the point that stands for it in the swatches. One on a duplicated member has several.
        self.ties = {tuple(at): [Tie(*k) for k in ties] for at, ties in saved.get("ties", ())}
        # By an object's name, the parts that were made while it was not being worked on.
        self.barred: dict[str, list[int]] = saved.get("barred", {})
        self.present: dict[Object, Member] = {}
        self.duplicates: dict[Object, Member] = {}
        self._recognize(sorted(wearers, key=lambda obj: obj.name_full))
        self.outsiders = [k for k in wearers if k not in self.present and k not in self.duplicates]
        self._follow_edits()

    def _recognize(self, wearers: Sequence[Object]) -> None:
        latest = {member.token: k for k, member in enumerate(self.all)}
        bearers: dict[int, list[Object]] = {}
        for obj in filter(_is_local, wearers):
            if known := [latest[token] for token in _tokens(obj) if token in latest]:
                bearers.setdefault(max(known), []).append(obj)
        for number, objects in sorted(bearers.items()):
            member = self.all[number]
            first = next((obj for obj in objects if obj.name_full == member.name), objects[0])
            if member.name in self.barred and first.name_full != member.name:
                self.barred[first.name_full] = self.barred.pop(member.name)
            member.name, self.present[first] = first.name_full, member
            self.duplicates |= {obj: member for obj in objects if obj != first}

    def _follow_edits(self) -> None:
        originals = {member.token: obj for obj, member in self.present.items()}
        for obj, member in list(self.duplicates.items()):
            if checksums(obj).shape != checksums(originals[member.token]).shape:
                self._add(obj)
        edited = {k: m for k, m in self.present.items() if checksums(k).shape != m.shape}
        for obj, member in edited.items():
            same = checksums(obj).topology == member.topology
            for ties in self.ties.values():
                ties[:] = [k.followed(obj, same) if k.member == member.token else k for k in ties]
            self._take_over(obj, member)
        if edited:
            self._place_all()

    def _take_over(self, obj: Object, heir: Member) -> None:
        """Gives an edited member the clicks of missing ones that have been joined to it."""
        here = {member.token for member in self.present.values()}
        missing = {member.token: member for member in self.all if member.token not in here}
        for ties in self.ties.values():
            for tie in [tie for tie in ties if tie.member in missing and tie.vertices]:
                matrix = np.linalg.pinv(heir.matrix) @ missing[tie.member].matrix
                local = transformed(matrix, np.array(tie.local))
                if is_on(obj, local):
                    ties[ties.index(tie)] = Tie.at(heir.token, obj, local)

    def _add(self, obj: Object) -> None:
        token = uuid.uuid4().hex[:8]
        if original := self.duplicates.get(obj):
            self.barred[obj.name_full] = self.barred_from(obj)
            member = replace(self.duplicates.pop(obj), token=token, name=obj.name_full)
            member.matrix = np.array(obj.matrix_world).tolist()
            for ties in self.ties.values():
                ties += [k._replace(member=token) for k in ties if k.member == original.token]
        else:
            member = Member(token, obj.name_full)
            self.outsiders.remove(obj)
        self.all.append(member)
        self.present[obj] = member

    def _place_all(self) -> None:
        for obj, member in self.present.items():
            member.matrix = np.array(obj.matrix_world).tolist()
            member.topology, member.shape, _ = checksums(obj)

    def join(self, objects: Iterable[Object]) -> None:
        """Makes members of those that wear the materials, unless their mesh is another file's."""
        new = set(filter(_is_local, set(objects) & {*self.outsiders, *self.duplicates}))
        for obj in sorted(new, key=lambda obj: obj.name_full):
            self._add(obj)
        if new:
            self._place_all()

    def barred_from(self, obj: Object) -> list[int]:
        original = self.duplicates.get(obj)
        inherited = self.barred.get(original.name, []) if original else []
        return self.barred.get(obj.name_full, inherited)

    def apart_from(self, objects: Iterable[Object]) -> list[Object]:
        """The members and duplicates that belong to another model than these."""
        roots = set(map(root_of, objects))
        return [obj for obj in (*self.present, *self.duplicates) if root_of(obj) not in roots]

    def keep_to(self, objects: Iterable[Object], ids: Iterable[int]) -> None:
        """Keeps new parts off the other models."""
        ids = list(ids)
        inside = (*self.present, *self.duplicates)
        barred = {obj: [k for k in self.barred_from(obj) if k not in ids] for obj in inside}
        for obj in self.apart_from(objects):
            barred[obj] = [*barred[obj], *ids]
        self.barred = {k.name_full: v for k, v in barred.items()} if any(barred.values()) else {}

    def allow(self, obj: Object, id: int) -> None:
        if id in self.barred_from(obj):
            self.barred[obj.name_full] = [each for each in self.barred_from(obj) if each != id]

    def placed(self, obj: Object, local: Array) -> Point:
        """A point of a member's rest mesh, in model space."""
        return tuple(transformed(np.array(self.present[obj].matrix), local).tolist())

    def local(self, obj: Object, point: Point) -> Array:
        """The reverse of `placed`."""
        return transformed(np.linalg.pinv(self.present[obj].matrix), np.array(point))

    def tie(self, obj: Object, local: Array, point: Point | None = None) -> Point:
        """Returns the point that stands for this click in a swatch."""
        point = point or self.placed(obj, local)
        self.ties[point] = [Tie.at(self.present[obj].token, obj, local)]
        return point

    def spots(self, point: Point) -> list[tuple[Object, Array]]:
        """Where a click is now, on the rest meshes. It is nowhere once its faces are deleted."""
        objects = {member.token: obj for obj, member in self.present.items()}
        ties = (tie for tie in self.ties.get(point, ()) if tie.vertices and tie.member in objects)
        return [(objects[tie.member], np.array(tie.local)) for tie in ties]

    def in_model(self, clicks: Clicks) -> Clicks:
        at, not_at = (
            tuple(self.placed(*spot) for point in points for spot in self.spots(point))
            for points in (clicks.at, clicks.not_at)
        )
        return clicks._replace(at=at, not_at=not_at)

    def keep_only(self, points: set[Point]) -> None:
        self.ties = {point: ties for point, ties in self.ties.items() if point in points}

    def save(self, layers: Iterable[LayerNode]) -> None:
        for obj, member in self.present.items():
            if member.token not in _tokens(obj):
                obj[TOKENS] = " ".join([*_tokens(obj), member.token])
        members = [asdict(member) for member in self.all]
        text = json.dumps({"members": members, "ties": [*self.ties.items()], "barred": self.barred})
        for layer in layers:
            if layer.tree.get(_SAVED) != text:
                layer.tree[_SAVED] = text


def _is_local(obj: Object) -> bool:
    return not (mesh_of(obj).library or mesh_of(obj).override_library)


def _tokens(obj: Object) -> list[str]:
    return str(obj.get(TOKENS, "")).split()
