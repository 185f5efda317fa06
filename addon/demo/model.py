"""The rocket as a Blender object."""

import bpy
import numpy as np
from bpy.types import Context, Material, Mesh, Object, ShaderNodeTexImage

from ..blender.data.images import new_image
from ..blender.data.links import new_node, with_nodes
from .shape import PARTS, Field, Piece
from .texture import paint

NAME = "Rocket"


def add_model(context: Context) -> Object:
    """Adds the rocket at the origin, as the active and only selected object."""
    mesh = _mesh()
    mesh.materials.append(_material())
    model = bpy.data.objects.new(NAME, mesh)
    assert context.collection and context.view_layer
    context.collection.objects.link(model)
    for other in context.selected_objects or ():
        other.select_set(False)
    model.select_set(True)
    context.view_layer.objects.active = model
    return model


def _corners(part: Piece, turn: float) -> Field:
    """x, y, z, u and v at each corner of each quad: (quads, 4, 5)."""
    u, v = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in part.segments))
    x, y, z = part.surface(u, v)
    turned = (x + 1j * y) * np.exp(2j * np.pi * turn)
    grid = np.dstack([turned.real, turned.imag, z, *part.to_texture(u, v)])
    quads = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
    return np.stack(quads, axis=2).reshape(-1, 4, 5)


def _mesh() -> Mesh:
    corners = np.concatenate([_corners(part, turn) for part in PARTS for turn in part.turns])
    # Corners that meet share a vertex, so that shading is smooth across the UV seams.
    places = corners[..., :3].reshape(-1, 3).round(5) + 0.0
    vertices, index = np.unique(places, axis=0, return_inverse=True)
    quads = index.reshape(-1, 4)
    kept = quads != np.roll(quads, 1, axis=1)  # at a pole, a quad is a triangle
    faces = [quad[keep].tolist() for quad, keep in zip(quads, kept, strict=True)]
    mesh = bpy.data.meshes.new(NAME)
    mesh.from_pydata(vertices.tolist(), [], faces, shade_flat=False)
    mesh.uv_layers.new().uv.foreach_set("vector", corners[kept][:, 3:].ravel().tolist())
    return mesh


def _material() -> Material:
    material = bpy.data.materials.new(NAME)
    tree = with_nodes(material)
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = 0.32
    texture = new_node(tree, ShaderNodeTexImage)
    texture.image = new_image(NAME.lower(), paint())
    texture.location = (shader.location.x - 320, shader.location.y)
    assert texture.outputs
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return material
