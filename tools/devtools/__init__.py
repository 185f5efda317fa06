"""The set-up behind tools/dev.py. Standard library only, on Python 3.9 and newer."""
