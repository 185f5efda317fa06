"""Starts a real Blender window with the built extension, and runs a scenario in it.

By hand, to look at screenshots:  python tests/window/harness.py SCRIPT [FUNCTION] [-o DIR]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SHARED = ROOT.parent / "shared"
NO_BLENDER = "no Blender with a window: set COLORWAY_BLENDER to its executable"
# Blender only prints these, and carries on.
COMPLAINTS = (
    "Traceback (most recent call last)",
    "property not found",
    "unknown operator",
    "operator missing srna",
)
TIMEOUT = 1200  # seconds; the first start on a virtual screen downloads Blender


class ScenarioError(AssertionError):
    pass


def blender():
    """The command that opens a Blender window, or None."""
    virtual_screen = SHARED / "tools" / "blender-gui"
    if os.environ.get("COLORWAY_BLENDER"):
        return os.environ["COLORWAY_BLENDER"]
    return str(virtual_screen) if virtual_screen.exists() else None


def run_scenario(package, folder, script, function="steps", **arguments):
    """Runs the generator `function(ui, **arguments)` of `script`, and returns what it returns.

    `folder` is its working directory, and receives the screenshots and blender.log.
    """
    script = HERE / script
    # Copies, since a Blender on a virtual screen sees little but its working directory.
    inputs = folder / "inputs"
    shutil.rmtree(inputs, ignore_errors=True)
    (folder / "failure.png").unlink(missing_ok=True)
    shutil.copytree(HERE, inputs, ignore=shutil.ignore_patterns("__pycache__"))
    job = {
        "package": shutil.copy(package, inputs),
        "script": shutil.copy(script, inputs / "scenario.py"),
        "function": function,
        "arguments": arguments,
        "assets": SHARED / "assets",
    }
    (inputs / "job.json").write_text(json.dumps(job, default=str))
    status, log = _start(folder, inputs)
    result = inputs / "result.json"
    if status or any(text in log for text in COMPLAINTS) or not result.exists():
        raise ScenarioError(f"{script.name}:{function} failed with status {status}:\n{log}")
    shutil.rmtree(inputs / "profile")
    return json.loads(result.read_text())


def _start(folder, inputs):
    (inputs / "profile").mkdir()
    variables = {**os.environ, "BLENDER_USER_RESOURCES": str(inputs / "profile")}
    variables.pop("PYTHONPATH", None)
    command = [blender(), "--factory-startup", "-noaudio", "--enable-event-simulate"]
    command += ["--python-exit-code", "1", "--python", str(inputs / "runner.py")]
    log = folder / "blender.log"
    with log.open("wb") as file:
        done = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT,
        )
    return done.returncode, log.read_text(errors="replace")


def build_zip(folder):
    """The extension for this machine, as `tools/dev.py build` makes it."""
    command = [sys.executable, ROOT / "tools" / "dev.py", "build", "--platform", "here"]
    subprocess.run([*command, "-o", folder], check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("*.zip"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("function", nargs="?", default="steps")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR")
    options = parser.parse_args()
    if not blender():
        sys.exit(NO_BLENDER)
    folder = (options.output or Path(tempfile.mkdtemp(prefix="colorway-window-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        package = build_zip(Path(scratch))
        try:
            result = run_scenario(package, folder, options.script.resolve(), options.function)
            print((folder / "blender.log").read_text(errors="replace"), f"Returned: {result}")
        except ScenarioError as error:
            sys.exit(str(error))
        finally:
            print(*sorted(folder.glob("*.png")), sep="\n")


if __name__ == "__main__":
    main()
