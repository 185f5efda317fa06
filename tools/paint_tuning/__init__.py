"""What tools/tune_paints.py is made of."""
