"""Colorway, as a Blender extension and as the Python package `colorway`.

Nothing is imported here until it is needed, so that the command line starts without bpy.
"""


def register() -> None:
    from .addon import ui

    ui.register()


def unregister() -> None:
    from .addon import ui

    ui.unregister()


# Blender's glTF exporter looks for these two here.


def glTF2_pre_export_callback(settings: dict[str, object]) -> None:
    from .addon.blender.models import gltf_hook

    gltf_hook.before_export(settings)


def glTF2_post_export_callback(settings: dict[str, object]) -> None:
    from .addon.blender.models import gltf_hook

    gltf_hook.after_export()
