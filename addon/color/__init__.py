"""Color spaces, ramps, palettes and pixels."""
