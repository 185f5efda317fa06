"""The tests in this folder run where bpy is not installed."""

import subprocess
from pathlib import Path

import pytest
from checkout import ROOT, python


def test_no_test_can_import_blender():
    with pytest.raises(ImportError):
        __import__("bpy")


def test_no_test_module_imports_blender():
    folder = Path(__file__).parent
    script = (
        f"sys.modules['bpy'] = None; sys.path += [{str(ROOT / 'tests')!r}, {str(folder)!r}]\n"
        f"for name in {[path.stem for path in folder.glob('test_*.py')]}: __import__(name)"
    )
    done = subprocess.run(python(script), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
