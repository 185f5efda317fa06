"""The operations a method is written in, and their numpy and shader-text back ends."""
