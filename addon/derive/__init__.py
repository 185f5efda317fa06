"""New textures and layers made from existing ones, and ready presets."""
