"""Render All: a picture of each colorway, and the line sheet that shows them."""
