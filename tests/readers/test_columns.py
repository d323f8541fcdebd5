import pandas as pd
import pytest

from bkbook.readers import add_columns, text_column

TABLE = pd.DataFrame(
    {
        "id": [f"T-{n}" for n in range(12)],
        "opened": [f"2024-05-{n + 1:02} 10:00" for n in range(12)],
        "from": [f"user.{n}@example.org" for n in range(12)],
        "queue": ["Customer care", "Field repairs"] * 6,
        "Subject ": [f"No wifi in room {n}" for n in range(12)],
    }
)


@pytest.mark.parametrize("name", ["Subject ", "subject", " SUBJECT", "5", None])
def test_a_column_by_name_in_any_case_by_number_or_unasked(name):
    assert text_column(TABLE, name).tolist() == TABLE["Subject "].tolist()


def test_text_without_spaces_is_obvious_too():
    assert text_column(pd.DataFrame({"a": ["x", "y"], "b": ["我喜欢猫", "我喜欢狗"]})).name == "b"


def test_two_text_columns_are_not_guessed_between():
    table = TABLE.assign(body=TABLE["Subject "] + " since Monday")
    with pytest.raises(ValueError, match="`text=` to choose among 'id', .*'Subject ', 'body'"):
        text_column(table)
    assert text_column(table, besides=["BODY"]).name == "Subject "


def test_a_column_that_is_missing_or_repeated():
    with pytest.raises(ValueError, match="no column 'title'. Columns: 'id', 'opened'"):
        text_column(TABLE, "title")
    with pytest.raises(ValueError, match="give the number, 1 or 2"):
        text_column(pd.DataFrame([[1, 2]], columns=["a", "a"]), "a")
    with pytest.raises(ValueError, match="`header_row=`"):
        text_column(pd.DataFrame({"Tickets": ["subject", "No wifi"]}), "subject")


@pytest.mark.parametrize("name", [None, "1"])
def test_a_text_taken_for_a_header_gets_a_warning(name):
    with pytest.warns(UserWarning, match="`header_row=` with 0"):
        text_column(pd.DataFrame({"My bill is wrong": ["No wifi here"]}), name)


def test_cells_become_strings():
    table = pd.DataFrame({"a": [404, None, float("nan"), pd.NA, "x"]})
    assert text_column(table).tolist() == ["404", "", "", "", "x"]


def test_added_columns_go_by_position_and_overwrite_nothing():
    table = pd.DataFrame({"Cluster": ["a", "b"], "confidence_2": ["c", "d"]}, index=[9, 3])
    with pytest.warns(UserWarning, match="named cluster_3, confidence_3"):
        wider = add_columns(table, pd.DataFrame({"cluster": [0, 1], "confidence": [0.5, 1.0]}))
    assert wider.to_numpy().tolist() == [["a", "c", 0, 0.5], ["b", "d", 1, 1.0]]
    assert table.shape == (2, 2)
    with pytest.raises(ValueError, match="2 rows, but 1"):
        add_columns(table, pd.DataFrame({"x": [1]}))
