"""The names of the colors in a swatch's own list."""

import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.color.named import NamedColor
from colorway.addon.errors import ColorwayError
from colorway.addon.files.swatch_choices import choice_in, choice_text, read_choice
from colorway.addon.stack.swatch_choice import OWN, SwatchChoice


@pytest.mark.parametrize("name", ["RAL\u00a03020", "قهوه\u200cای", "紺\u3000色", "Red\t2"])
def test_any_name_that_can_be_typed_in_the_library_is_read_back(name):
    choice = SwatchChoice(OWN, colors=(NamedColor(from_hex("#cc0605"), name),))
    assert choice_in(choice_text(choice)) == choice


@pytest.mark.parametrize("name", [7, "a\0b", "\ud800"])
def test_a_name_that_is_no_text_is_refused(name):
    with pytest.raises(ColorwayError, match="expected text in quotes"):
        read_choice([{"color": "#cc0605", "name": name}])
