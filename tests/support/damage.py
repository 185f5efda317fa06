"""Seeded damage for the tests of file readers."""

import random

_ODD = [
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    bytes(4),
    b"-1",
    b"nan",
    b"1e308",
    b"\n",
    b"9" * 30,
]


def damaged(data, count):
    """Copies that are cut short, or have bytes changed, removed or put in."""
    chance = random.Random(1)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(copy) + 1)
            odd = chance.choice(_ODD)
            length, new = chance.choice(
                [(1, chance.randbytes(1))] * 3
                + [(len(odd), odd), (0, odd), (chance.randint(1, 9), b""), (len(copy), b"")]
            )
            copy[at : at + length] = new
        yield bytes(copy)
