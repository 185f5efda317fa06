"""Recipes, images, palette files and engine exports."""
