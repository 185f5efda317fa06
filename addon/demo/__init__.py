"""The built-in example: a toy rocket, modeled and painted by code."""
