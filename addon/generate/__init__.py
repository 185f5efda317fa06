"""Proposes colorways from a palette, a photo, a harmony or chance. Needs numpy alone.

    subject = Subject(layer, coverage.of_model(analysis, values, labels, paint_maps))
    proposals = proposing.propose([subject], Brief(ColorSource("triad"), count=6))

`coverage` measures how much of the surface each swatch has, and which swatches touch. `guessing`
says from that what each is: skin, a sole, or free to take any color. `groups` joins the swatches
that get one color. `schemes` draws a few colors that go together for each of some hundred
candidates, and `spreading` lays them on the groups and rates the result. `proposing` keeps the
best candidates that are far apart on the recolored surface, which `distances` predicts.
"""
