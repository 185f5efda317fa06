"""The line sheet's page and table, and the curve that renders go through."""

import json
from base64 import b64decode

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.color.tone_curve import true_to_color
from colorway.addon.files.line_sheet.content import Card, Chip
from colorway.addon.files.line_sheet.page import VIEWER_URL, page_html
from colorway.addon.files.line_sheet.table import table_csv
from hypothesis import example, given
from hypothesis import strategies as st
from line_sheets import Page, table_rows


def named(name):
    return [Card(name, [Chip(name, from_hex("#001e10"), name, "Matte")], {name: b"picture"})]


@pytest.mark.parametrize(
    "name",
    [
        *("=1+1", "+A1", "-A1", "@SUM(A1)", "＝A1", "18-1448", "11-4800", "001E10", "007", "1/2"),
        *("50%", "$5", "(12)", "May 5", "3-Sept", "10:30 PM", "TRUE", "#N/A", "#REF!", "'98"),
    ],
)
def test_what_a_spreadsheet_would_work_out_is_marked_as_text(name):
    assert table_rows(table_csv(named(name))) == [[*[f"'{name}"] * 3, "#001E10", "Matte"]]


@pytest.mark.parametrize(
    "name", ["Ember 18-1448", "18-1448 TCX", "Forêt 森", 'Red, "hot"', "May", "Team 2", "#c0ffee"]
)
def test_other_names_are_in_the_table_as_they_are(name):
    assert table_rows(table_csv(named(name)))[0][:3] == [name] * 3


@given(st.text('=+-@;,"\t\r\n\0 a1', max_size=8))
@example("\t=1")
def test_no_cell_starts_a_formula_with_commas_or_semicolons(name):
    (row,) = table_rows(table_csv(named(name)))
    cells = [piece.lstrip(' "') for cell in row for piece in cell.split(";")[1:]] + row
    assert len(row) == 5 and not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)


@given(st.text(st.characters(exclude_categories=("Cs", "Cc")), min_size=1))
@example('</script><img src=x onerror="alert(1)"><!--')
@example("' autofocus &amp; {title} $x \\")
def test_names_stay_text_on_the_page(name):
    page, plain = (Page(page_html(k, named(k), b"model")) for k in (name, "plain"))
    assert [(tag, list(k)) for tag, k in page.tags] == [(tag, list(k)) for tag, k in plain.tags]
    assert page.texts == [name if text == "plain" else text for text in plain.texts]
    assert [json.loads(each) for each in page.all("button", "data-variant")] == [name]


@pytest.mark.parametrize("model", [None, b"model"])
def test_the_page_needs_no_other_file_but_the_viewer(model):
    page = Page(page_html("Title", named("Red"), model))
    links = [each[key] for _, each in page.tags for key in ("src", "href") if key in each]
    assert [k for k in links if not k.startswith("data:")] == ([VIEWER_URL] if model else [])
    (table,) = page.all("a", "href")
    assert b64decode(table.partition(",")[2]) == table_csv(named("Red"))


def test_more_light_is_never_darker_and_never_clips():
    light = np.ones((1, 400, 4), np.float32)
    light[0, :, :3] = np.geomspace(1e-4, 100, 400)[:, None] * (1, 0.5, 0.2)
    shown = true_to_color(light)[0]
    assert (np.diff(shown[:, :3], axis=0) > 0).all()
    assert shown.min() > 0 and shown[:, :3].max() < 1 and (shown[:, 3] == 1).all()
