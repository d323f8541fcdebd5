"""What a saved `BridgeClustering` holds. docs/saved-models.md describes it."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bkbook.bridging.bag import Analyse, BagOfWords
from bkbook.bridging.encoding import PROBE, Encoder, encode
from bkbook.bridging.members import Members
from bkbook.bridging.refinement import Mixture
from bkbook.storage import Saved
from bkbook.text import Analyzer

if TYPE_CHECKING:
    from bkbook.bridging.estimator import BridgeClustering

_NOT_SAVED = ("analyzer", "background", "encoder")
_NUMBERS = ("n_clusters_", "bridged_share_", "coverage_", "_n_links")


def pack(model: "BridgeClustering") -> Saved:
    space, placer = model.space_, model._placer
    analyzer = space.analyzer or Analyzer()
    is_standard = type(analyzer) is Analyzer
    parameters = model.get_params(deep=False)
    state = {
        "parameters": {key: value for key, value in parameters.items() if key not in _NOT_SAVED},
        "weighting": space.weighting,
        "analyzer": analyzer.settings() if type(analyzer) is Analyzer else None,
        "analyzer_probe": None if is_standard else [list(analyzer(text)) for text in PROBE],
        "terms": space.bag_.terms_,
        "clusters": model._descriptions(),
        "selection": None if model.selection_ is None else model.selection_.to_dict("list"),
    } | {name: getattr(model, name) for name in _NUMBERS}
    arrays = placer._asdict() | {
        "term_weights": space.bag_.term_weights_,
        "text_labels": model.labels_,
        "confidence": model.confidence_,
    }
    if isinstance(placer, Members):
        arrays["documents"] = space.documents_
    if space.encoder is not None:
        arrays["encoder_probe"] = encode(space.encoder, PROBE)
    return Saved("BridgeClustering", state, arrays)


def unpack(model_class: "type[BridgeClustering]", saved: Saved) -> "BridgeClustering":
    state, arrays = saved.state, saved.arrays
    analyzer = Analyzer(**state["analyzer"]) if state["analyzer"] else None
    model = model_class(**state["parameters"], analyzer=analyzer)
    for name in _NUMBERS:
        setattr(model, name, state[name])
    model.labels_, model.confidence_ = arrays["text_labels"], arrays["confidence"]
    model.selection_ = None if state["selection"] is None else pd.DataFrame(state["selection"])
    model._texts, model._described = None, state["clusters"]
    model._probes = arrays.get("encoder_probe"), state["analyzer_probe"]
    placer: Any = Members if "documents" in arrays else Mixture
    model._placer = placer(*(arrays[field] for field in placer._fields))

    space = model.space_ = model._new_space().set_params(n_strongest=None)
    space.bag_ = BagOfWords(state["weighting"], analyzer=analyzer)
    space.bag_.terms_, space.bag_.term_weights_ = state["terms"], arrays["term_weights"]
    space.documents_ = arrays.get("documents")
    return model


def attach(model: "BridgeClustering", encoder: Encoder | None, analyzer: Analyse | None) -> None:
    """Give a loaded model the functions that a file cannot hold, if they are the same ones."""
    vectors, terms = model._probes
    for name, given, probe in (("encoder", encoder, vectors), ("analyzer", analyzer, terms)):
        if given is None and probe is not None:
            raise ValueError(f"This model needs its {name} function: bk.load(path, {name}=…).")
        if given is not None and probe is None:
            raise ValueError(f"This model was fitted with no {name} function: leave {name}= out.")
    if encoder is not None:
        encoded = encode(encoder, PROBE)
        if encoded.shape != vectors.shape or np.linalg.norm(encoded - vectors, axis=1).max() > 0.02:
            raise ValueError("This is not the encoder that the model was fitted with.")
        model.encoder = model.space_.encoder = encoder
    if analyzer is not None:
        if [list(analyzer(text)) for text in PROBE] != terms:
            raise ValueError("This is not the analyzer that the model was fitted with.")
        model.analyzer = model.space_.analyzer = model.space_.bag_.analyzer = analyzer
