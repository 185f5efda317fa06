"""One run of Render All: to a folder of pictures, a line sheet, or the sheet's table."""

from collections.abc import Collection, Generator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Material, Object

from ...choices import SHEET_SUFFIXES
from ...errors import ColorwayError
from ...files.file_names import distinct_names, safe_name
from ...files.images import encode_image
from ...files.line_sheet.content import Card
from ...files.line_sheet.page import page_html
from ...files.line_sheet.pictures import page_pictures
from ...files.line_sheet.table import table_csv
from ...files.output import Outputs
from ...stack.recipe import UNNAMED
from ..data import images, owned
from ..data.saved import live_of
from ..data.temporary import Temporary, object_mode
from ..export import instances, selection
from ..export.model_export import ExportSettings, Report, export_model
from ..material.stack import Stack, check_images, has_layers, materials_of
from .chips import chips_of
from .options import RenderOptions
from .scene_setup import SceneSetup
from .stage import Stage
from .switching import Switcher, lists_of

Steps = Generator[float, None, None]
_STUDIO_VIEW = "Studio"
_VIEWER_TEXTURES = 1024  # Their longest side, so that a line sheet can still be sent by mail.


class RenderJob:
    """Plans and checks when it is made. It writes all files or none, and changes nothing else."""

    def __init__(
        self,
        objects: Sequence[Object],
        name: str,
        out: Path,
        options: RenderOptions = RenderOptions(),
        only: Collection[str] = (),
    ) -> None:
        """`name` is the model's. `only` names the colorways, unless all are wanted."""
        self._out, self._options, self._title = out, options, options.title or name
        is_file = out.suffix.lower() in SHEET_SUFFIXES and not out.is_dir()
        self._suffix = out.suffix.lower() if is_file else ""
        if options.viewer and self._suffix != ".html":
            raise ColorwayError(f"{out}: only a line sheet (.html) can hold the model to turn")
        self._objects = [obj for obj in selection.shown(objects) if not obj.hide_render]
        shown = map(live_of, instances.shown_materials(self._objects))
        self._materials = list(dict.fromkeys([*materials_of(self._objects), *shown]))
        self.notes: list[str] = []
        self.cards: list[Card] = []  # Those of a line sheet, once it is written.
        self._layered = self._checked(list(filter(has_layers, self._materials)))
        names = (name for each in lists_of(self._layered) for name in each.names)
        self.names = [k for k in dict.fromkeys(names) if k in only or not only] or [UNNAMED]
        self._setup = SceneSetup.around(options.studio)
        self._views = [camera.name for camera in self._setup.cameras] or [_STUDIO_VIEW]
        self._files = self._file_names(name)
        self.paths = [out] if is_file else [out / each for each in self._files.values()]

    def _checked(self, layered: list[Material]) -> list[Material]:
        """Those whose colorways can be shown."""
        if not layered:
            raise ColorwayError("Nothing to render: no visible object of these has a layer")
        local = [material for material in layered if material.is_editable]
        owned.check_editable((local or layered)[0])
        self.notes += [
            f"'{k.name}' is linked, and stays as it is" for k in layered if k not in local
        ]
        for material in local:
            check_images(Stack(material))
        return local

    def _file_names(self, model: str) -> dict[tuple[str, str], str]:
        """By colorway and view."""
        pairs = list(product(self.names, self._views))
        parts = [pair if len(self._views) > 1 else pair[:1] for pair in pairs]
        stems = distinct_names(["_".join(each) for each in parts])
        return {k: f"{safe_name(model)}_{v}.png" for k, v in zip(pairs, stems, strict=True)}

    def run(self, protected: Sequence[Path] = ()) -> Report:
        for _ in self.steps(protected):
            pass
        return Report(self.paths, self.notes)

    def steps(self, protected: Sequence[Path] = (), as_job: bool = False) -> Steps:
        """Yields the share that is done. Closing it cancels."""
        own = [Path(bpy.data.filepath)] if bpy.data.is_saved else []
        with Outputs([*protected, *own, *images.files_in_use()]) as outputs:
            # First, so that a file in the way is reported before the work.
            staged = [outputs.stage(path) for path in self.paths]
            if not self._suffix:
                yield from self._render(staged[0].parent, as_job)
            elif self._suffix == ".csv":
                outputs.write(self._out, table_csv(self._cards()))
            else:
                yield from self._write_page(outputs, as_job)

    def _render(self, folder: Path, as_job: bool) -> Steps:
        with Temporary() as temporary:
            temporary.enter_context(object_mode())
            switcher = Switcher(temporary, self._layered)
            stage = Stage(temporary, self._objects, self._materials, self._setup, self._options)
            cameras = dict(zip(self._views, stage.cameras, strict=True))
            for done, ((name, view), file) in enumerate(self._files.items()):
                yield (share := done / len(self._files))
                switcher.show(name)
                for _ in stage.render(cameras[view], as_job):
                    yield share
                (folder / file).write_bytes(encode_image(stage.picture()))
            yield 1.0

    def _cards(self) -> list[Card]:
        wearers = [*self._objects, *instances.instanced(self._objects)]
        chips = chips_of(self._layered, wearers, self.names)
        return [Card(name, chips[name]) for name in self.names]

    def _write_page(self, outputs: Outputs, as_job: bool) -> Steps:
        cards = self.cards = self._cards()
        with TemporaryDirectory(prefix="colorway-") as scratch:
            folder = Path(scratch)
            model = self._model(folder) if self._options.viewer else None
            yield from self._render(folder, as_job)
            for view in self._views:
                renders = [folder / self._files[name, view] for name in self.names]
                for card, picture in zip(cards, page_pictures(renders), strict=True):
                    card.pictures[view] = picture
        outputs.write(self._out, page_html(self._title, cards, model))

    def _model(self, folder: Path) -> bytes:
        path = folder / "model.glb"
        settings = ExportSettings(destination="web", format="webp", size=_VIEWER_TEXTURES)
        self.notes += export_model(self._objects, path, settings).notes
        return path.read_bytes()
