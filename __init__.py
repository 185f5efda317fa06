"""Colorway, as a Blender extension and as the Python package `colorway`.

Nothing is imported here until it is needed, so that the command line starts without bpy.
"""


def register() -> None:
    from .addon import ui

    ui.register()


def unregister() -> None:
    from .addon import ui

    ui.unregister()
