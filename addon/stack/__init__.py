"""Layers and recipes as plain data, compiled to one program and run in numpy."""
