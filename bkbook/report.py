"""A clustering as one HTML page, which has no script and asks the network for nothing."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from bkbook.bridging.similarity import bridge_similarity
from bkbook.labels import UNPLACED
from bkbook.plots.style import PALETTE
from bkbook.storage import StrPath, replacing
from bkbook.validation import as_texts

_MOST_MAPPED = 1000  # t-SNE takes a few seconds on this many
_MOST_NUMBERED = 40  # more numbers than this would hide the map
_LONGEST_QUOTE = 200
_N_WORDS, _N_TEXTS = 8, 5
_WIDTH, _HEIGHT, _MARGIN, _SPACING = 900, 540, 36, 9
# When the colours run out, the shape changes.
_SHAPES = (
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m-4-4h8v8h-8z",
    "m0-6l5.5 10h-11z",
    "m0-6l6 6l-6 6l-6-6z",
    "m0 6l5.5-10h-11z",
)
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: .3rem } h3 { margin: 0; font-size: 1.05rem } h3 svg { margin-right: .4rem }
figure { margin: 1.5rem 0 } figcaption, .note { color: #595959; font-size: .9rem }
.map { width: 100%; border: 1px solid #ddd; border-radius: 6px }
path { stroke: #0006; stroke-width: .6 } .map path { opacity: .85 }
.map:has(a:hover) a:not(:hover) { opacity: .15 }
.map text { font-size: 18px; font-weight: 600; text-anchor: middle; pointer-events: none;
  stroke: #fff; stroke-width: 6; stroke-linejoin: round; paint-order: stroke }
.clusters { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem }
section { border: 1px solid #ddd; border-radius: 6px; padding: .9rem; break-inside: avoid }
section:target { outline: 2px solid #222 } section p { margin: .4rem 0 }
ul { margin: .4rem 0 0; padding-left: 1.1rem; font-size: .92rem }
"""


def write(path: StrPath, model: Any, texts: Iterable[Any], *, title: str = "Clusters") -> None:
    """Write a page with a map of the texts, and each cluster's size, words and typical texts.

    The page quotes the texts: up to 1,000 on the map, and five for each cluster.

    Args:
        model: A fitted `BridgeClustering`.
        texts: The texts that it was fitted on.
    """
    texts = as_texts(texts)
    if len(texts) != len(model.labels_):
        raise ValueError(
            f"The model was fitted on {len(model.labels_):,} texts, but {len(texts):,} were given."
        )
    described = model.describe(n_words=_N_WORDS, n_texts=_N_TEXTS)
    cards = [_card(model, cluster, row) for cluster, row in described.iterrows()]
    page = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{escape(title)}</h1>
<p>{_overview(model)}</p>
{_map(model, texts)}
<h2>The clusters, with their typical texts</h2>
<div class="clusters">
{"".join(cards)}</div>
</body>
</html>
"""
    with replacing(path) as scratch:
        scratch.write_bytes(page.encode("utf-8", "backslashreplace"))


def _overview(model: Any) -> str:
    chosen = "" if model.selection_ is None else ", a number chosen automatically"
    sentences = [
        f"{_some(len(model.labels_), 'text')} in {_some(model.n_clusters_, 'cluster')}{chosen}."
    ]
    if unplaced := np.count_nonzero(model.labels_ == UNPLACED):
        sentences.append(f"{unplaced:,} could not be placed.")
    if model.coverage_ < 1:  # it is 1 when there is no background
        sentences.append(
            f"The background holds {model.coverage_:.0%} of the texts' words and bridges "
            f"{model.bridged_share_:.0%} of the texts."
        )
    return " ".join(sentences)


def _card(model: Any, cluster: int, row: Any) -> str:
    confidence = model.confidence_[model.labels_ == cluster].mean()
    quotes = "".join(f'<li dir="auto">{_quoted(text)}</li>' for text in row["typical_texts"])
    return f"""<section id="cluster-{cluster}">
<h3><svg width="14" height="14" viewBox="-7 -7 14 14" fill="{_colour(cluster)}" aria-hidden="true">\
{_marker(cluster, np.zeros(2))}</svg>{cluster} · {_quoted(model.cluster_names_[cluster])}</h3>
<p class="note">{_some(row["size"], "text")} ({row["size"] / len(model.labels_):.0%}),
confidence {confidence:.2f}</p>
<p><b>Words:</b> {", ".join(map(_quoted, row["words"]))}</p>
<ul>{quotes}</ul>
</section>
"""


def _map(model: Any, texts: list[str]) -> str:
    placed = np.flatnonzero(model.labels_ != UNPLACED)
    distinct = list({texts[row]: row for row in placed}.values())
    rows = np.sort(np.random.default_rng(0).permutation(distinct)[:_MOST_MAPPED])
    if len(rows) < 4:
        return '<p class="note">There are too few texts for a map.</p>'
    points, labels = _positions(model, [texts[row] for row in rows]), model.labels_[rows]
    groups, captions = [], []
    for cluster in np.unique(labels):
        members = np.flatnonzero(labels == cluster)
        marks = "".join(_marker(cluster, points[i], texts[rows[i]]) for i in members)
        groups.append(f'<a href="#cluster-{cluster}" fill="{_colour(cluster)}">{marks}</a>\n')
        captions.append(_caption(cluster, points[members]))
    shown = f"a sample of {len(rows):,}" if len(rows) < len(distinct) else "the"
    return f"""<figure>
<svg class="map" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="group" aria-label="A map of the texts">
{"".join(groups)}{"".join(captions[:_MOST_NUMBERED])}
</svg>
<figcaption>A map of {shown} distinct texts, by t-SNE. Texts lie together when background documents
or words link them; long distances mean little. The clusters only colour the map, so one that is
scattered here deserves a closer look. Point at a mark to read its text.
</figcaption>
</figure>"""


def _positions(model: Any, texts: list[str]) -> np.ndarray:
    """Where the texts go on the map. The labels play no part, or any would look right."""
    words = model.space_.bag_.transform(texts)
    S = bridge_similarity(model.space_.transform(texts), model.n_links)
    # A little of the plain cosine places the texts that the background does not reach.
    S = S / max(S.max(), 1e-9) + 0.02 * (words @ words.T).toarray()
    np.fill_diagonal(S, 0)
    # Two steps of a random walk over S: t-SNE alone would break each subject into crumbs.
    scale = 1 / np.sqrt(S.sum(axis=1) + 1e-9)
    left, strengths, _ = randomized_svd(S * scale * scale[:, None], min(30, len(S)), random_state=0)
    vectors = normalize(left * strengths**2)
    # Without the jitter, t-SNE divides by zero when all the vectors are equal.
    vectors += np.random.default_rng(0).normal(0, 1e-3, vectors.shape)
    perplexity = min(30, (len(texts) - 1) / 3)
    points = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(vectors)
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    return _spread(_MARGIN + points * (np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN))


def _spread(points: np.ndarray) -> np.ndarray:
    """Nudge overlapping marks apart, so that each can be seen and pointed at."""
    for _ in range(40):
        first, second = KDTree(points).query_pairs(_SPACING, output_type="ndarray").T
        gaps = points[first] - points[second]
        pushes = 0.3 * (_SPACING * gaps / (np.hypot(*gaps.T)[:, None] + 1e-9) - gaps)
        np.add.at(points, first, pushes)
        np.subtract.at(points, second, pushes)
    return points.clip(_SPACING, [_WIDTH - _SPACING, _HEIGHT - _SPACING])


def _caption(cluster: int, points: np.ndarray) -> str:
    """The cluster's number, where its texts lie thickest."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    x, y = points[np.exp(-distances / 40).sum(axis=1).argmax()]
    return f'<text x="{x:.0f}" y="{y + 6:.0f}">{cluster}</text>'


def _marker(cluster: int, point: np.ndarray, text: str = "") -> str:
    shape = _SHAPES[cluster // len(PALETTE) % len(_SHAPES)]
    tip = f"<title>{_quoted(text)}</title>" if text else ""
    return f'<path d="M{point[0]:.1f} {point[1]:.1f}{shape}">{tip}</path>'


def _colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return escape(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…")


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
