"""Shows stacks before they are baked: thumbnails, the Image Editor and Solid mode."""
