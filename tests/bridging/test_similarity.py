import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import bkbook as bk


def random_cosines(seed, rows, columns, density):
    rng = np.random.default_rng(seed)
    values = rng.random((rows, columns)) ** 2 * (rng.random((rows, columns)) < density)
    return np.round(values, 1) if seed % 2 else values  # rounding makes ties


def plain_bridge(Z, Y, n_links):
    ewp = np.sort(1 - Z[:, None] * Y[None], axis=2)
    return 1 - ewp[:, :, :n_links].prod(axis=2)


@pytest.mark.parametrize("n_links", [1, 2, 4, 5, 6, 10, 11, 37, 90, 1000])
@pytest.mark.parametrize(("seed", "density"), [(0, 0.05), (1, 0.5), (2, 1)])
def test_bridge_equals_the_plain_reference(n_links, seed, density):
    Z, Y = random_cosines(seed, 131, 90, density) / 2, random_cosines(seed + 2, 70, 90, density)
    S = bk.bridge_similarity(Z, n_links)
    np.testing.assert_allclose(S, plain_bridge(Z, Z, n_links), atol=1e-6)
    assert (S == S.T).all()
    block = bk.bridge_similarity(Z, n_links, Y=Y)
    np.testing.assert_allclose(block, plain_bridge(Z, Y, n_links), atol=1e-6)


def test_bridge_equals_the_plain_reference_on_real_text(docs):
    Z = bk.BridgingSpace().fit_transform(docs.texts, background=docs.background)[:150].toarray()
    np.testing.assert_allclose(bk.bridge_similarity(Z), plain_bridge(Z, Z, 10), atol=1e-6)


def test_a_document_that_only_one_text_reaches_changes_nothing():
    Z = random_cosines(0, 20, 30, 0.5)
    extended = np.hstack([Z, np.eye(20)])
    apart = ~np.eye(20, dtype=bool)
    assert (bk.bridge_similarity(extended)[apart] == bk.bridge_similarity(Z)[apart]).all()


def with_wide_indices(values):
    rows = sparse.csr_array(values)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


@pytest.mark.parametrize("function", [bk.bridge_similarity, bk.similarity])
@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.int64,
        np.float32,
        sparse.csc_matrix,
        sparse.coo_array,
        with_wide_indices,
    ],
)
def test_every_form_of_a_matrix_gives_one_result_and_is_left_alone(function, form):
    values = np.round(random_cosines(0, 12, 9, 0.8))
    given = form(values.copy())
    assert (function(given) == function(values)).all()
    assert (sparse.csr_array(given).toarray() == values).all()


def test_standard_functions_follow_figure_1():
    X = random_cosines(0, 40, 25, 0.5)
    dots, squares = X @ X.T, (X**2).sum(axis=1)
    inverse = 1 / (1 + cdist(X, X))
    expected = {
        "cosine": 1 - cdist(X, X, "cosine"),
        "jaccard": dots / (squares[:, None] + squares - dots),
        "euclidean": (inverse - inverse.min()) / (1 - inverse.min()),
    }
    for measure, S in expected.items():
        np.testing.assert_allclose(bk.similarity(X, measure), S, atol=1e-5)


def test_an_empty_row_is_similar_to_nothing():
    X = [[0, 0], [0.5, 0.5]]
    for S in (bk.similarity(X), bk.similarity(X, "jaccard"), bk.bridge_similarity(X)):
        assert S[0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"Z": [[0.5, -0.1]]}, "from 0 to 1"),
        ({"Z": [[2.0]]}, "from 0 to 1"),
        ({"Z": [[np.nan]]}, "NaN"),
        ({"Z": [0.5]}, "two-dimensional"),
        ({"Z": [[0.5]], "n_links": 0}, "n_links"),
        ({"Z": [[0.5]], "Y": [[0.5, 0.5]]}, "1 columns but Y has 2"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        bk.bridge_similarity(**arguments)


@pytest.mark.parametrize(
    "function", [bk.bridge_similarity, bk.similarity, lambda M: bk.direct_clustering(M, 2)]
)
def test_a_matrix_too_large_for_memory_is_refused(function):
    with pytest.raises(MemoryError, match="2,000,000 × 2,000,000 .* GB.*BridgeClustering"):
        function(sparse.csr_array((2_000_000, 2_000_000)))
