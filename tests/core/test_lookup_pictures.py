"""Gradient textures load back, and pictures of swatches give their swatches."""

import numpy as np
import pytest
from animation_files import BLUE, DARK, DURATIONS, RED, walk
from colorway.addon.color.colors import from_bytes, to_bytes
from colorway.addon.color.ramp import Ramp
from colorway.addon.files.animation import Animation
from colorway.addon.files.palettes import read_palette, read_ramps
from colorway.addon.files.palettes.ramp_textures import encode_ramps
from colorway.addon.files.recipes import load_recipe
from PIL import Image, ImageDraw

FIVE = [(30, 60, 90), (50, 150, 130), (240, 200, 100), (240, 150, 90), (210, 80, 70)]


def samples(ramps, count):
    return np.array([to_bytes(ramp.at(np.linspace(0, 1, count))) for ramp in ramps])


@pytest.mark.parametrize("seed", range(36))
def test_every_gradient_texture_loads_back(seed, tmp_path):
    random, format = np.random.default_rng(seed), ("png", "webp", "tga")[seed % 3]
    count = random.choice([1, 2, 6, 16, 32, 128, 129])
    resolution = random.choice([None, None, 2, 3, 16, 31, 32, int(random.integers(2, 257))])
    # Few enough that neighbors repeat. Some are flat, and some transparent.
    pool = [random.integers(0, 256, (stops, 4)) for stops in (1, 2, 2, 5)] + [[[0, 0, 0, 0]]]
    ramps = [Ramp.even(from_bytes(pool[k])) for k in random.integers(0, len(pool), count)]
    path = tmp_path / f"a.{format}"
    path.write_bytes(encode_ramps(ramps, resolution, format))
    width = resolution or 2
    loaded = read_ramps(path)
    assert len(loaded) == count
    # A half may round either way on the way to bytes, but nothing changes after that.
    assert np.abs(samples(loaded, width).astype(int) - samples(ramps, width)).max() <= 1
    assert encode_ramps(loaded, resolution, format) == path.read_bytes()


@pytest.mark.parametrize("count", [2, 6, 16, 32, 100, 128, 300])
@pytest.mark.parametrize("resolution", [None, 2, 5, 16, 32])
def test_one_that_another_program_saved_again_loads_as_a_set(count, resolution, tmp_path):
    ends = np.random.default_rng(count).integers(0, 256, (count, 2, 3))
    ramps, width = [Ramp.even(from_bytes(pair)) for pair in ends], resolution or 2
    (tmp_path / "a.png").write_bytes(encode_ramps(ramps, resolution))
    Image.open(tmp_path / "a.png").save(tmp_path / "b.png")
    (tmp_path / "r.json").write_text('{"layers": [{"method": "gradient_atlas", "ramps": "b.png"}]}')
    found = load_recipe(tmp_path / "r.json").layers[0].values["ramps"]
    assert np.array_equal(samples(found, width), samples(ramps, width))


def picture(rows, size):
    return Image.fromarray(np.array(rows, np.uint8)).resize(size, Image.NEAREST)


def assert_reads(path, colors, error=4):
    found = to_bytes(read_palette(path))[:, :3].astype(int)
    assert len(found) == len(colors) and np.abs(found - colors).max() <= error


@pytest.mark.parametrize("seed", range(48))
def test_a_resized_or_compressed_picture_gives_its_swatches(seed, tmp_path):
    random = np.random.default_rng(seed)
    rows, columns = [(1, 5), (1, 5), (5, 1), (1, 12), (2, 4), (1, 2)][seed % 6]
    colors = random.integers(0, 256, (rows, columns, 3)) if seed % 6 else np.array([FIVE])
    size = (random.uniform(30, 170, 2) * (columns, rows)).astype(int).tolist()
    how = [Image.BILINEAR, Image.BICUBIC, Image.LANCZOS, Image.BOX][random.integers(4)]
    path = tmp_path / random.choice(["a.png", "a.jpg", "a.jpg", "a.webp"])
    picture(colors, (columns * 100, rows * 100)).resize(size, how).save(
        path, quality=int(random.integers(70, 96))
    )
    assert_reads(path, colors.reshape(-1, 3), 0 if path.suffix == ".png" else 6)


def test_swatches_of_unequal_width_or_with_a_margin_and_captions(tmp_path):
    uneven = Image.fromarray(np.uint8([FIVE]).repeat([100, 37, 250, 60, 83], 1).repeat(50, 0))
    card = Image.new("RGB", (580, 280), "white")
    card.paste(picture([FIVE], (500, 200)), (40, 40))
    for k in range(5):
        ImageDraw.Draw(card).text((60 + 100 * k, 200), "#1E3C5A", fill="white")
    for name, image in {"a.png": uneven, "a.jpg": uneven, "b.jpg": card}.items():
        image.save(tmp_path / name)
        assert_reads(tmp_path / name, FIVE)
    assert len(read_ramps(tmp_path / "a.jpg")[0].stops) == 5


def test_a_gradient_with_flat_ends_is_no_pair_of_swatches(tmp_path):
    levels = np.linspace(-400, 655, 256).clip(0, 255)
    Image.fromarray(np.uint8([levels] * 20)).save(tmp_path / "a.png")
    assert np.abs(samples(read_ramps(tmp_path / "a.png"), 256)[0, :, 0] - levels).max() <= 1


def test_an_animation_gives_the_colors_of_all_frames(tmp_path):
    frames = walk()
    frames[0, :, :5] = 0
    (tmp_path / "a.gif").write_bytes(Animation(frames, DURATIONS).encode("gif"))
    assert read_palette(tmp_path / "a.gif") == from_bytes([BLUE, RED, DARK])
