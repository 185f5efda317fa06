# Draws each shot of shots.json with an exported material, and saves the pictures as raw RGBA.
extends SceneTree

const AT_ONCE = 60  # Nodes. The Compatibility renderer has few places for instance values.
var materials = {}  # Keeps each shader compiled.


func _initialize():
	var shots = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	var facts = []
	while shots:
		var views = []
		var nodes = 0
		while shots and nodes < AT_ONCE:
			nodes += shots[0].instances.size()
			views.append(view_of(shots.pop_front()))
		await process_frame
		await RenderingServer.frame_post_draw
		for view in views:
			facts.append(save(view, facts.size()))
			view.free()
	FileAccess.open("res://out/facts.json", FileAccess.WRITE).store_string(JSON.stringify(facts))
	quit()


func save(view, number):
	var image = view.get_texture().get_image()
	if view.use_hdr_2d:
		image.convert(Image.FORMAT_RGBAF)
	else:
		image.convert(Image.FORMAT_RGBA8)
	FileAccess.open("res://out/%d" % number, FileAccess.WRITE).store_buffer(image.get_data())
	var calls = view.get_render_info(
		Viewport.RENDER_INFO_TYPE_CANVAS, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)
	var textures = {}
	for path in view.get_meta("inspect"):
		var stored = load(path).get_image()
		var mipmaps = stored.has_mipmaps()
		stored.clear_mipmaps()
		stored.convert(Image.FORMAT_RGBAF)
		textures[path] = [mipmaps, Marshalls.raw_to_base64(stored.get_data())]
	return {"draw_calls": calls, "textures": textures}


func view_of(shot):
	var view = SubViewport.new()
	view.size = Vector2i(shot.width * shot.instances.size(), shot.height)
	view.transparent_bg = shot.use in ["2d", "tiles", "scene"]
	view.use_hdr_2d = shot.parameters.get("hdr_2d", false)
	view.disable_3d = shot.use != "3d"
	view.own_world_3d = shot.use == "3d"
	view.positional_shadow_atlas_size = 0
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.set_meta("inspect", shot.inspect)
	root.add_child(view)
	if shot.use == "3d":
		add_camera(view)
	var material = material_of(shot)
	for place in shot.instances.size():
		var instance = shot.instances[place]
		var node = call("node_" + shot.use, shot, instance, place, view)
		if shot.use != "scene":
			node.set("material_override" if shot.use == "3d" else "material", material)
		var parent = CanvasGroup.new() if "grouped" in instance else Node2D.new()
		parent.modulate = color_of(instance.get("parent_modulate", [1, 1, 1, 1]))
		view.add_child(parent)
		parent.add_child(node)
		for name in instance.get("set", {}):
			node.set_instance_shader_parameter(name, int(instance["set"][name]))
	return view


func material_of(shot):
	if not shot.material:  # What Godot makes of a baked texture.
		var plain = StandardMaterial3D.new()
		plain.albedo_texture = load(shot.texture)
		plain.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
		plain.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		return plain
	var material = materials.get_or_add(shot.material, load(shot.material)).duplicate()
	for name in shot.parameters:
		material.set_shader_parameter(name, shot.parameters[name])
	return material


func add_camera(view):
	view.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
	var camera = Camera3D.new()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = view.size.y
	camera.position = Vector3(view.size.x / 2.0, 0, 10)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	view.add_child(camera)


func node_3d(shot, instance, place, _view):
	var quad = QuadMesh.new()
	quad.size = Vector2(shot.width, shot.height)
	var arrays = quad.get_mesh_arrays()
	if "color" in instance:
		arrays[Mesh.ARRAY_COLOR] = PackedColorArray(four(color_of(instance.color)))
	if "uv" in instance:
		arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(four(Vector2(instance.uv[0], instance.uv[1])))
	if "turned_uv2" in instance:
		var turned = Array(arrays[Mesh.ARRAY_TEX_UV]).map(func(uv): return Vector2.ONE - uv)
		arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(turned)
	var node = MeshInstance3D.new()
	node.rotation.y = PI if "from_behind" in instance else 0.0
	node.mesh = ArrayMesh.new()
	node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	node.position.x = (place + 0.5) * shot.width
	return node


func node_2d(shot, instance, place, _view):
	var texture = load(shot.texture)
	var node = Sprite2D.new()
	node.centered = false
	if "region" in instance:
		node.region_enabled = true
		var size = texture.get_size()
		node.region_rect = Rect2(Vector2(instance.region[0], instance.region[1]) * size, size)
	node.texture = texture
	node.self_modulate = color_of(instance.get("modulate", [1, 1, 1, 1]))
	node.scale = Vector2(shot.width, shot.height) / texture.get_size()
	node.position.x = place * shot.width
	return node


func node_tiles(shot, _instance, place, _view):
	var atlas = TileSetAtlasSource.new()
	atlas.texture = load(shot.texture)
	atlas.texture_region_size = Vector2i(shot.width, shot.height)
	atlas.use_texture_padding = false
	atlas.create_tile(Vector2i.ZERO)
	var node = TileMapLayer.new()
	node.tile_set = TileSet.new()
	node.tile_set.tile_size = atlas.texture_region_size
	node.set_cell(Vector2i.ZERO, node.tile_set.add_source(atlas), Vector2i.ZERO)
	node.position.x = place * shot.width
	return node


func node_scene(shot, instance, place, _view):
	var node = load(shot.scene).instantiate()
	if "colorway" in instance:
		node.colorway = int(instance.colorway)
	if "gradient" in instance:
		node.get_child(0).gradient = int(instance.gradient)
	node.position.x = place * shot.width
	return node


func node_screen(shot, _instance, place, view):
	view.add_child(node_2d(shot, {}, place, view))
	var node = ColorRect.new()
	node.size = view.size
	return node


func color_of(parts):
	return Color(parts[0], parts[1], parts[2], parts[3])


func four(value):
	return [value, value, value, value]
