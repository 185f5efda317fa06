"""Proposes colorways from a palette, a photo, a harmony or chance. Needs numpy alone."""
