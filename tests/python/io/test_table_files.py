import csv
import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest

from dagstorm import DataError, read_table
from tables import SKELETON, categories, load, mixed, noted, numbers, skeleton

SAMPLES = {
    "numeric": (numbers(40) * 2000).round(2).rename(columns={"a": "größe", "b": "blood pressure"}),
    "categorical": categories(40).replace("low", "très bas"),
    "mixed": mixed(40).round(4).astype({"b": int}).rename(columns={"c": "dose, daily"}),
}


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def as_r_writes(frame, **options):
    return text(
        frame.rename(index=lambda row: str(row + 1)), index=True, quoting=csv.QUOTE_NONNUMERIC, **options
    )


def aligned(frame):
    rows = csv.reader(io.StringIO(text(frame)))
    return "".join("".join((f'"{c}"' if " " in c else c).rjust(18) for c in row) + "\n" for row in rows)


WAYS = {
    "plain": text,
    "tabs": lambda frame: text(frame, sep="\t"),
    "bars": lambda frame: text(frame, sep="|"),
    "spaces": lambda frame: text(frame, sep=" "),
    "aligned": aligned,
    "decimal comma": lambda frame: text(frame, sep=";", decimal=","),
    "quoted decimal comma": lambda frame: text(frame, decimal=","),
    "thousands": lambda frame: text(frame, float_format="{:,.4f}".format),
    "all quoted": lambda frame: text(frame, quoting=csv.QUOTE_ALL),
    "padded": lambda frame: text(frame, sep=";").replace(";", "; "),
    "windows": lambda frame: text(frame, lineterminator="\r\n").encode("cp1252"),
    "byte-order mark": lambda frame: text(frame).encode("utf-8-sig"),
    "utf-16": lambda frame: text(frame, sep="\t").encode("utf-16"),
    "title": lambda frame: "Trial 7, second wave\n\n" + text(frame),
    "padded title": lambda frame: "Trial 7,,,,,,,\n,,,,,,,\n" + text(frame) + ",,,,,,,\n",
    "comments": lambda frame: "# made by a script\n" + text(frame) + "# the end, at last\n",
    "fenced": lambda frame: f"```csv\n{text(frame)}```\n",
    "empty rows": lambda frame: text(frame).replace("\n", "\n\n", 3) + "  \n",
    "trailing separator": lambda frame: text(frame).replace("\n", ",\n"),
    "pandas index": lambda frame: text(frame, index=True),
    "pandas index twice": lambda frame: text(frame.reset_index(names="Unnamed: 0"), index=True),
    "write.csv": as_r_writes,
    "write.table": lambda frame: as_r_writes(frame, sep=" ", index_label=False),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("way", WAYS)
def test_text_reads_the_same_however_it_was_saved(saved, way, sample):
    assert_same(read_table(saved(WAYS[way](SAMPLES[sample]))), SAMPLES[sample])


@pytest.mark.parametrize("sample", SAMPLES)
def test_other_formats(saved, tmp_path, monkeypatch, sample):
    frame = SAMPLES[sample]
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_feather(tmp_path / "table.feather")
    frame.to_excel(tmp_path / "table.XLSX", startrow=2, startcol=1, engine="openpyxl")
    saved(gzip.compress(text(frame).encode()), "table.csv.gz")
    for path in tmp_path.iterdir():
        assert_same(read_table(path), frame)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text(frame).encode())))
    assert_same(read_table("-"), frame)


def test_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, frame in SAMPLES.items():
            frame.to_excel(book, sheet_name=name, index=False)
    assert_same(read_table(tmp_path / "book.xlsx", sheet="mixed"), SAMPLES["mixed"])
    assert "'numeric'" in load(tmp_path / "book.xlsx").notes[0].message
    with pytest.raises(DataError, match="no sheet 'mix', only 'numeric'"):
        read_table(tmp_path / "book.xlsx", sheet="mix")


def test_missing_markers(saved):
    path = saved('word,number\nNone,1.5\nNA,2\n"NA",?\n,\nno,NA\nyes,-\nno,None\nno,-999\nNone,\n')
    frame = read_table(path, missing=["-999"])
    assert frame["word"].fillna("gap").tolist() == ["None", "gap", "NA", "no", "yes", "no", "no", "None"]
    assert frame["number"].notna().tolist() == 2 * [True] + 6 * [False]


def test_a_file_without_names(saved):
    for frame in SAMPLES.values():
        path = saved(text(frame, header=False))
        assert_same(read_table(path), frame.set_axis([f"x{index}" for index in range(8)], axis=1))
        assert len(noted(load(path), "file")) == len(noted(load(read_table(path)), "file")) == 1
    assert list(read_table(saved(text(pd.DataFrame(np.eye(3)))))) == ["0", "1", "2"]


def test_names_that_could_pass_for_data_or_a_comment(saved):
    assert list(read_table(saved("A,B\nA,B\nB,A\n"))) == ["A", "B"]
    assert list(read_table(saved("# visits,age\n1,50\n2,60\n"))) == ["# visits", "age"]
    assert list(read_table(saved("# x y\n1.5 2\n2.5 3\n"))) == ["x", "y"]


def test_a_row_of_totals_is_left_out(saved):
    frame = SAMPLES["numeric"]
    assert_same(read_table(saved(text(pd.concat([frame, frame.sum().to_frame().T])))), frame)


@pytest.mark.parametrize(
    ("content", "cause", "option", "first_row"),
    [
        ("a;b\n1,234;5\n2,500;6\n", "'1,234'.*decimal=", {"decimal": ","}, [1.234, 5]),
        ("a;b\n1,234;5\n2,500;6\n", "thousands=", {"thousands": ","}, [1234, 5]),
        ("1990,1995\n1,2\n3,4\n", "line 1.*header=1", {"header": 1}, [1, 2]),
        ("1990,1995\n1,2\n3,4\n", "header=0", {"header": 0}, [1990, 1995]),
    ],
)
def test_ambiguous_files_name_the_option_that_settles_them(saved, content, cause, option, first_row):
    with pytest.raises(DataError, match=cause):
        read_table(saved(content))
    assert read_table(saved(content), **option).iloc[0].tolist() == first_row


def test_encoding_and_separator_can_be_given(saved):
    path = saved("вес:рост\n1:2\n3:4\n".encode("cp1251"))
    assert read_table(path, encoding="cp1251", separator=":").to_dict("list") == {
        "вес": [1, 3],
        "рост": [2, 4],
    }
    with pytest.raises(DataError, match="not utf-8"):
        read_table(path, encoding="utf-8")


def test_utf_8_full_of_symbols_is_not_taken_for_another_encoding(saved):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"dose": rng.normal(size=200).round(3), "region": rng.choice(["north", "east"], 200)}
    )
    assert_same(read_table(saved(text(frame).replace("-", "\N{MINUS SIGN}"))), frame)


def test_a_change_far_down_a_long_file_is_not_misread(saved):
    start = "name,size\n" + "plain,1\nother,2\n" * 300_000
    assert read_table(saved(start + "last,2.5\n"))["size"].iloc[-1] == 2.5
    with pytest.raises(DataError, match=r"'name'.*encoding="):
        read_table(saved((start + "café,3\n").encode("cp1252")))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "empty"),
        ("a,b\n" + "1,2\n" * 20 + "1,\0\n", "a.csv", "NUL"),
        ("a,b\n", "a.csv", "too few rows"),
        ("a,b\n1,2\n3,4,5\n" + "6,7\n" * 9, "a.csv", "line 3 has 3 cells"),
        ("a,a\n" + "6,7\n" * 9, "a.csv", "'a' is repeated"),
        (text(numbers(50)) + "1,2,three,4,5,6,7,8\n", "a.csv", "'c'.*row 51.*'three'"),
        (bytes(range(256)) * 9, "a.csv", "a.csv"),
        ("a,b\n1,2\n", "a.csv.gz", "a.csv.gz"),
        ("a,b\n1,2\n", "a.parquet", "a.parquet"),
        ("a,b\n1,2\n", "a.xlsx", "not a workbook"),
    ],
    ids=range(10),
)
def test_bad_files_get_one_error(saved, content, name, message):
    with pytest.raises(DataError, match=message):
        load(saved(content, name))


def test_discover_takes_a_path(saved, tmp_path):
    assert skeleton(str(saved(text(numbers(), sep=";", decimal=",", index=True)))) == SKELETON
    with pytest.raises(DataError, match="no such file"):
        skeleton(tmp_path / "absent.csv")
