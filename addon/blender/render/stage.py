"""The scene that Render All renders: a copy of the user's, so that theirs keeps its settings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Material, Object

from ...color.pixels import Pixels, convert
from ...color.tone_curve import true_to_color
from ...errors import CanceledError, ColorwayError
from ...files.images import read_image
from ..data import working_space
from ..data.links import nodes_of, within
from ..data.operators import run_operator
from ..data.temporary import Temporary
from ..material.shaders import shader_colors
from .framing import framing_camera
from .options import SMALLEST, STUDIO_SAMPLES, STUDIO_SIZE, RenderOptions
from .scene_setup import SceneSetup
from .studio_light import StudioLight

_FADING = ("AgX", "Filmic")  # View transforms that take a swatch far from its color.


class Stage:
    def __init__(
        self,
        temporary: Temporary,
        objects: Sequence[Object],
        materials: Sequence[Material],
        setup: SceneSetup,
        options: RenderOptions,
    ) -> None:
        self._temporary, self._setup, self._options = temporary, setup, options
        self._folder, self._layer = temporary.folder(), bpy.context.view_layer.name
        if not any(image.type == "RENDER_RESULT" for image in bpy.data.images):
            temporary.callback(_remove_render_result)
        model = [obj for obj in objects if obj not in setup.lights or obj.instance_collection]
        self.cameras = setup.cameras or [framing_camera(temporary, model)]
        self._scene = temporary.block(bpy.context.scene.copy())
        self._light = None if setup.is_lit else StudioLight(temporary)
        self._is_unlit = all(map(_is_unlit, materials))
        is_faded = self._scene.view_settings.view_transform in _FADING
        self._has_own_view = not options.true_colors or (setup.is_lit and not is_faded)
        if not setup.cameras:
            self._keep_only([*objects, *setup.lights, *self.cameras])
        self._set_layers()
        self._set_size()
        self._set_engine(materials)
        self._set_output()

    def _keep_only(self, objects: Sequence[Object]) -> None:
        top = self._scene.collection
        for child in list(top.children):
            top.children.unlink(child)
        for obj in list(top.objects):
            top.objects.unlink(obj)
        for obj in dict.fromkeys(objects):
            top.objects.link(obj)

    def _set_layers(self) -> None:
        scene = self._scene
        scene.render.use_single_layer = False
        scene.timeline_markers.clear()  # They would choose the camera.
        for layer in scene.view_layers:
            _set(layer, use=layer.name == self._layer, material_override=None, samples=0)
            if self._light:
                _set(layer, world_override=None)
        if self._light:
            scene.world = self._light.world
        if scene.animation_data:  # Keyframes would bring back the settings that are changed here.
            scene.animation_data.action = None

    def _set_size(self) -> None:
        render = self._scene.render
        if self._setup.cameras:
            size = np.array([render.resolution_x, render.resolution_y], float)
            longer = self._options.size or size.max() * render.resolution_percentage / 100
            width, height = (max(round(k), SMALLEST) for k in (size * longer / size.max()).tolist())
        else:
            width = height = self._options.size or STUDIO_SIZE
            _set(render, pixel_aspect_x=1, pixel_aspect_y=1, use_motion_blur=False)
        _set(render, resolution_x=width, resolution_y=height, resolution_percentage=100)

    def _set_engine(self, materials: Sequence[Material]) -> None:
        """Cycles needs no GPU. EEVEE is for toon shaders, and for scenes that were lit with it."""
        scene, samples = self._scene, self._options.samples
        engine = str(scene.render.engine)
        has_gpu = not bpy.app.background
        if "EEVEE" in engine and (
            (self._setup.is_lit and has_gpu) or any(map(_is_toon, materials))
        ):
            scene.eevee.taa_render_samples = samples or scene.eevee.taa_render_samples
            return
        if "cycles" not in scene.bl_rna.properties:
            raise ColorwayError("Render All needs Cycles; enable it under Add-ons")
        cycles = scene.cycles
        can_denoise = import_module("_cycles").with_openimagedenoise  # Not in every Linux's build.
        if engine != "CYCLES" or not self._setup.is_lit:
            _set(scene.render, engine="CYCLES")
            _set(cycles, samples=STUDIO_SAMPLES * (1 if can_denoise else 4), film_exposure=1)
            _set(cycles, use_adaptive_sampling=True, adaptive_threshold=0.02, use_denoising=True)
            _set(cycles, denoising_prefilter="FAST", denoising_quality="BALANCED")
        _set(cycles, use_denoising=cycles.use_denoising and can_denoise)
        _set(cycles, samples=samples or cycles.samples)

    def _set_output(self) -> None:
        render, image = self._scene.render, self._scene.render.image_settings
        # The compositor could add a background, or write files of its own.
        _set(render, use_compositing=False, use_sequencer=False, use_border=False, use_stamp=False)
        _set(render, use_multiview=False, use_render_cache=False, use_persistent_data=False)
        _set(render, film_transparent=True, use_file_extension=False)
        if bpy.app.version >= (5, 0, 0):
            _set(image, media_type="IMAGE")
        format, depth = ("PNG", "8") if self._has_own_view else ("OPEN_EXR", "16")
        _set(image, file_format=format, color_mode="RGBA", color_depth=depth)
        _set(image, color_management="FOLLOW_SCENE", exr_codec="NONE", use_preview=False)

    @property
    def _file(self) -> Path:
        return self._folder / ("render.png" if self._has_own_view else "render.exr")

    def render(self, camera: Object, as_job: bool = False) -> Iterator[None]:
        """As a job, it runs beside the window, and this yields until it is done."""
        self._scene.camera = camera
        if self._light:
            self._light.face(camera.matrix_world)
        self._file.unlink(missing_ok=True)
        self._scene.render.filepath = str(self._file)
        name = self._scene.name
        if as_job:
            self._temporary.set(bpy.context.preferences.view, "render_display_type", "NONE")
            bpy.ops.render.render("INVOKE_DEFAULT", scene=name, write_still=True)
            while is_rendering():
                yield
        else:
            run_operator(bpy.ops.render.render, "The render failed", scene=name, write_still=True)
        if not self._file.exists():
            raise CanceledError("The render was stopped; nothing was written")

    def picture(self) -> Pixels:
        """Of the last render, in 8 bits."""
        pixels = read_image(self._file)
        if self._has_own_view:
            return pixels
        working_space.make_rec709(pixels)
        if self._setup.is_lit:
            pixels[..., :3] *= 2**self._scene.view_settings.exposure
        return convert(pixels if self._is_unlit else true_to_color(pixels), np.uint8)


def is_rendering() -> bool:
    """Unlike `is_job_running`, this also knows of a render that waits for its turn."""
    windows = bpy.context.window_manager.windows
    return any(k.bl_idname == "RENDER_OT_render" for each in windows for k in each.modal_operators)


def _set(settings: object, **values: object) -> None:
    """Also for what Cycles adds at run time, which no type stub lists."""
    for name, value in values.items():
        setattr(settings, name, value)


def _remove_render_result() -> None:
    bpy.data.batch_remove([image for image in bpy.data.images if image.type == "RENDER_RESULT"])


def _is_toon(material: Material) -> bool:
    return any(node.type == "SHADERTORGB" for node in within(nodes_of(material)))


def _is_unlit(material: Material) -> bool:
    """Such as a sprite, which reflects nothing and renders in its own colors."""
    with suppress(ColorwayError):
        return all(color.role == "unlit" for color in shader_colors(material))
    return False
