"""Color spaces, ramps, palettes and the analysis of pixels."""
