import numpy as np
import pandas as pd
import pytest

import bkbook as bk


def test_a_run_of_the_sweep_is_a_direct_clustering(docs):
    runs = bk.experiments.sweep(docs, n_clusters=[2, 6], n_runs=2, n_trials=2)
    assert len(runs) == 7 * 2 * 2
    Z = bk.BridgingSpace().fit_transform(docs.texts, background=docs.background)
    purity = runs.set_index(["method", "n_clusters", "run"])["purity"]
    for method, S in [
        ("bridge function", bk.bridge_similarity(Z)),
        ("Bridging space, Jaccard", bk.similarity(Z, "jaccard")),
    ]:
        labels = bk.direct_clustering(S, 6, n_trials=2, random_state=1)
        assert purity[method, 6, 1] == bk.metrics.purity(docs.labels, labels)


@pytest.mark.parametrize("refine", [False, True])
def test_each_run_through_a_background_is_a_fresh_fit(docs, refine):
    def draw(rng):
        return list(rng.choice(docs.background, 100))

    backgrounds = {"fixed": docs.background, "none": None, "drawn": draw}
    runs = bk.experiments.compare_backgrounds(docs, backgrounds, n_runs=2, refine=refine)
    for name, documents in (backgrounds | {"drawn": draw(np.random.default_rng(1))}).items():
        model = bk.BridgeClustering(docs.n_classes, refine=refine, random_state=1)
        labels = model.fit_predict(docs.texts, background=documents)
        found = runs.set_index(["background", "run"]).loc[name, 1]
        assert found["nmi"] == bk.metrics.nmi(docs.labels, labels)


def test_an_unknown_method_lists_the_known(docs):
    with pytest.raises(ValueError, match="bridge function"):
        bk.experiments.sweep(docs, ["bridge"])


def test_intervals_are_students():
    summary = bk.experiments.summarise(pd.DataFrame({"by": "a", "purity": [1, 2, 3]}), "by")
    assert summary.iloc[0, 1:].tolist() == pytest.approx([2, 2 - 2.4841, 2 + 2.4841], abs=1e-4)
