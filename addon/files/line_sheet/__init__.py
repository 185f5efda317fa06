"""A line sheet: each colorway's pictures and colors, as one HTML page or as a table."""
