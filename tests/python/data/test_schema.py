import numpy as np
import pandas as pd
import pytest

from dagstorm import DataError
from tables import load, mixed


def test_encoding_the_table_itself_gives_its_cells():
    frame = mixed(200).assign(kind=pd.Categorical(["u", "v", "v", "w"] * 50, ["w", "unused", "v", "u"]))
    table = load(frame)
    cells = np.column_stack([table.column(variable) for variable in range(table.variables)])
    np.testing.assert_array_equal(table.schema.encode(frame), cells)


def test_decoding_gives_back_labels_gaps_and_the_order_of_the_columns():
    frame = mixed(200)
    schema = load(frame).schema
    new = frame.iloc[::-7].reset_index(drop=True).astype({"a": object})
    new.loc[0, ["a", "c"]] = np.nan
    decoded = schema.decode(schema.encode(new))
    assert list(decoded) == list(frame)
    pd.testing.assert_frame_equal(decoded.astype(object), new.astype(object))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.assign(a="other"), "'a' has 'other' in row 1"),
        (lambda frame: frame.assign(c="high"), "'c' has 'high' in row 1"),
        (lambda frame: frame.drop(columns="d"), "lack columns: 'd'"),
    ],
)
def test_rows_that_do_not_fit_are_named(change, message):
    frame = mixed(200)
    with pytest.raises(DataError, match=message):
        load(frame).schema.encode(change(frame))
