import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bkbook as bk
from bkbook import storage

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def path(tmp_path, points):
    bk.KTree(4).fit(points[:30]).save(tmp_path / "tree.bkbook")
    return tmp_path / "tree.bkbook"


@pytest.mark.parametrize("memory_map", [False, True])
def test_a_loaded_tree_goes_on_as_the_original_does(path, points, memory_map):
    tree = bk.KTree(4, random_state=5).fit(points[:200]).remove(range(0, 200, 3))
    tree.save(path)
    written, loaded = path.read_bytes(), bk.load(path, memory_map=memory_map)
    assert loaded.get_params() == tree.get_params()
    for change in (
        lambda t: t,
        lambda t: t.remove([1, 2]),
        lambda t: t.partial_fit(points[200:]),
        lambda t: t.reinsert(),
    ):
        assert (change(loaded).labels_ == change(tree).labels_).all()
        assert (loaded.rank(points[:9]) == tree.rank(points[:9])).all()
        assert (loaded.cut(9) == tree.cut(9)).all()
    assert path.read_bytes() == written


def test_a_memory_mapped_tree_can_be_saved_over_its_own_file(path, points):
    tree = bk.load(path, memory_map=True).remove([0])
    tree.save(path)
    assert (bk.load(path).labels_ == tree.labels_).all()


def test_a_new_process_predicts_the_same(path, weights):
    model = bk.KTreeClustering(7, order=10).fit(
        weights, terms=map("t{}".format, range(weights.shape[1]))
    )
    model.save(path)
    np.save(path.with_name("rows.npy"), rows := weights[:40].toarray())
    script = """
import numpy as np, bkbook as bk
model, rows = bk.load("tree.bkbook"), np.load("rows.npy")
leaves = model.tree_.predict(model.indexing_.transform(rows))
for labels in model.labels_, model.predict(rows), leaves:
    print(labels.tolist())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=path.parent, text=True)
    leaves = model.tree_.predict(model.indexing_.transform(rows))
    expected = model.labels_, model.predict(rows), leaves
    assert printed.splitlines() == [str(labels.tolist()) for labels in expected]


def test_a_removed_vector_is_not_in_the_file(path):
    bk.load(path).remove([3]).save(path)
    assert np.flatnonzero(~storage.read(path).arrays["vectors"].any(axis=1)).tolist() == [3]


def test_an_emptied_tree_can_be_saved_and_filled_again(path, points):
    bk.load(path).remove(range(30)).save(path)
    assert (bk.load(path).partial_fit(points).labels_ >= 0).sum() == 300


@pytest.mark.parametrize("memory_map", [False, True])
def test_a_damaged_file_is_never_misread(path, memory_map):
    whole, expected = path.read_bytes(), bk.load(path).centroids()
    for position in range(0, len(whole), 23):
        flipped = whole[:position] + bytes([whole[position] ^ 0xFF]) + whole[position + 1 :]
        for content in (flipped, whole[:position]):
            path.write_bytes(content)
            try:
                assert (bk.load(path, memory_map=memory_map).centroids() == expected).all()
            except ValueError as error:
                assert "damaged" in str(error)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("parents", lambda parents: np.arange(len(parents))),
        ("parents", lambda parents: parents + 1000),
        ("parents", lambda parents: parents[:3]),
        ("leaves", lambda leaves: leaves * 0 + leaves[0]),
        ("leaves", lambda leaves: np.r_[0, leaves[1:]]),
        ("leaves", lambda leaves: np.r_[-2, leaves[1:]]),
        ("leaves", lambda leaves: leaves[1:]),
        ("vectors", np.float32),
    ],
)
def test_arrays_that_are_no_tree_are_refused(path, name, spoil):
    saved = storage.read(path)
    saved.arrays[name] = spoil(saved.arrays[name])
    storage.write(path, saved)
    with pytest.raises(ValueError, match="damaged"):
        bk.load(path)


def test_a_newer_format_is_refused(path, monkeypatch):
    tree = bk.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", 99)
        tree.save(path)
    with pytest.raises(ValueError, match="newer version"):
        bk.load(path)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    before, tree = path.read_bytes(), bk.load(path)
    monkeypatch.setattr(np.lib.format, "write_array", disk_full)
    with pytest.raises(OSError, match="No space"):
        tree.remove([0]).save(path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_a_tree_in_format_1_opens_and_grows():
    # Twelve vectors, near the three axes in turn.
    tree = bk.load(SAVED / "ktree-1.bkbook")
    assert tree.cut(3).tolist() == [0, 1, 2] * 4
    assert tree.partial_fit(np.eye(3)).cut(3).tolist() == [0, 1, 2] * 5


def test_a_clustering_in_format_1_opens_and_keeps_its_index_vectors():
    # The same twelve rows, as weights of three terms.
    model = bk.load(SAVED / "ktree-clustering-1.bkbook")
    assert model.labels_.tolist() == [0, 1, 2] * 4
    assert model.predict(np.eye(3)).tolist() == [0, 1, 2]
    codes = bk.RandomIndexing(40).index_vectors(["cat", "moon", "salt"])
    assert (model.indexing_.transform(np.eye(3)) == codes).all()
    assert (model.tree_.centroids()[model.tree_.labels_[:3]] @ codes.T / 2).diagonal().min() > 0.9
