# One layer of a layered sprite. Made by Colorway.
@tool
extends Sprite2D

## Which of the atlas's gradients colors this layer, from 0.
@export_range(0, 127, 1, "or_greater") var gradient := 0:
	set(number):
		gradient = number
		_move_region(Vector2.AXIS_Y, number)


func show_colorway(number: int) -> void:
	_move_region(Vector2.AXIS_X, number)


# The shader counts how many whole textures the region is moved by. Unlike a color, that is not
# changed by modulate, and all such sprites are drawn in one batch.
func _move_region(axis: int, textures: int) -> void:
	if texture:
		var side := texture.get_size()[axis]
		region_rect.position[axis] = fposmod(region_rect.position[axis], side) + textures * side
