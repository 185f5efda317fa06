"""Many models, each to its own file. All files are written or none."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bpy.types import Object

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.output import OutputError, Outputs
from ..data import images
from . import selection
from .model_export import ExportSettings, Report, check_layered, export_paths, write_model
from .shared_work import SharedWork


class Pack:
    """Gathers what there is to say about each model, so that one run names all that is wrong."""

    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}
        self._failures: list[str] = []
        self._count = 0

    @contextmanager
    def model(self, name: str) -> Iterator[list[str]]:
        """Yields a list for the model's notes."""
        notes: list[str] = []
        self._count += 1
        try:
            yield notes
        except OutputError:
            raise
        except ColorwayError as error:
            self._failures.append(
                str(error) if str(error).startswith(f"{name}:") else f"{name}: {error}"
            )
        for note in notes:
            self._notes.setdefault(note, []).append(name)

    def check(self) -> None:
        if not self._failures:
            return
        if self._count == 1:
            raise ColorwayError(self._failures[0])
        count, causes = f"{len(self._failures)} of {self._count} models", "; ".join(self._failures)
        raise ColorwayError(f"Nothing was written, because of {count}: {causes}")

    @property
    def notes(self) -> list[str]:
        def who(names: list[str]) -> str:
            return names[0] + (f" and {len(names) - 1} more" if names[1:] else "")

        if self._count == 1:
            return list(self._notes)
        return [f"{who(names)}: {note}" for note, names in self._notes.items()]


class SceneModel(NamedTuple):
    root: Object
    objects: list[Object]
    path: Path


class ScenePack:
    """Each of the objects that has none of the others above it is a model, with all below it."""

    def __init__(
        self,
        objects: Sequence[Object],
        folder: Path,
        suffix: str,
        settings: ExportSettings,
        at_origin: bool = True,
    ) -> None:
        self.settings, self.at_origin = settings, at_origin
        settings.check(folder, suffix)
        groups, chosen = dict[Object, list[Object]](), set(objects)
        below = (child for obj in objects for child in obj.children_recursive)
        everything = list(dict.fromkeys([*objects, *below]))
        check_layered(everything, settings)
        for obj in everything:
            groups.setdefault(_topmost(obj, chosen), []).append(obj)
        shown = set(filter(_has_surface, selection.shown(everything)))
        roots = sorted((k for k in groups if not shown.isdisjoint(groups[k])), key=lambda k: k.name)
        names = distinct_names([root.name for root in roots])
        self.models = [
            SceneModel(root, groups[root], folder / f"{name}{suffix}")
            for root, name in zip(roots, names, strict=True)
        ]
        hidden = [k for k in groups if k not in roots and any(map(_has_surface, groups[k]))]
        self.report = Report([], selection.hidden_notes(hidden))

    @property
    def paths(self) -> list[Path]:
        return [k for each in self.models for k in export_paths(*each[1:], self.settings)]

    def steps(self) -> Generator[float, None, None]:
        """Yields the share that is done. Closing it early, like any failure, leaves no file."""
        pack = Pack()
        with Outputs(images.files_in_use()) as outputs, SharedWork() as work:
            for number, (root, objects, path) in enumerate(self.models):
                yield number / len(self.models)
                with pack.model(root.name) as notes:
                    origin = root if self.at_origin else None
                    notes += write_model(objects, path, self.settings, outputs, work, origin)
            pack.check()
        self.report = Report(outputs.paths, [*self.report.notes, *pack.notes])


def _topmost(obj: Object, chosen: set[Object]) -> Object:
    """A mesh also belongs to the rig that deforms it."""
    line = [obj]
    while (above := line[-1].parent or line[-1].find_armature()) and above not in line:
        line.append(above)
    return next(each for each in reversed(line) if each in chosen)


def _has_surface(obj: Object) -> bool:
    return obj.type in ("MESH", "CURVE", "SURFACE", "FONT", "META") or bool(obj.instance_collection)
