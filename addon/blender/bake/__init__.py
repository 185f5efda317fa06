"""Baking: what to make (`plan`), from what (`inputs`), its images (`run`) and `materials`."""
