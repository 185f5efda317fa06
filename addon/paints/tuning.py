"""The tuned constants of Paint Regions: which texels a pick or a click takes, and their shading.

To tune them again, run `python tools/tune_paints.py ASSETS --games FOLDER --tune GROUP --write` for
`rules`, `network`, `shares`, `repaint`, `spots` and `clicks`, in that order. It searches within the
range that ends each line. `network` fits weights.json, and must follow any change to the rules or
clues. `clicks` fits parts/weights.json, and must follow any change above it.
The first run fills FOLDER with textures from Debian's games. Four families of ASSETS and two games
are left out, and without `--tune` they are scored apart. Then run the tests in
tests/core/test_share_*.py and look at `--sheets`: a mean error does not see specks or fringes,
and it prefers a click that takes a small blob to one that takes a whole area.
Lines without a range are not searched. Change them by hand, and look at what each swatch takes.
"""

# ---- rules ----
# A color's tint is its OKLab chroma divided by its lightness plus this, so shades share a tint.
FLARE = 0.14  # 0.03 to 0.5
# How far a shade may lie from a gray pick. Each `_GAIN` widens that with the pick's saturation.
HUE = 0.021  # 0.008 to 0.05
HUE_GAIN = 0.3  # 0.1 to 0.35
DULLER = 0.011  # 0.005 to 0.05
DULLER_GAIN = 0.4  # 0.2 to 0.9
RICHER = 0.03  # 0.008 to 0.08
RICHER_GAIN = 1.6  # 0.2 to 2
DARKER = 0.06  # 0.06 to 0.5
DARKER_GAIN = 2.5  # 0.5 to 8
LIGHTER = 0.25  # 0.06 to 0.5
LIGHTER_GAIN = 2.1  # 0.5 to 8
HIGHLIGHT = 0.5  # How much duller still a lighter shade may be. 0.2 to 4
# The same for a shade that the paint's shading runs into, which may lie much farther off.
WIDE_HUE = 0.022  # 0.005 to 0.05
WIDE_HUE_GAIN = 0.45  # 0.2 to 0.6
WIDE_DULLER = 0.0053  # 0.002 to 0.03
WIDE_DULLER_GAIN = 0.84  # 0.3 to 0.95
WIDE_HIGHLIGHT = 1.5  # 0.5 to 5
WIDE_LIGHTNESS = 0.98  # 0.4 to 2
WIDE_GRAY = 0.04  # The saturation below which a hue counts less. 0.02 to 0.06
WIDE_SHADOW = 1.4  # How much farther off the hue of a deep shadow may be. 0.3 to 4
MOST_NOISE = 0.08  # A cell whose sRGB values scatter more holds two paints.
# The step from one cell to the next.
STEP_LIGHTNESS = 0.8  # What lightness counts for, beside tint. 0.15 to 1.5
STEP_COLORFUL = 16.0  # How fast that falls with saturation: grays differ in nothing else. 1 to 40
STEP_SLOPE = 0.9  # How much of the slope on both sides of a step is taken for shading. 0.2 to 1.5
STEP_ROUGH = 0.7  # And how much of the usual step around it. 0.3 to 2.5
STEP_SMOOTH = 1.5  # How much more a step counts between two very smooth surfaces. 0.3 to 4
STEP_FLOOR = 0.0057  # A smaller step is noise or shading, and no edge. 0.003 to 0.04
POOL_STEP = 0.035  # Cells hardly pool their evidence across a larger step. 0.005 to 0.15
POOL_CELLS = 14.0  # Nor do cells that are this many cells apart. 4 to 120
POOL_CAP = 3.5  # A farther color counts as no farther when pooled. 1.3 to 5
OWN = 0.25  # How much a cell's own color counts, beside the pooled ones. 0.05 to 0.7
# A paint spreads from the cells that have the pick's very color, until edges stop it.
SEED = 0.038  # How far their color may be off. 0.015 to 0.1
SEED_SCATTER = 3.5  # What scatter adds to that, for a cell that is judged alone. 2 to 6
SPREAD = 0.1  # The sum of edges that stops it. 0.01 to 0.4
JOINED = 0.8  # What distances are multiplied by where it gets to. 0.25 to 1
APART = 1.4  # And where it does not. 0.8 to 1.8
GROWTH = 0.05  # The sum of edges that stops it from going on into wider shades. 0.01 to 0.4
GROWTH_GRAY = 0.012  # The same for a gray, 0.005 to 0.05
GRAY_TINT = 0.02  # which is a pick with much less saturation than this. 0.01 to 0.05
# A color that fills much of the texture, and is no pick's shade, is a paint of its own.
RIVAL_FROM = 1.0  # The distance from the picks at which it counts. 0.5 to 2.5
RIVAL_TINT = 0.8  # How far its tint must lie from a pick's, in units of that. 0.5 to 0.95
RIVAL_SHARE = 0.008  # How much it must fill. 0.004 to 0.06
RIVAL_SIZE = 0.011  # How far its tint may vary. 0.006 to 0.05
RIVAL_LIGHTNESS = 0.08  # What lightness counts for in that. 0.02 to 0.3

# ---- shares ----
SMOOTH = 0.001  # The network has no say below this grain, and all at twice it. 0.0005 to 0.003
RULES = 1.0  # How much the rules count beside it. 0.5 to 4
ODDS = 3.0  # The log odds that make a distance e times as large. 2 to 12
SURE = 0.5  # Well within this distance, the network takes no cell from a pick. 0.35 to 0.6
FADE = 0.35  # Half the distance over which a paint fades, in a smooth gradient. 0.3 to 0.6
PURE = 0.12  # This share at each end of a blend of two picks counts as one pick. 0.08 to 0.3
BLEND_SCATTER = 0.012  # Up to this scatter, a blend follows each cell's own color. 0.005 to 0.03
MIX_LIGHTNESS = 0.3  # What lightness counts for in sharing a color between two picks. 0.08 to 1
KIN = 1.4  # Picks that are nearer than this are shades of one paint. 0.8 to 3
BY_COLOR = 0.96  # What distances are multiplied by where there are no neighbors to ask. 0.92 to 1.5
# Coarse surfaces. Set by how many specks they leave, which a mean error hardly sees.
GRAIN_PEAKS = 8.0  # A detail within this many times a surface's scatter may be its grain.
GRAIN_COARSE = 0.015  # From this scatter on, and fully at twice it, cells are evened out
GRAIN_STEP = 2.5  # across steps of this many times the scatter in lightness,
GRAIN_TINT = 0.015  # or of this in tint,
GRAIN_CELLS = 4.0  # over this many cells.

# ---- atlas ----
# Palette atlases of gradients. Set by eye. Colors are sRGB values.
ATLAS_SAME = 0.01  # Nearer colors are one, but for dither,
ATLAS_SAME_LOSSY = 0.018  # or for compression.
ATLAS_EVEN = 0.7  # In an atlas, this share of the cells has the color of the next one.
ATLAS_SPAN = 0.04  # A box whose colors range no farther is flat.
ATLAS_RAMPS = 3  # Fewer gradients are no atlas. One may well lead from a paint to another.
ATLAS_PICKED = 0.012  # A pick this near to a gradient was made on it.
ATLAS_TURN = 75.0  # In degrees. A gradient whose hue turns farther is several paints.

# ---- grouping ----
# Which colors Find Colors takes for shading. Set by the swatches that game textures get.
SHADOW_HUE = 0.08  # A color has a hue if its sRGB values lie this far apart.
SHADOW_PADDED = 3.0  # How many times as common padding makes a shade.
GRADIENT_EVEN = 0.3  # An even gradient has half of its colors in its outer half.
GRADIENT_SHORT = 0.1  # A shorter stretch of one has too few tones to tell.

# ---- left over ----
# Areas that no pick reaches. Set by what a swatch there gains, and what it takes from the others.
LEFT = 0.06  # The share of the surface from which one may get a swatch,
LEFT_IN_PIXELS = 0.03  # and in pixel art.
LEFT_VAST = 0.1  # With this share,
LEFT_FAR = 1.9  # at this distance from all picks,
LEFT_PROMINENT = 1.4  # it needs only this prominence.
LEFT_BLACK = 12  # In bytes. A color that is no lighter is black.

# ---- ramps ----
# In pixel art. Set by eye, since few artists' pairs tell one ramp from another.
RAMP_SOFT = 0.3  # Art has soft edges if this share of its colors is a blend this often.
RAMP_TOUCH = 0.5  # The share of a shade's pixels that must touch the rest of its ramp,
RAMP_MUTUAL = 0.28  # or of both shades' pixels.
RAMP_FLAT = 1.3  # The most that its shades' shares of pixels amid their own color add up to.
RAMP_RISE = 0.3  # The widest step in lightness.
RAMP_TURN = 22.0  # In degrees: how far any step may turn the hue.
RAMP_TURN_GAIN = 220.0  # Toward yellow it may turn this much more for each unit of its rise,
RAMP_MOST_TURN = 55.0  # up to this.
RAMP_GRAY = 0.04  # A color with less saturation is in no ramp.
RAMP_DULLER = 0.4  # The least share of a shade's saturation that the next darker one has,
RAMP_PALER = 0.7  # and the next lighter one, for the room that each has before white.
RAMP_OUTLINE = 0.3  # A darker color is an outline,
RAMP_SHARED = 0.15  # or one up to this much lighter, if it mostly runs along other ramps.
RAMP_PICKED = 0.3  # A pick this near to a color was made on it.
RAMP_SECOND = 0.75  # It takes another ramp too, if this much of that is a shade of it.
RAMP_REACH = 2.5  # Along its ramp, a pick reaches 2 to this power times as far.

# ---- repaint ----
HAZE = 0.04  # Added to levels before they are divided, since black has no ratios. 0.01 to 0.2
MOST_GAIN = 1.3  # How much stronger black's shading may get. More blows up noise. 1.1 to 1.5
MOST_GAIN_RISE = 19.0  # How fast that rises for a lighter paint. 4 to 22
LEAST_GAIN = 0.5  # How much of its highlights a paint keeps on black. 0.35 to 0.9
LIGHT_GAIN = 0.7  # The power of the gain that highlights get. 0.2 to 1
RICHNESS = 0.8  # How much a lighter shade's chroma grows with its level. 0.2 to 1.2
GRAY = 0.009  # A squared chroma below which a hue means little. 0.0005 to 0.03
KEPT_DULLING = 0.55  # How much of dirt's and highlights' dullness carries over. 0.2 to 1
KEPT_CAST = 0.14  # How much of a shade's shift of hue suits another color. 0.12 to 0.8

# ---- spots ----
SPOT_PIXELS = 2.5  # In pixel art, a click takes its paint's shades up to this distance, 1 to 4
SPOT_PIXELS_ACROSS = 0.5  # and those of another paint up to this one. 0.2 to 1
SPOT_NEAR = 1.3  # Elsewhere, it may take the shades of its color up to this distance, 0.9 to 1.8
SPOT_WIDE = 1.0  # and the wide ones up to this. 0.6 to 1.6
# What counts as a cost of 1 for joining two areas.
SPOT_EDGE = 0.02  # The mean edge along their border. 0.01 to 0.06
SPOT_TINT = 0.16  # The gap between their mean tints, 0.04 to 0.4
SPOT_LIGHTNESS = 0.3  # in which lightness counts for this much. 0.1 to 1
SPOT_PAINT = 0.6  # The gap between their shares of the clicked paint. 0.2 to 3
SPOT_MOST_EDGE = 0.12  # A stronger edge counts as no stronger. 0.03 to 0.2
SPOT_NECK = 0.5  # The cost of each time that the areas are wider than their border. 0.1 to 1
SPOT_SMALL = 1.0  # An area of fewer cells than this many rows have is cheaper to join, 0.2 to 5
SPOT_SMALL_POWER = 0.3  # by this power of its size. 0.1 to 0.6
