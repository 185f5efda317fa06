"""With this folder on the path, `import colorway` gives the checkout, whatever that is called."""

from pathlib import Path
from runpy import run_path

# It puts the real package in this module's place.
run_path(str(Path(__file__).parents[2] / "tests" / "support" / "checkout.py"))
