"""Model files and game shaders, in and out."""
