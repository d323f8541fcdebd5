"""The compiled loops: the bridge function, and one trial of direct clustering."""

import numpy as np

from bkbook.parallel import kernel

LANES = 64  # texts compared with one text at a time, side by side in vector registers
_RUNGS = 5  # places in the top k that a link passes without leaving its register


@kernel
def bridge_block(
    starts: np.ndarray,
    documents: np.ndarray,
    cosines: np.ndarray,
    block: np.ndarray,
    n_links: int,
    out: np.ndarray,
) -> None:
    """Equations 1–2 between the first `len(out)` sparse rows and the LANES columns of `block`.

    Each row lists its cosines from high to low, so its strong links come early and most of the
    later ones are dismissed by a single comparison.
    """
    groups = -(-n_links // _RUNGS)
    # Positive floats order as their bits do, and integer min and max are the faster instructions.
    top = np.empty((groups, _RUNGS * LANES), np.int32)
    top_bits = top.reshape(groups * _RUNGS, LANES)
    top_links = top_bits.view(np.float32)
    carried = np.empty(2 * LANES, np.int32)
    total = np.empty(LANES, np.float64)
    for row in range(len(out)):
        top_bits[:] = 0
        offered, end = 0, starts[row + 1]
        for entry in range(starts[row], end, 2):  # two links at a time halve the memory traffic
            other = min(entry + 1, end - 1)
            first, second = cosines[entry], cosines[other] if other > entry else np.float32(0)
            first_document, second_document = documents[entry], documents[other]
            margin = np.int32(0)
            for lane in range(LANES):
                a = np.float32(first * block[first_document, lane]).view(np.int32)
                b = np.float32(second * block[second_document, lane]).view(np.int32)
                carried[lane], carried[LANES + lane] = a, b
                margin |= np.int32(top_bits[n_links - 1, lane] - max(a, b))
            if np.int32(margin) >= 0:
                continue
            offered += 2
            # Each link sinks through its lane's sorted list, swapping places with weaker ones.
            for group in range(min(groups, offered // _RUNGS + 1)):
                for lane in range(LANES):
                    a, b = carried[lane], carried[LANES + lane]
                    for rung in range(_RUNGS):
                        held = top[group, rung * LANES + lane]
                        held, a = max(held, a), min(held, a)
                        held, b = max(held, b), min(held, b)
                        top[group, rung * LANES + lane] = held
                    carried[lane], carried[LANES + lane] = a, b
        total[:] = 0
        for place in range(min(n_links, offered)):
            for lane in range(LANES):
                # Equal to 1 - Π(1 - link), without the cancellation that ruins tiny values.
                total[lane] += top_links[place, lane] * (1 - total[lane])
        for lane in range(LANES):
            out[row, lane] = total[lane]


@kernel
def improve_i2(S: np.ndarray, weights: np.ndarray, labels: np.ndarray, orders: np.ndarray) -> float:
    """Move items one at a time, in place, while that raises I2, and return I2.

    Each row of `orders` is one pass. An item of weight w counts as w equal items that move as one.
    """
    n_clusters = labels.max() + 1
    pull = np.zeros((n_clusters, len(S)))  # each item's summed similarity to each cluster
    inside = np.zeros(n_clusters)
    sizes = np.zeros(n_clusters, np.int64)
    for item in range(len(S)):
        _add(pull[labels[item]], S[item], weights[item])
        sizes[labels[item]] += 1
    for item in range(len(S)):
        inside[labels[item]] += weights[item] * pull[labels[item], item]
    roots = np.sqrt(inside)

    for order in orders:
        moved = False
        for item in order:
            home, weight = labels[item], weights[item]
            if sizes[home] == 1:
                continue
            own = weight * weight * S[item, item]
            left = max(inside[home] - 2 * weight * pull[home, item] + own, 0.0)
            # The margin stops rounding errors from passing an item back and forth.
            best, best_gain = home, roots[home] - np.sqrt(left) + 1e-12 * roots[home]
            for cluster in range(n_clusters):
                joined = inside[cluster] + 2 * weight * pull[cluster, item] + own
                gain = np.sqrt(joined) - roots[cluster]
                if gain > best_gain and cluster != home:
                    best, best_gain = cluster, gain
            if best != home:
                inside[home] = left
                inside[best] += 2 * weight * pull[best, item] + own
                roots[home], roots[best] = np.sqrt(inside[home]), np.sqrt(inside[best])
                _add(pull[home], S[item], -weight)
                _add(pull[best], S[item], weight)
                sizes[home] -= 1
                sizes[best] += 1
                labels[item], moved = best, True
        if not moved:
            break
    return roots.sum()


@kernel
def _add(totals: np.ndarray, similarities: np.ndarray, weight: float) -> None:
    for item in range(len(totals)):
        totals[item] += weight * similarities[item]
