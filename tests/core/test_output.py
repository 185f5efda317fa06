import itertools
import os
import subprocess
import sys
import threading
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from colorway.addon import limits
from colorway.addon.errors import ColorwayError
from colorway.addon.files.file_names import NAME_BYTES, distinct_names, safe_name
from colorway.addon.files.output import Outputs
from colorway.addon.files.reading import read_small
from hypothesis import given
from hypothesis import strategies as st

posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links or resource limits")


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def test_files_appear_only_at_the_end(tmp_path):
    (tmp_path / "old.png").write_bytes(b"old")
    paths = [tmp_path / "old.png", tmp_path / "a/b/new.png"]
    with Outputs() as outputs:
        for path in paths:
            outputs.write(path, b"new")
        assert paths[0].read_bytes() == b"old"
        assert not paths[1].exists()
    assert tree(tmp_path) == {"old.png": b"new", "a": None, "a/b": None, "a/b/new.png": b"new"}
    assert outputs.paths == paths


@pytest.mark.parametrize("error", [ColorwayError, KeyboardInterrupt, GeneratorExit])
def test_a_failure_leaves_nothing(tmp_path, error):
    (tmp_path / "old.png").write_bytes(b"old")
    (tmp_path / "empty").mkdir()
    with pytest.raises(error), Outputs() as outputs:
        for name in ("old.png", "a/b/new.png", "empty/new.png"):
            outputs.write(tmp_path / name, b"new")
        raise error
    assert tree(tmp_path) == {"old.png": b"old", "empty": None}
    assert outputs.paths == []


def test_files_beside_a_staged_one_come_along(tmp_path):
    with Outputs() as outputs:
        staged = outputs.stage(tmp_path / "model.gltf")
        assert staged.name == "model.gltf"
        staged.write_bytes(b"1")
        staged.with_suffix(".bin").write_bytes(b"2")
        (staged.parent / "maps").mkdir()
        (staged.parent / "maps/a.png").write_bytes(b"3")
    assert tree(tmp_path) == {
        "model.gltf": b"1",
        "model.bin": b"2",
        "maps": None,
        "maps/a.png": b"3",
    }
    assert [path.name for path in outputs.paths] == ["model.gltf", "a.png", "model.bin"]


def test_a_failure_while_publishing_puts_everything_back(tmp_path):
    for name in ("a.obj", "z.png"):
        (tmp_path / name).write_bytes(b"old")
    with pytest.raises(ColorwayError, match=r"z\.png.*input"), Outputs() as outputs:
        staged = outputs.stage(tmp_path / "a.obj")
        (staged.parent / "maps").mkdir()
        for name in ("a.obj", "b.mtl", "maps/c.png", "z.png"):
            (staged.parent / name).write_bytes(b"new")
        outputs.protect([tmp_path / "z.png"])
    assert tree(tmp_path) == {"a.obj": b"old", "z.png": b"old"}


def test_a_file_that_a_scanner_holds_for_a_moment(tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(b"old")
    replace, refusals = os.replace, [1, 1, 0, 1, 0, 1]

    def held(*paths):
        if refusals and refusals.pop(0):
            raise PermissionError(13, "in use")
        replace(*paths)

    monkeypatch.setattr(os, "replace", held)
    with Outputs() as outputs:
        for name in ("a.png", "b.png"):
            outputs.write(tmp_path / name, b"new")
    assert tree(tmp_path) == {"a.png": b"new", "b.png": b"new"} and not refusals


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to move an open file")
def test_files_that_windows_holds_open(tmp_path, monkeypatch):
    def write(data):
        with Outputs() as outputs:
            for name in ("a.png", "b.png"):
                outputs.write(tmp_path / name, data)

    write(b"1")
    threading.Timer(0.3, (tmp_path / "b.png").open("rb").close).start()
    write(b"2")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with (tmp_path / "b.png").open("rb"), pytest.raises(ColorwayError, match=r"b\.png: cannot"):
        write(b"3")
    assert tree(tmp_path) == {"a.png": b"2", "b.png": b"2"}


@pytest.mark.parametrize("step", range(5))
def test_an_interrupt_after_any_rename_puts_everything_back(tmp_path, monkeypatch, step):
    for name in ("a.png", "c.png"):
        (tmp_path / name).write_bytes(b"old")
    replace, steps = os.replace, itertools.count()

    def interrupted(*paths):
        replace(*paths)
        if next(steps) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), Outputs() as outputs:
        for name in ("a.png", "b.png", "c.png"):
            outputs.write(tmp_path / name, b"new")
    assert tree(tmp_path) == {"a.png": b"old", "c.png": b"old"}


@pytest.mark.parametrize(
    "name",
    [
        "in.png",
        "hard.png",
        "a/../in.png",
        pytest.param("soft.png", marks=posix),
        pytest.param("here/in.png", marks=posix),
    ],
)
def test_an_input_is_refused_under_any_name(tmp_path, name):
    source = tmp_path / "in.png"
    source.write_bytes(b"old")
    (tmp_path / "hard.png").hardlink_to(source)
    if os.name == "posix":  # Windows lets only administrators make these.
        (tmp_path / "soft.png").symlink_to(source)
        (tmp_path / "here").symlink_to(tmp_path)
    before = set(tmp_path.iterdir())
    with pytest.raises(ColorwayError, match="overwrite an input"), Outputs([source]) as outputs:
        outputs.write(tmp_path / name, b"new")
    assert source.read_bytes() == b"old"
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("name", ["file/a.png", "folder"])
def test_a_place_that_cannot_be_written(tmp_path, name):
    (tmp_path / "file").write_bytes(b"old")
    (tmp_path / "folder").mkdir()
    with pytest.raises(ColorwayError, match="cannot be written") as caught, Outputs() as outputs:
        outputs.write(tmp_path / "made/a.png", b"new")
        outputs.write(tmp_path / name, b"new")
    assert str(caught.value).startswith(str(tmp_path / name))
    assert tree(tmp_path) == {"file": b"old", "folder": None}


FULL_DISK = """
import resource, sys
from pathlib import Path
from addon.errors import ColorwayError
from addon.files.output import Outputs
folder = Path(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    with Outputs() as outputs:
        outputs.write(folder / "made/small.png", bytes(10))
        {}
except ColorwayError as error:
    print(error)
"""


@posix
@pytest.mark.parametrize(
    "step",
    [
        'outputs.write(folder / "old.png", bytes(5000))',
        'outputs.stage(folder / "old.png").write_bytes(bytes(5000))',
    ],
)
def test_a_full_disk(tmp_path, step):
    (tmp_path / "old.png").write_bytes(b"old")
    command = [sys.executable, "-c", FULL_DISK.format(step), tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path / "old.png")), done.stderr
    assert done.stdout.endswith("File too large\n")
    assert tree(tmp_path) == {"old.png": b"old"}


def test_permissions_are_ordinary(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a").write_bytes(b"")
    with Outputs() as outputs:
        outputs.write(tmp_path / "ours/a", b"")
    for name in ("", "a"):
        plain, ours = ((tmp_path / side / name).stat().st_mode for side in ("plain", "ours"))
        assert ours == plain


def test_threads_can_write_at_once(tmp_path):
    wanted = {f"{k % 5}/{k}": bytes([k]) for k in range(100)}
    with Outputs() as outputs, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: outputs.write(tmp_path / name, wanted[name]), wanted))
    assert tree(tmp_path) == wanted | dict.fromkeys("01234")


def test_one_output_never_replaces_another(tmp_path):
    with pytest.raises(ColorwayError, match="two different"), Outputs() as outputs:
        for data in (b"1", b"1", b"2"):
            outputs.write(tmp_path / "a.png", data)
    assert data == b"2"  # The same bytes twice are no conflict.
    assert tree(tmp_path) == {}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Red Team", "Red Team"),
        ("Красный 赤 v1.5", "Красный 赤 v1.5"),
        ("../../etc/passwd", "____etc_passwd"),
        ('a\\b:"c"\n', "a_b__c__"),
        ("nul.txt", "_nul.txt"),
        ("COM1", "_COM1"),
        ("Console", "Console"),
        (" .hidden. ", "hidden"),
        ("-rf", "rf"),
        ("", "unnamed"),
        ("赤" * 200, "赤" * 33),
    ],
)
def test_safe_names(text, name):
    assert safe_name(text) == name


def test_names_that_a_file_system_would_merge():
    names = ["Red", "red", "red_2", "a/b", "a\\b", "caf\u00e9", "cafe\u0301"]
    assert distinct_names(names) == ["Red", "red_3", "red_2", "a_b", "a_b_2", "café", "café_2"]


@given(st.lists(st.text(max_size=120) | st.text("aA./_2 ßsSé\u0301", max_size=3), max_size=20))
def test_any_names_give_safe_distinct_stems(names):
    stems = distinct_names(names)
    assert len({unicodedata.normalize("NFD", stem).casefold() for stem in stems}) == len(names)
    for stem in stems:
        assert 0 < len(stem.encode()) <= NAME_BYTES + 3
        assert not set(stem) & set("/\\:*?\"'<>|\0\n")
        assert ".." not in stem and stem == stem.strip(" .")


def test_small_files(tmp_path):
    path = tmp_path / "a.gpl"
    with pytest.raises(ColorwayError, match=r"a\.gpl: cannot be read: No such file"):
        read_small(path)
    path.write_bytes(b"abc")
    assert read_small(path) == b"abc"
    os.truncate(path, limits.SMALL_FILE_BYTES + 1)
    with pytest.raises(ColorwayError, match="the limit is 16 MB"):
        read_small(path)
