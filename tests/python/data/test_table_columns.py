import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dagstorm import DataError
from tables import SKELETON, categories, load, mixed, noted, numbers, skeleton, variables, with_gaps

ROWS = np.arange(1000)


@pytest.mark.parametrize("order", "CF")
def test_moments_equal_numpy_and_the_matrix_is_not_copied(order):
    matrix = np.array(numbers(777), order=order)
    table = load(matrix)
    assert table.values is matrix
    assert table.names[:2] == ("x0", "x1")
    np.testing.assert_allclose(table.moments.correlation, np.corrcoef(matrix[:, table.slots].T), atol=1e-13)
    np.testing.assert_allclose(table.moments.deviations, matrix[:, table.slots].std(axis=0))


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.table,
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("records"),
        lambda frame: pl.from_pandas(frame).with_columns(pl.col("a").cast(pl.Categorical)),
    ],
)
@pytest.mark.parametrize("share", [0, 0.05])
def test_every_kind_of_frame_gives_the_same_table(convert, share):
    frame = with_gaps(mixed(300).astype({"b": str}), share)
    expected, table = load(frame), load(convert(frame))
    assert variables(table) == variables(expected)
    np.testing.assert_array_equal(table.codes, expected.codes)
    np.testing.assert_allclose(table.moments.correlation, expected.moments.correlation, atol=1e-12)


@pytest.mark.parametrize("share", [0, 0.1])
def test_variables_ignore_order_names_units_signs_and_level_names(share):
    frame = with_gaps(mixed(), share)
    changed = frame.assign(
        a=frame["a"].map({"x": "3rd", "y": "1st", "z": "2nd"}),
        c=frame["c"] * -1e-120,
        d=frame["d"] * 1e120,
        e=frame["e"] + 1e9,
        f=32 - 1.8 * frame["f"],
    ).iloc[:, ::-1]
    names = dict(zip("abcdefgh", "zyxwvuts", strict=True))
    expected, table = load(frame), load(changed.rename(columns=names))
    assert variables(table) == [names[name] for name in variables(expected)]
    np.testing.assert_array_equal(table.codes, expected.codes)
    np.testing.assert_allclose(abs(table.moments.correlation), abs(expected.moments.correlation), atol=1e-6)


def test_units_whose_squares_overflow_change_nothing():
    frame = numbers()
    table = load(frame.assign(a=frame["a"] * 1e250, b=frame["b"] * 1e-250))
    np.testing.assert_allclose(table.moments.correlation, load(frame).moments.correlation, atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("constant", 0.1),
        ("constant", np.nan),
        ("constant", None),
        ("constant", "same"),
        ("constant", True),
        ("identifier", ROWS),
        ("identifier", ROWS * 7 % 1000),
        ("identifier", np.cumsum(1 + ROWS % 3)),
        ("identifier", [f"P{row:04}" for row in ROWS]),
        ("identifier", [f"the patient felt {row % 90} times better today" for row in ROWS]),
        ("identifier", [[row] for row in ROWS]),
        ("timestamp", pd.date_range("2024-01-01", periods=1000, tz="UTC")),
        ("timestamp", pd.period_range("2024-01", periods=1000, freq="M")),
        ("timestamp", [datetime.date(2024, 1, 1 + row % 20) for row in ROWS]),
        ("timestamp", [f"{1 + row % 28}/01/2024 09:30" for row in ROWS]),
    ],
)
def test_columns_without_evidence_are_isolated(kind, column):
    table = load(numbers().assign(odd=column))
    assert noted(table, kind) == [("odd",)]
    assert "odd" in table.names
    assert variables(table) == variables(load(numbers()))


def test_ranks_and_sorted_measurements_are_not_identifiers():
    assert load(numbers().rank()).variables == 8
    assert load((numbers() * 1e5).round().sort_values("c")).variables == 8


def test_types_are_inferred_and_can_be_overridden():
    codes = pd.DataFrame(np.random.default_rng(0).integers(10, size=(300, 3)), columns=list("abc"))
    assert load(codes).levels == []
    assert load(codes, categorical=["b"]).levels == [10]
    assert load(codes, score="bdeu").levels == load(codes, score="bic").levels == [10, 10, 10]
    assert load(codes, score="bic", categorical=[]).levels == []
    assert load(codes.assign(c=codes["c"] + ROWS[:300] % 7), score="bic").levels == []
    assert load(codes.assign(a=[f"level {row % 140}" for row in range(300)])).levels.count(140) == 1
    with pytest.raises(DataError, match=r"'A'.*did you mean 'a'"):
        load(codes, categorical=["A"])


def test_numbers_stored_as_objects_are_numbers():
    frame = numbers().round(6)
    stored = frame.assign(a=frame["a"].astype(str), b=frame["b"].map(lambda cell: decimal.Decimal(str(cell))))
    np.testing.assert_allclose(load(stored).moments.correlation, load(frame).moments.correlation, atol=1e-12)


@pytest.mark.parametrize("share", [0, 0.1])
@pytest.mark.parametrize(
    "store",
    [
        lambda frame: frame,
        lambda frame: frame.round(2),
        lambda frame: frame.astype(np.float32),
        lambda frame: frame.map(lambda cell: float(f"{cell:.5g}")),
    ],
)
@pytest.mark.parametrize(
    ("formula", "sources"),
    [
        ("c", "c"),
        ("32 + 1.8 * d", "d"),
        ("a + b + e", "abe"),
        ("c + d", "cd"),
        ("d - e", "de"),
        ("(a + b + c + d + e + f + g + h) / 8", "abcdefgh"),
    ],
)
def test_determined_columns_leave_the_search_and_stay_joined(formula, sources, store, share):
    frame = numbers()
    table = load(with_gaps(store(frame.assign(derived=frame.eval(formula))), share))
    assert sorted(variables(table)) == list("abcdefgh")
    assert noted(table, "copy" if len(sources) == 1 else "total") == [("derived", *sources)]
    assert [table.names[source] for source, _ in table.joined] == list(sources)


def test_overlapping_copies_and_totals_do_not_disturb_the_graph():
    frame = numbers().eval("a2 = 2 * a\na3 = -a\nab = a + b\nall = a + b + h")
    found = skeleton(frame)
    assert {edge for edge in found if edge <= set("abcdefgh")} == SKELETON
    assert set().union(*found) == set(frame)


def test_a_total_may_have_two_valued_parts():
    frame = numbers().assign(h=ROWS % 3 == 0)
    assert noted(load(frame.assign(total=frame["a"] + frame["h"])), "total") == [("total", "a", "h")]


def test_strong_relations_with_real_noise_are_not_totals():
    frame = numbers()
    assert load(frame.assign(close=frame["a"] + frame["b"] + 1e-8 * np.sin(ROWS))).joined == ()
    assert load(frame.assign(close=frame["a"] + 0.005 * np.sin(ROWS)).round(3)).joined == ()


@pytest.mark.parametrize("rows", [6, 12, 40])
def test_more_columns_than_rows_are_not_totals(rows):
    matrix = np.random.default_rng(0).normal(size=(rows, 300))
    assert load(matrix).joined == ()
    assert load(matrix.round(1), categorical=[]).joined == ()


def test_copies_and_totals_are_found_among_more_columns_than_rows():
    matrix = np.random.default_rng(0).normal(size=(60, 300))
    table = load(np.column_stack([matrix, 3 * matrix[:, 7], matrix[:, :3].sum(axis=1)]))
    assert sorted(table.joined) == [(0, 301), (1, 301), (2, 301), (7, 300)]


@pytest.mark.parametrize("dtype", [bool, int])
@pytest.mark.parametrize("make", [mixed, categories])
def test_one_hot_blocks_lose_one_column(make, dtype):
    table = load(pd.get_dummies(make(), columns=["a"], dtype=dtype))
    (block,) = noted(table, "one-hot")
    assert sorted(block) == sorted(name for name in table.names if name.startswith("a_"))
    assert set(table.names) - set(variables(table)) == {block[0]}
    assert load(pd.get_dummies(make(), columns=["a"], dtype=dtype, drop_first=True)).joined == ()


def test_categorical_copies_stay_in_the_search():
    frame = categories()
    assert load(frame.assign(again=frame["a"])).variables == 9


@pytest.mark.parametrize(
    ("rows", "cell"),
    [([5], 99999), ([5], 60.0), ([1, 70, 800], [-400, 1e7, 250]), (ROWS[::8], -999), ([9], 1e300)],
)
def test_codes_are_named_outliers_are_kept_and_neither_changes_the_graph(rows, cell):
    frame = numbers()
    frame.loc[rows, "d"] = cell
    before, table = frame.copy(), load(frame)
    if cell in (99999, -999):
        assert noted(table, "sentinel") == [("d",)]
        assert f"from row {rows[0] + 1}" in table.notes[0].message
        assert np.flatnonzero(table.imputed.any(axis=1)).tolist() == list(rows)
    else:
        assert (table.notes, table.imputed) == ((), None)
    assert skeleton(frame) == SKELETON
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("noise", ["t", "lognormal"])
def test_heavy_tails_are_left_intact(noise):
    assert all(load(numbers(seed=seed, noise=noise)).notes == () for seed in range(20))


def test_a_code_for_unknown_is_found_even_in_a_heavy_tail():
    frame = numbers(noise="lognormal") ** 2
    frame.loc[4, "h"] = 99999
    assert np.argwhere(load(frame).imputed)[:, 0].tolist() == [4]


def test_rare_events_and_mostly_zero_columns_are_left_intact():
    frame = numbers()
    frame.loc[[3, 500], ["c", "d"]] += 25
    assert load(frame.assign(claims=np.where(ROWS % 97 == 0, ROWS**2, 0))).notes == ()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.assign(c=frame["c"].mask(ROWS == 6, -np.inf)), r"'c' is infinite in row 7"),
        (
            lambda frame: frame.assign(c=frame["c"].astype(object).mask(ROWS == 6, "oops")),
            r"'c'.*row 7.*'oops'",
        ),
        (lambda frame: frame.assign(c=np.where(ROWS == 6, "oops", ROWS % 4)), r"'c'.*row 7.*'oops'"),
        (lambda frame: frame.assign(c=[f"{row},5" for row in ROWS]), r"'c'.*row 1.*decimal="),
        (lambda frame: frame.assign(c=frame["c"] * 1j), r"'c' holds complex"),
        (lambda frame: frame.rename(columns={"d": "b"}), r"'b' is repeated, in columns 2 and 4"),
        (lambda frame: frame[:2], "too few rows: 2"),
        (lambda frame: frame[[]], "no columns"),
        (lambda frame: frame["a"], "1 dimensions"),
        (lambda frame: [[1, 2], [3]], "not a table"),
        (lambda frame: None, "NoneType"),
    ],
)
def test_bad_tables_get_an_error_that_names_the_place(spoil, message):
    with pytest.raises(DataError, match=message):
        load(spoil(numbers()))


def test_interventions_become_variable_numbers():
    frame = numbers(6).assign(still=1, done=["a", None, "", "g", "still", "a"])
    table = load(frame, interventions="done")
    a, g = variables(table).index("a"), variables(table).index("g")
    assert table.targets.tolist() == [a, -1, -1, g, -1, a]
    numbered = load(frame.assign(done=[1, 0, 0, 7, 0, 1]), interventions="done")
    assert numbered.targets.tolist() == table.targets.tolist()
    with pytest.raises(DataError, match=r"row 3.*'stil'; did you mean 'still'"):
        load(frame.assign(done=["a", "a", "stil", "a", "a", "a"]), interventions="done")


def test_resamples_keep_the_variables_and_survive_pickling():
    table = pickle.loads(pickle.dumps(load(with_gaps(mixed()))))
    part = table.take(ROWS[::3])
    assert (part.rows, part.schema.columns, part.levels) == (334, table.schema.columns, table.levels)
    for variable in range(table.variables):
        np.testing.assert_array_equal(part.column(variable), table.column(variable)[ROWS[::3]])
    np.testing.assert_allclose(part.moments.correlation, np.corrcoef(part.values.T), atol=1e-12)
