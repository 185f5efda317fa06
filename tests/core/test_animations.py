"""Animations keep every frame, with its timing and the loop."""

import json
import time
from pathlib import Path

import numpy as np
import pytest
from animation_files import BLUE, CLEAR, DARK, DURATIONS, RED, apng, by_pillow, gif, shown, walk
from colorway.addon import limits
from colorway.addon.cli import main
from colorway.addon.errors import ColorwayError
from colorway.addon.files.animation import Animation, decode_animation, read_animation
from colorway.addon.files.images import read_image
from colorway.addon.files.recipes import parse_recipe
from damage import damaged
from PIL import Image

FORMATS = ["gif", "png", "webp"]
GREEN, WHITE = (32, 160, 64, 255), (255, 255, 255, 255)
SWAP = ["--swap", "#c82828=#20a040"]
EXACT = {"method": "palette_swap", "from": ["#c82828"], "to": ["#20a040"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, frames, plays=0):
    durations = DURATIONS if len(frames) == len(DURATIONS) else [50] * len(frames)
    Path(name).write_bytes(Animation(frames, durations, plays).encode(name.split(".")[1]))
    return name


def look(*layers):
    Path("look.json").write_text(json.dumps({"layers": layers}))
    return ["--recipe", "look.json"]


def swapped(frames):
    return np.where((frames == RED).all(axis=-1, keepdims=True), np.uint8(GREEN), frames)


@pytest.mark.parametrize("background", [CLEAR, WHITE])
@pytest.mark.parametrize("given", FORMATS)
@pytest.mark.parametrize("wanted", FORMATS)
def test_every_frame_is_kept(given, wanted, background):
    name = save(f"walk.{given}", walk(background))
    assert main(["apply", name, *look(EXACT), "-o", f"out.{wanted}"]) == 0
    frames, durations, loop = by_pillow(f"out.{wanted}")
    assert np.array_equal(frames, swapped(walk(background)))
    assert (durations, loop) == (DURATIONS, 0)


@pytest.mark.parametrize(("plays", "in_gif"), [(0, 0), (1, None), (3, 2)])
def test_loops_count_as_viewers_do(plays, in_gif):
    for name, loop in {"a.gif": in_gif, "a.png": plays, "a.webp": plays}.items():
        assert by_pillow(save(name, walk(), plays))[2] == loop
        assert read_animation(name).plays == plays


@pytest.mark.parametrize("format", [*FORMATS, "png_indexed"])
@pytest.mark.parametrize("seed", range(12))
def test_random_animations_read_back(format, seed):
    random = np.random.default_rng(seed)
    colors = random.integers(0, 256, (random.integers(1, 257), 4)).astype(np.uint8)
    colors[:, 3] = random.choice([0, 255] if format == "gif" else [0, 90, 255], len(colors))
    colors[:, 3] |= np.uint8(255 * (seed % 3 == 0))
    frames = colors[random.integers(0, len(colors), random.integers(2, 24, 3))]
    for k in range(1, len(frames)):  # Part of each frame stays, or all of it.
        y, x = random.integers(0, 30, 2)
        frames[k, :y], frames[k, :, :x] = frames[k - 1, :y], frames[k - 1, :, :x]
    durations = (random.integers(0, 400, len(frames)) * 10).tolist()
    data = Animation(frames, durations).encode(format)
    ours = decode_animation(data, "a")[0]
    assert np.array_equal(shown(ours.frames), shown(frames)) and list(ours.durations) == durations
    assert np.array_equal(by_pillow(data)[0], shown(frames))


@pytest.mark.parametrize("holes", [False, True])
def test_a_gif_with_many_colors_is_exact_where_it_can_be_and_never_flickers(holes):
    random = np.random.default_rng(0)
    frames = random.integers(0, 256, (3, 15, 15, 4)).astype(np.uint8) | np.uint8([0, 0, 0, 255])
    frames[1:, :3, :, 3] = 0 if holes else 255
    assert np.array_equal(by_pillow(Animation(frames, [50] * 3).encode("gif"))[0], shown(frames))
    frames = frames.repeat(2, axis=1)
    frames[:, ::2, :, 0] ^= 1
    frames[:, 10:14] = frames[0, 10:14]
    found = by_pillow(Animation(frames, [50] * 3).encode("gif"))[0]
    assert np.array_equal(found[0, 10:14], found[2, 10:14])
    assert np.abs(found.astype(int) - shown(frames)).mean() < 10


def test_gif_disposal_as_browsers_do_it():
    table = [RED[:3], BLUE[:3], GREEN[:3], (9, 9, 9)]
    frames = [
        (0, 0, [[0, 0, 0]], 1, None),
        (1, 0, [[1]], 3, None),  # Restored afterwards.
        (0, 0, [[2, 3]], 2, 3),  # Cleared afterwards.
        (2, 0, [[1, 1]], 0, None),  # Reaches past the canvas.
    ]
    found = decode_animation(gif((3, 1), table, frames), "a")[0]
    wanted = [[RED, RED, RED], [RED, BLUE, RED], [GREEN, RED, RED], [CLEAR, CLEAR, BLUE]]
    assert np.array_equal(found.frames[:, 0], wanted) and found.plays == 1


def test_png_frames_blend_and_the_poster_is_no_frame():
    half = (0, 0, 255, 51)
    frames = [(0, 0, [[WHITE, CLEAR]], 0, 0), (0, 0, [[half, half]], 2, 1), (1, 0, [[RED]], 0, 0)]
    found = decode_animation(apng((2, 1), frames, poster=[[DARK, DARK]]), "a")[0]
    wanted = [[WHITE, CLEAR], [(204, 204, 255, 255), half], [WHITE, RED]]
    assert np.array_equal(found.frames[:, 0], wanted)
    assert decode_animation(found.encode("png"), "a")[0].durations == (1000 / 30,) * 3
    assert by_pillow(found.encode("gif"))[1] == [30, 40, 30]


def test_a_folder_keeps_each_files_kind():
    Path("in").mkdir()
    save("in/walk.gif", walk()), save("in/run.webp", walk())
    Image.fromarray(walk()[0]).save("in/idle.PNG")
    Path("in/notes.txt").write_text("no image"), Path("in/._idle.png").write_text("no image")
    assert main(["apply", "in", *SWAP, "-o", "out"]) == 0
    counts = {path.name: len(by_pillow(path)[0]) for path in Path("out").iterdir()}
    assert counts == {"walk_recolored.gif": 5, "run_recolored.webp": 5, "idle_recolored.png": 1}


def test_frames_are_resized_or_laid_out():
    name = save("a.gif", walk())
    assert main(["apply", name, *look(EXACT), "--size", "28", "-o", "big.gif"]) == 0
    assert np.array_equal(by_pillow("big.gif")[0], swapped(walk()).repeat(2, 1).repeat(2, 2))
    assert main(["apply", name, *look(EXACT), "--cycle", "sheet", "-o", "sheet.png"]) == 0
    assert np.array_equal(shown(read_image("sheet.png")), np.hstack(list(swapped(walk()))))


@pytest.mark.parametrize(
    "command",
    [
        ["apply", "a.png", *SWAP, "-o", "out.jpg"],
        ["apply", "a.png", *SWAP, "--format", "tga", "-o", "out"],
        ["apply", "a.png", *SWAP, "--cycle", "animation", "-o", "out.gif"],
    ],
)
def test_what_would_drop_frames_is_refused(command, capsys):
    save("a.png", walk())
    assert main(command) == 1 and "animation" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["a.png"]


@pytest.mark.parametrize("format", FORMATS)
def test_python_gets_all_frames_or_asks_for_one(format):
    name = save(f"a.{format}", walk())
    with pytest.raises(ColorwayError, match="is an animation"):
        read_image(name)
    assert np.array_equal(shown(read_image(name, frame=3)), walk()[3])
    recolored = read_animation(name).recolor(parse_recipe({"layers": [EXACT]}).stack())
    assert np.array_equal(by_pillow(recolored.encode(format))[0], swapped(walk()))


def test_colors_of_later_frames_are_found(capsys):
    frames = walk()
    frames[4, :4] = GREEN
    assert main(["palette", save("a.gif", frames), "--colors", "4"]) == 0
    assert "#20a040" in capsys.readouterr().out


def painted(count=6):
    """Shaded, noisy art: a red ball drifts past a still patch of a red that is nearly its own."""
    y, x = np.mgrid[:40, :64]
    noise = np.random.default_rng(0).normal(0, 3, (40, 64, 3))
    frames = np.full((count, 40, 64, 4), 255, np.uint8)
    for k, frame in enumerate(frames):
        art = np.where((x > 40)[..., None], (190, 75, 50), (150, 160, 170)) + noise
        reach = np.hypot(x - 10 - 5 * k, y - 20)[..., None]
        frame[..., :3] = np.where(reach < 9, np.multiply(RED[:3], 1 - reach / 30), art).clip(0, 255)
    return frames


def outcomes_of_a_color(before, after):
    pairs = np.unique(np.concatenate([before, after], axis=-1).reshape(-1, 8), axis=0)
    return np.unique(pairs[:, :4], axis=0, return_counts=True)[1].max()


def test_one_analysis_serves_an_animation_and_a_folder_of_its_frames():
    frames = painted()
    Path("in").mkdir()
    for k, frame in enumerate(frames):
        Image.fromarray(frame).save(f"in/f{k}.png")
    assert main(["apply", save("a.webp", frames), *SWAP, "-o", "out.png"]) == 0
    assert main(["apply", "in", *SWAP, "-o", "out"]) == 0
    found = by_pillow("out.png")[0]
    assert np.array_equal(found, [read_image(f"out/f{k}_recolored.png") for k in range(6)])
    assert outcomes_of_a_color(frames, found) == 1
    assert all(tuple(found[k, 20, 10 + 5 * k]) == GREEN for k in range(6))
    assert np.array_equal(found[:, :5, :35], frames[:, :5, :35])


def test_a_paint_that_comes_late_in_a_long_animation_is_swapped():
    frames = np.full((300, 64, 64, 4), BLUE, np.uint8)
    frames[290, 5, 5] = RED
    layer = {"method": "regions", "swaps": [["#c82828", "#20a040"]]}
    found = Animation(frames, [50] * 300).recolor(parse_recipe({"layers": [layer]}).stack())
    assert np.array_equal(found.frames, swapped(frames))


def test_a_click_follows_its_part_and_dithering_stands_still():
    frames = walk().repeat(3, axis=1).repeat(3, axis=2)
    frames[:, 24:, :9], frames[2, :21] = RED, CLEAR
    part = {"method": "regions", "swaps": [{"at": [[4, 10]], "to": "#20a040"}]}
    assert main(["apply", save("a.png", frames[[0, 1, 3]]), *look(part), "-o", "out.png"]) == 0
    found = by_pillow("out.png")[0]
    assert [tuple(found[k, 10, x]) for k, x in enumerate((4, 13, 22))] == [GREEN] * 3
    assert (found[:, 24:, :9] == RED).all()
    dither = {"method": "posterize", "levels": 2, "dither": "bayer"}
    assert main(["apply", "a.png", *look(dither), "-o", "out.png"]) == 0
    found = by_pillow("out.png")[0][:, 24:, :9]
    assert (found == found[0]).all() and found[0, ..., 0].std() > 0


def test_an_animation_past_the_limits_is_refused_at_once():
    dot, table = (0, 0, [[0]], 1, None), [RED[:3]] * 4
    files = {
        "too many frames": gif((1, 1), table, [dot] * (limits.ANIMATION_FRAMES + 1)),
        "500 frames of 4000 × 4000": gif((4000, 4000), table, [dot] * 500),
        "9,000 frames of 900 × 900": apng((900, 900), [(0, 0, [[RED]], 0, 0)], [[RED]], 9000),
    }
    start = time.process_time()
    for message, data in files.items():
        with pytest.raises(ColorwayError, match=f"^a: {message}.*limit"):
            decode_animation(data, "a")
    assert time.process_time() - start < 2


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_animations_give_clear_errors(format):
    data = Animation(walk(), DURATIONS).encode(format)
    with pytest.raises(ColorwayError, match=r"^a: "):
        decode_animation(data[: len(data) * 3 // 4], "a")
    for broken in damaged(data, 60):
        try:
            assert decode_animation(broken, "a")[0].frames.ndim == 4
        except ColorwayError as error:
            assert str(error).startswith("a: ")
