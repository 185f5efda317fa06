"""Makes the checkout importable as `colorway`, whatever its folder is called."""

import importlib.util
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"

spec = importlib.util.spec_from_file_location(
    "colorway", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
)
sys.modules["colorway"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["colorway"])


def python(code):
    """The command that runs code in a new process, which can import `colorway` too."""
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import checkout\n{code}",
    ]
