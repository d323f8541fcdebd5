import pytest

from bkbook.checks import close, same_clusters


@pytest.mark.parametrize(
    ("got", "message"),
    [
        (None, "return"),
        ("one", "numeric"),
        ([1], "shape"),
        ([1, float("nan")], "NaN"),
        ([2, 4], "Halve it"),
        ([1, 3], r"3 at \[1\], not 2"),
    ],
)
def test_close_says_what_is_wrong(got, message):
    close([1, 2.00001], [1, 2], "x")
    with pytest.raises(AssertionError, match=message):
        close(got, [1, 2], "x", {"Halve it.": [2, 4]})


@pytest.mark.parametrize(("got", "message"), [([5, 6, 6], "separates"), ([5, 5, 5], "joins")])
def test_same_clusters_ignores_numbering(got, message):
    same_clusters(["b", "b", "a"], [0, 0, 1], "labels")
    with pytest.raises(AssertionError, match=message):
        same_clusters(got, [0, 0, 1], "labels")
