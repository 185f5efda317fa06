"""Every constant that was chosen by its score.

To tune them again, run `python tools/tune_parts.py FOLDER --search NAME...` on labeled models.
It tries each named constant higher and lower, and never scores the models in `--hold-out`. Do the
same with `--drab`, which makes the textures dark and nearly gray and so much harder. Then
run it without `--search`, which scores both sets apart, and look at `--pictures`. Take a change
only if it helps several models: there are few, and one part can move a mean by two points.

Areas are shares of the whole surface. Costs are scaled so that 1 is the limit: two patches that
cost less to join are one region, and two regions that cost less are one thing.
"""

# ---- Samples ----
CELLS = 24_000  # The surface is cut into about this many squares.
POINTS_PER_CELL = 6
PATCHES = 2500  # At most about this many are the leaves of the merge tree.

# ---- Looks: what counts as a difference of 1 on a flat color ----
LIGHTNESS = 0.2  # OKLab.
TINT = 0.035  # OKLab's a and b, divided by lightness, which shading then hardly changes.
DARK = 0.25  # Added to that lightness, since the tint of a dark color is mostly noise.
ROUGHNESS = 0.3
METALLIC = 0.5
USUAL_SPREAD = 1.2  # If a model's looks spread less, differences count for more,
MOST_GAIN = 2.5  # up to this factor.
GRAY_TINT = 1.5  # With this much tint, a color is half a gray.
SHADING = 0.3  # How much lightness counts between whole areas of clear colors,
SHADING_GRAY = 0.7  # and of grays. At their border it counts in full.
BUSY = 1.5  # How much an area's own variance hides a difference from another,
GRAIN = 5.0  # and how much its fine grain hides a step at its border.

# ---- Joining neighbors ----
MEAN_GAP = 0.42  # For the difference between two patches' mean looks.
BORDER_STEP = 1.1  # For the step in look right at their border.
SEAM = 0.3  # For a border that is a UV seam,
LOOSE = 1.1  # or lies between loose pieces,
OBJECT = 1.6  # objects,
MATERIAL = 3.0  # or materials.
CREASE = 0.65  # For a border in a valley.
SMALL = 0.012  # A patch of less area is cheaper to join,
SMALL_POWER = 0.4  # by this power of its area,
SMALL_ACROSS = 0.4  # but across a seam never by less than this factor.
OTHER_TINT = 0.35  # The least cost of a difference in tint, which smallness lowers less.
BLEND_WIDTH = 2.2  # In cells. A narrower region may be only the soft edge between two others,
BLEND_DETOUR = 1.3  # if going by its look makes the way between theirs no longer than this.
WEAR_AREA = 0.03  # A smaller region that is rougher or smoother than its neighbor is only wear,
WEAR_SHARE = 0.35  # if it has less than this share of the neighbor's area, and
WEAR_GAP = 1.0  # if their looks differ less than this without roughness.

# ---- Regions that are the same thing ----
ALIKE_GAP = 0.95  # For the difference between their looks.
APART = 0.4  # For being two regions at all. Twins pay neither this nor the next two.
APART_GRAY = 0.6  # Many things are black or gray, so that says less than a shared color,
PALE = 0.5  # unless both lie on one loose piece and are this much lighter than the darkest areas.
APART_FAR = 1.3  # For a gap as long as the model,
APART_FAR_IMAGE = 0.5  # or as an image, where a texture's islands lie anywhere.
APART_OBJECT = 1.4  # For lying on objects with different names,
OWN_OBJECT = 0.07  # in full if both have this area.
ALIKE_MATERIAL = 0.8  # For having different materials.
SAME_TEXELS = 0.65  # How far showing the same texels makes twins.
SAME_SHAPE = 0.2  # Regions whose sizes differ by this share are no twins by shape.
TWIN_GAP = 0.4  # How much of the difference in look twins are spared.

# ---- Clicks ----
ODD_DETAIL = 1.7  # A click on a patch that differs more from its region takes only that detail.
ODD_OUTSIDE = 0.8  # A click outside that differs more takes away only what looks like it.
TIE = 0.1  # A region stays only if it is this much more like a click inside than one outside.
# Clicks inside and outside one region divide it by the cost of the paths from them.
PATH_LENGTH = 3.0  # For a path as long as the model, beside the borders that it crosses.
PATH_NOISE = 0.1  # A border that costs no more than this above the usual one is free.
PATH_TWIN = 0.1  # For a jump to another patch on the same texels.
PATH_LOOK = 1.5  # For the difference in look from the clicked patch.

# ---- The list ----
LEAST_PART = 0.004  # Of the visible surface. A smaller part is listed only when more are asked for.
WHOLE_PAINT = 0.93  # A thing that has this much of its paint needs no swatch of its own,
ONE_PAINT = 0.85  # if this much of the thing is that paint.

# ---- Edges ----
EDGE_PLACE = 0.012  # One cell of distance counts as this difference in sRGB values.
EDGE_FLAT = 0.15  # This much of the way from one side's color to the other's is still that side.
DETAIL_REACH = 5  # In cells: how far a part is followed into fine detail, such as lettering,
DETAIL_CONTRAST = 0.4  # where the two sides differ this much in sRGB values,
DETAIL_MIXED = 0.15  # through samples whose own colors spread over this much of that.

# ---- Blotches: where a paint has only patches of a part. Set by eye, and not searched ----
BLOTCH_LEAST = 0.01  # Of the part. Less is its soft edge.
BLOTCH_SHADES = 0.7  # This much of the patches must be highlights or shadows of the part's color,
BLOTCH_NEAR = 0.25  # and this much its plain shades.
BLOTCH_BESIDE = 0.1  # They lie on islands where the part's own paint has this share of their area.
BLOTCH_VALLEY = 0.4  # The colors between theirs and the part's are at least this common,
BLOTCH_LIGHTNESS = 0.04  # unless those two differ by less than this in lightness,
BLOTCH_TINT = 0.008  # and than this in tint.
BLOTCH_HUE = 0.028  # If the two are paints whose hues lie farther apart, both stay,
BLOTCH_PATTERN = 0.12  # unless the patches are less than this share of the part.
BLOTCH_HOME = 0.15  # A paint loses patches only if this much of it lies on things of its own.
BLOTCH_SHADING = 0.8  # One that has none gets no swatch if this much of it is such patches,
BLOTCH_BLACK = 0.23  # unless the paint that it shades is darker than it, and than this lightness.
BLOTCH_SHOWS = 0.03  # With this share in patches, a paint's only thing is listed as a part too.
BLOTCH_STRAYS = 0.1  # With this share of other faces on a part's texels, they are left as they are.
# A part fades into a paint beside it where both sides of its border
FADE_SHARE = 0.1  # have this share of that paint,
FADE_STEP = 0.1  # and differ by less than this in color,
FADE_LINKS = 5  # along more links than these.
FADE_WIDTH = 10.0  # In samples: how far into the part the paint then keeps some of its share.
