"""The nodes that render a stack, kept in step with its values."""
