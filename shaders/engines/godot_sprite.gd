# A layered sprite. Made by Colorway.
@tool
extends Node2D

## The colorway of all its layers, from 0.
@export_range(0, 255) var colorway := 0:
	set(number):
		colorway = number
		for layer in find_children("*", "Sprite2D", true, false):
			if layer.has_method("show_colorway"):
				layer.show_colorway(number)
