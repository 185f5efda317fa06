"""Finding a texture's paints and its main colors."""

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex, to_bytes, to_hexes
from colorway.addon.color.pixels import convert
from colorway.addon.methods.regions import METHOD
from colorway.addon.paints.finding import find_paints, main_colors
from colorway.addon.paints.neighborhoods import in_context
from colorway.addon.paints.share_map import share_map
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from made_art import (
    BLUE,
    DARK,
    GREEN,
    RED,
    WHITE,
    YELLOW,
    discs,
    image,
    nearest_name,
    oklab,
    read,
    rgb,
    stripes,
)

SMALL = arrays(np.uint8, st.tuples(st.integers(1, 6), st.integers(1, 6), st.just(4)))
FIVE = (WHITE, RED, BLUE, YELLOW, DARK)
COLUMNS = np.arange(128)[:, None]


def names(paints, known):
    return [nearest_name(paint, known) for paint in paints]


def test_each_paint_is_one_swatch_whatever_its_shades_and_edges():
    found = names(find_paints([discs(*FIVE)[0]]), FIVE)
    assert found[0] == WHITE and sorted(found) == sorted(FIVE)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float32])
def test_flat_paints_come_exactly_and_largest_first(kind):
    pixels = convert(stripes(RED, BLUE, BLUE, BLUE, GREEN, GREEN), kind)
    assert to_hexes(find_paints([pixels])) == [BLUE, GREEN, RED]


def test_a_pixel_art_ramp_is_one_paint_and_its_outline_another():
    ramp = [rgb(color) for color in ("#000000", "#99423c", "#cc7a5a", "#e4a47c", "#edc5a8")]
    rings = np.abs(np.mgrid[:45, :45] % 9 - 4).max(axis=0)
    found = to_hexes(find_paints([image(np.array(ramp)[4 - rings])]))
    assert len(found) == 2 and "#000000" in found


def test_only_visible_texels_count_however_few():
    pixels = np.zeros((1024, 1024, 4), np.uint8)
    pixels[..., 1] = 200
    pixels[100:300, 501], pixels[100:200, 777] = (*rgb(RED), 255), (*rgb(BLUE), 255)
    assert to_hexes(find_paints([pixels])) == [RED, BLUE]


def test_a_strip_is_a_list_of_colors_and_not_a_picture():
    assert len(find_paints([stripes(*["#ef6545", "#cc7854", DARK] * 9, width=1)[:1]])) == 3


def test_loose_texels_in_context_give_the_paints_of_the_image():
    edge = "#7a3c78"  # Midway between the two.
    row = stripes(*[RED] * 3, edge, *[BLUE] * 3, GREEN, width=1)[0]
    texels, around = row[:-1], [row[[0, *range(6)]], row[1:], row[:-1], row[:-1]]
    assert len(find_paints([texels[None]])) == 3
    assert sorted(to_hexes(find_paints([in_context(texels, around)]))) == [BLUE, RED]


def test_a_flat_color_gets_a_swatch_beside_a_large_texture():
    found = find_paints([stripes(RED, BLUE, width=2048), image(rgb(GREEN)[None, None])])
    assert sorted(to_hexes(found)) == sorted([RED, BLUE, GREEN])


def test_more_and_fewer_add_and_drop_one_swatch_at_a_time():
    pixels = discs(*FIVE, side=48)[0]
    found = [set(find_paints([pixels], count)) for count in range(1, 9)]
    assert [len(paints) for paints in found] == list(range(1, 9))
    assert all(found[k] < found[k + 1] for k in range(7))


@given(SMALL, st.one_of(st.none(), st.integers(1, 16)))
def test_paints_are_distinct_colors_that_occur(pixels, count):
    visible = pixels[pixels[..., 3] >= 128]
    colors = {bytes(texel[:3]) for texel in (visible if len(visible) else pixels.reshape(-1, 4))}
    found = [bytes(row[:3]) for row in to_bytes(find_paints([pixels], count))]
    assert found and len(set(found)) == len(found) and set(found) <= colors
    assert count is None or len(found) == min(count, len(colors))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("sprites/pairs/shoe/midnight.jpg", ["#2a2a2a", "#156892", "#e0e0e0"]),
        (
            "sprites/pairs/kenney_ship/blue.png",
            ["#36bbf5", "#d3e1e7", "#f2f2f2", "#ffcc00", "#4a3c55"],
        ),
        ("sprites/pairs/lpc_body/bronze.png", ["#603429", "#000000"]),
    ],
)
def test_real_art_has_the_paints_that_one_sees(assets, path, expected):
    assert sorted(names(find_paints([read(assets / path)]), expected)) == sorted(expected)


def test_main_colors_are_exact_where_there_are_few():
    assert to_hexes(main_colors([stripes(RED, BLUE, BLUE)], 8)) == [BLUE, RED]


@pytest.mark.parametrize("count", [1, 16, 256])
def test_main_colors_beat_a_median_cut(count):
    from PIL import Image

    pixels = discs(*FIVE)[0]
    theirs = np.array(Image.fromarray(pixels[..., :3]).quantize(count).getpalette()).reshape(
        1, -1, 3
    )
    ours = to_bytes(main_colors([pixels], count))

    def error(palette):
        return ((oklab(pixels)[:, None] - oklab(palette)) ** 2).sum(axis=2).min(axis=1).mean()

    assert len(ours) == count and error(ours) < error(image(theirs))


@pytest.mark.parametrize(
    ("color", "name"),
    [
        ("#fa8072", "Salmon"),
        ("#7a2030", "Dark Red"),
        ("#40203a", "Dark Purple"),
        ("#d02020", "Red"),
        ("#8b4513", "Brown"),
        ("#c8dcf5", "Pale Blue"),
    ],
)
def test_paints_get_everyday_names(color, name):
    assert METHOD.start([stripes(color)])["swaps"][0].name == name


def panels(colors, grain):
    """Side by side, with a soft edge between each two."""
    flat = stripes(*colors, width=24)[..., :3].repeat(4, axis=0).astype(float)
    soft = (flat + np.roll(flat, 1, axis=1) + np.roll(flat, -1, axis=1)) / 3
    return image(soft + np.random.default_rng(0).normal(0, grain, (*flat.shape[:2], 1)))


@pytest.mark.parametrize("grain", [0, 2])
@pytest.mark.parametrize(
    "colors",
    [
        ("#f2f2f2", "#f2f2f2", "#a5a5a5", BLUE),
        ("#787878", "#787878", "#404040", RED),
        ("#000000", "#000000", "#181610", YELLOW),
        (RED, RED, "#3c0c0c", WHITE),
        ("#ccba0c", "#ccba0c", "#dcd8a0", "#c09080"),
    ],
)
def test_every_large_panel_follows_a_swatch_of_its_own(colors, grain):
    pixels = panels(colors, grain)
    middles = share_map(pixels, find_paints([pixels])).texels[32, 12::24]
    assert (middles[:, 2] == 255).all()
    assert middles[0, 0] == middles[1, 0] and len({*middles[:, 0].tolist()}) == 3


@pytest.mark.parametrize("paint", [RED, GREEN, YELLOW, "#909090"])
def test_deep_shading_gets_no_swatch(paint):
    light = np.linspace(0.15, 1.1, 128)[:, None] + np.zeros((64, 1, 1))
    grain = np.random.default_rng(0).normal(0, 1.5, light.shape)
    pixels = image(rgb(paint) * light + grain)
    assert (share_map(pixels, find_paints([pixels])).share_of(0) > 0.9).mean() > 0.9


@pytest.mark.parametrize("ends", [(RED, BLUE), (WHITE, RED), (YELLOW, GREEN)])
@pytest.mark.parametrize("gamma", [1, 2.2])
def test_a_gradient_gets_a_swatch_at_each_end(ends, gamma):
    along = np.linspace(0, 1, 256)[:, None] + np.zeros((64, 1, 1))
    first, last = (rgb(end) ** float(gamma) for end in ends)
    found = to_bytes(find_paints([image((first + (last - first) * along) ** (1 / gamma))]))
    assert len(found) == 2
    assert all(abs(found[:, :3] - rgb(end).astype(int)).max(axis=1).min() < 6 for end in ends)


@pytest.mark.parametrize("paint", ["#213052", "#8c6510", "#6e1c14"])
def test_a_shaded_paint_is_not_named_for_its_highlights(paint):
    light = np.random.default_rng(0).normal(1, 0.27, (128, 128, 1)).clip(0, 1.8)
    found = to_bytes(find_paints([image(rgb(paint) * np.sort(light, axis=0) * (COLUMNS < 100))]))
    assert abs(found[:, :3] - rgb(paint).astype(int)).max(axis=1).min() < 0.25 * rgb(paint).max()


@pytest.mark.parametrize("color", ["Red", "Blue"])
def test_a_cars_body_is_one_swatch_of_its_own_color(assets, color):
    swaps = METHOD.start([read(assets / f"textures/car_hatchback/{color.lower()}.png")])["swaps"]
    assert swaps[0].name == color and all("Gray" in swatch.name for swatch in swaps[1:])


def lit_spot(paint):
    """On a black that is not quite 0, as after compression. Also gives the light."""
    y, x = np.mgrid[-64:64, -64:64]
    light = np.exp(-(x * x + y * y) / 1500)
    return image(np.maximum(rgb(paint) * light[..., None], 8)), light


@pytest.mark.parametrize("paint", ["#707070", "#b0b0b0", "#80500c"])
def test_a_paint_that_fades_into_black_has_a_swatch_beside_the_black(paint):
    pixels, light = lit_spot(paint)
    paints = find_paints([pixels])
    assert to_hexes(paints)[0] == "#080808"
    lightest = to_bytes(paints)[:, 1].argmax()
    assert lightest and share_map(pixels, paints).share_of(lightest)[light > 0.7].min() > 0.5


@pytest.mark.parametrize("paint", ["#5a3828", "#1c2c60"])
def test_the_deep_shadows_on_the_way_to_black_get_no_swatch(paint):
    assert to_hexes(find_paints([lit_spot(paint)[0]])) == ["#080808", paint]


@pytest.mark.parametrize("paint", ["#909090", "#b0b0b0", "#e0e0e0"])
def test_a_gradient_stays_smooth_toward_a_pick_on_its_peak(paint):
    pixels = lit_spot(paint)[0]
    share = share_map(pixels, [from_hex("#080808"), from_hex(paint)]).share_of(1)[64, :65]
    assert share[0] < 0.05 and share[-1] > 0.95 and abs(np.diff(share)).max() < 0.06


@pytest.mark.parametrize("paint", [RED, BLUE, GREEN])
def test_the_padding_of_an_islands_dark_edge_gets_no_swatch(paint):
    light = np.linspace(-0.2, 1.4, 256).clip(0.3, 1)[:, None, None] + 0 * COLUMNS
    assert to_hexes(find_paints([image(rgb(paint) * light)])) == [paint]
