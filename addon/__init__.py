"""Colorway: recolor one texture into many."""
