"""Ordinary files that invite a wrong reading: each is read rightly, or refused with its cause."""

import bz2
import datetime
import lzma
import os
import threading

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from dagstorm import DataError, read_table
from tables import categories, load, mixed, noted, numbers, variables

ROWS = [f"{row % 17}.5,{row % 5},{'yes' if row % 3 else 'no'}" for row in range(60)]


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "table.csv").write_bytes("\n".join([*lines, ""]).encode())
        return tmp_path / "table.csv"

    return save


def said(source):
    return " ".join(note.message for note in load(source).notes)


@pytest.mark.parametrize("line", ['1.5,2,"yes', '1.5,"2,yes', '"1.5,2,yes'])
@pytest.mark.parametrize("later", ["1.5,2,no", '1.5,2,"no"'])
@pytest.mark.parametrize("repeats", [1, 9000])
def test_an_open_quote_is_refused_with_its_line(saved, line, later, repeats):
    with pytest.raises(DataError, match="line 62 opens a quote"):
        read_table(saved("x,y,z", *ROWS, line, *ROWS * repeats, later))


def test_lines_that_are_not_rows_are_counted(saved):
    path = saved("Title", "x,y,z", *ROWS, '1.5,2,"yes', "2.5,3,no", '1.5,2,no"', "# a", "end", ",NA,", *ROWS)
    assert len(read_table(path)) == 121
    for count in (
        "1 line(s) of text above",
        "2 line(s) continue",
        "2 line(s) that are not",
        "1 row(s) without",
    ):
        assert count in said(path)


@pytest.mark.parametrize("make", [numbers, categories, mixed])
@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"sep": "\t"}, {"lineterminator": "\r\n", "encoding": "utf-8-sig"}]
)
def test_files_that_were_joined_have_one_line_of_names(tmp_path, make, options):
    path, frame = tmp_path / "joined.csv", make(30).add_prefix("the ")
    frame.to_csv(path, **options)
    once = read_table(path)
    path.write_bytes(3 * path.read_bytes())
    pd.testing.assert_frame_equal(read_table(path), pd.concat(3 * [once], ignore_index=True))
    assert "2 line(s) that repeat" in said(path)


def test_a_row_may_equal_the_names(saved):
    assert len(read_table(saved("0,1", "0,1", "1,1", "0,0", "0,1"))) == 4


@pytest.mark.parametrize(
    ("lines", "mark", "small"),
    [
        (["x;y", "762;1", "2.415;2"], ".", 2.415),
        (["x;y", "1.762;1", "2.415;2"], ".", 2.415),
        (["x\ty", "762\t1", "2.415\t2"], ".", 2.415),
        (["x;y", *["7;1"] * 30_000, "1,500;2"], ",", 1.5),
        (["x,y", *["7,1"] * 30_000, '"1,500",2'], ",", 1.5),
    ],
)
def test_a_mark_with_two_readings_is_refused_wherever_it_stands(saved, lines, mark, small):
    with pytest.raises(DataError, match=f"decimal='{mark}' or thousands='{mark}'"):
        read_table(saved(*lines))
    assert read_table(saved(*lines), decimal=mark)["x"].iloc[-1] == small
    assert read_table(saved(*lines), thousands=mark)["x"].iloc[-1] == round(1000 * small)


@pytest.mark.parametrize(("proof", "value"), [("0,5", 2415), ("1.000.000", 2415), ("0.5", 2.415)])
def test_a_late_cell_can_prove_the_mark(saved, proof, value):
    assert read_table(saved("x;y", "2.415;1", *["762;2"] * 30_000, f"5;{proof}"))["x"][0] == value


def test_a_point_alone_is_a_decimal(saved):
    assert read_table(saved("x,y", "762,1", "2.415,2"))["x"][1] == 2.415
    assert read_table(saved("x\ty", "1.762\t1", "2.415\t2"))["x"][1] == 2.415


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{} °C", "{} mg/dL", "${}", "{} €", "{}%"])
@pytest.mark.parametrize("decimal", ".,")
def test_one_unit_throughout_is_dropped(saved, form, decimal):
    cells = [form.format(f"{row}{decimal}5") for row in range(20)]
    assert read_table(saved("x;y", *(f"{cell};1" for cell in cells)))["x"].tolist() == [*np.arange(20) + 0.5]


@pytest.mark.parametrize(
    ("form", "odd"),
    [("{}", "<0.5"), ("{}", "ND"), ("{}", "71 kg"), ("{} kg", "150 lb"), ("{}%", "0.3"), ("${}", "€3")],
)
@pytest.mark.parametrize("every", [2, 50])
def test_a_measurement_with_odd_cells_does_not_become_a_category(saved, form, odd, every):
    cells = [form.format(row % 31 + 0.5) if row % every else odd for row in range(1, 300)]
    path = saved("x,y", *(f"{cell},{np.sin(row)}" for row, cell in enumerate(cells)))
    with pytest.raises(DataError, match=rf"'x' holds numbers.*row {every} .*{odd}.*missing=.*categorical="):
        load(path)
    with pytest.raises(DataError, match="'x' holds numbers"):
        load(pd.read_csv(path))
    assert load(read_table(path, missing=odd)).levels == []
    assert load(path, categorical=["x"]).levels == [32]


@pytest.mark.parametrize(
    "levels",
    [
        ["1:10", "1:20", "1:40", "1:80"],
        ["5 mg", "10 mg", "20 mg"],
        ["<1", "1", "2", "3+"],
        ["NA", "EU", "AS"],
        ["*", "**", "***"],
        [f"{row}{seat}" for row in range(1, 6) for seat in "ABC"],
        ["1st", "2nd", "3rd", *(f"{place}th" for place in range(4, 16))],
    ],
    ids=lambda levels: levels[0],
)
def test_levels_that_look_like_something_else(saved, levels):
    table = load(saved("x,y", *(f"{levels[row % len(levels)]},{np.sin(row)}" for row in range(90))))
    assert (table.levels, table.notes) == ([len(levels)], ())


def test_a_marker_among_words_is_named_and_can_be_kept(saved):
    path = saved("country,y", *(f"{('NA', 'ZA', 'BW')[row % 3]},{np.sin(row)}" for row in range(90)))
    assert "took 'NA' as missing. not_missing=" in said(path)
    assert load(read_table(path, not_missing="NA")).levels == [3]
    assert noted(load(read_table(path, missing="NA")), "file") == []


def test_accents_are_composed(saved):
    assert read_table(saved("x,y", "e\u0301,1", "\xe9,2"))["x"].tolist() == ["\xe9", "\xe9"]


@pytest.mark.parametrize("size", [50_000, 2_000_000])
def test_a_long_cell(saved, size):
    assert len(read_table(saved("x,y,z", *ROWS, f'1.5,2,"{"ab, c" * size}"', *ROWS))) == 121


def test_every_compression_and_a_pipe(saved, tmp_path):
    content, expected = saved("x,y,z", *ROWS).read_bytes(), read_table(tmp_path / "table.csv")
    for suffix, pack in {
        "xz": lzma.compress,
        "bz2": bz2.compress,
        "zst": lambda raw: pa.compress(raw, "zstd"),
    }.items():
        (path := tmp_path / f"table.csv.{suffix}").write_bytes(pack(content))
        pd.testing.assert_frame_equal(read_table(path), expected)
        path.write_bytes(path.read_bytes()[:-20])
        with pytest.raises(DataError, match=suffix):
            read_table(path)
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
        pd.testing.assert_frame_equal(read_table(pipe), expected)


def test_a_workbook_as_people_lay_it_out(tmp_path):
    book = openpyxl.Workbook()
    hidden, sheet = book.active, book.create_sheet("visits")
    hidden.sheet_state = "hidden"
    sheet.append(["Visits in May"])
    sheet.append(["site", "left", "right", "wait", "dose"])
    for row in range(6):
        hidden.append(["lookup", row + 0.5])
        sheet.append(
            [
                f"site {row}",
                row,
                10 - row,
                datetime.timedelta(hours=7 * row, seconds=5),
                2.125 if row else 762,
            ]
        )
    for cells in ("A1:E1", "A3:A5", "A6:A8", "B4:C4"):
        sheet.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    for options in ({}, {"decimal": ","}):
        assert read_table(tmp_path / "book.xlsx", **options).to_dict("list") == {
            "site": 3 * ["site 0"] + 3 * ["site 3"],
            "left": [0, 1, 2, 3, 4, 5],
            "right": [10, 1, 8, 7, 6, 5],
            "wait": [7 * 3600 * row + 5 for row in range(6)],
            "dose": [762, *5 * [2.125]],
        }
    assert read_table(tmp_path / "book.xlsx", sheet=hidden.title).iloc[0, 0] == "lookup"


def test_a_saved_index_is_a_column_if_it_has_a_name(tmp_path):
    frame, path = numbers(50), tmp_path / "table.parquet"
    frame.set_index(["a", "b"]).to_parquet(path)
    pd.testing.assert_frame_equal(read_table(path), frame)
    assert variables(load(pa.table(frame.set_index("a")))) == variables(load(frame))
    for unnamed in (frame.sort_values("a"), frame.rename_axis("visit")):
        unnamed.to_parquet(path)
        assert "saved row index" in said(path)


def test_a_folder_has_the_columns_of_all_its_files(tmp_path):
    numbers(20).drop(columns="c").astype({"a": int}).to_parquet(tmp_path / "1.parquet")
    numbers(30).to_parquet(tmp_path / "2.parquet")
    assert read_table(tmp_path).count().to_dict() == dict.fromkeys("abdefgh", 50) | {"c": 30}
