# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 05 · Replicating Petersen and Poon
#
# On SciPy's summaries, the Bridging space helped a little and the bridge function a little more.
# [Petersen and Poon (2011)](../references.bib#petersen2011) claim far more than that: substantial gains,
# on four collections, at nearly every number of clusters. Are they right?
#
# By the end you will be able to
#
# - run the paper's whole protocol with one function;
# - turn a claim in words into a test that can fail;
# - say which of the paper's claims held, and where they did not.
#
# **This is not the original experiment.** We could not obtain the paper's four collections, so we use
# stand-ins of the same kind and size. We did not use CLUTO, but [our own version](04-bridge-clustering.ipynb)
# of its method. The paper names no term weighting, stop list or stemmer, so those are ours too. And its
# results are plots with no table. What we can test is the *order* of the methods, and not their scores.

# %%
import numpy as np
import pandas as pd

import bkbook as bk
from bkbook.experiments import METHODS, summarise, sweep
from bkbook.plots.scores import curves

bk.plots.use_style()

# %% [markdown]
# ## Four stand-ins
#
# | Ours | The paper's | Texts | Classes | Background |
# |---|---|---|---|---|
# | `forums7` | 7CNetv, headings of veterinary web pages | titles of Reddit posts | seven forums | bodies of other posts |
# | `news2` | 2CNews, ClariNet headlines | AG News headlines | business, sports | leads of other stories |
# | `physics2` | 2CPhys, titles of papers | arXiv titles | astrophysics, condensed matter | abstracts of other papers |
# | `physics3` | 3CPhys, titles of papers | arXiv titles | those two, and gravitation | abstracts of other papers |
#
# The numbers of texts and documents match the paper's Table 1. No text's own body is in its background. The
# [data cards](../data/README.md) say who made each source, and how we split it. The first run downloads them.

# %%
collections = [bk.datasets.load(name) for name in ("forums7", "news2", "physics2", "physics3")]


def facts(d):
    S = bk.similarity(bk.BagOfWords().fit_transform(d.texts))
    same_class = np.triu(d.labels[:, None] == d.labels, k=1)
    return {
        "texts": len(d.texts),
        "classes": d.n_classes,
        "documents": len(d.background),
        "words in a text": round(np.median([len(text.split()) for text in d.texts])),
        "in a document": round(np.median([len(text.split()) for text in d.background])),
        "same-class pairs with no shared term": np.mean(S[same_class] == 0),
    }


table_1 = pd.DataFrame([facts(d) for d in collections], [d.name for d in collections])
assert (table_1.iloc[:, -1] > 0.75).all()
table_1

# %% [markdown]
# The word counts are medians. These texts are harder than SciPy's, whose authors repeat themselves: in
# every collection, more than three same-class pairs in four share no term.
#
# ## The protocol
#
# There are seven methods: three standard functions in each of two spaces, and the bridge function with ten
# links. Each makes 2, 4, …, 20 clusters. A **run** keeps the best of ten trials, and each point is the mean
# of twenty runs, with a 95% interval. These are the defaults of `sweep`. This cell takes about two minutes.

# %%
runs = pd.concat([sweep(d) for d in collections])
results = summarise(runs, ["collection", "method", "n_clusters"])
assert len(runs) == 4 * 7 * 10 * 20
results.head(3)

# %% [markdown]
# An interval is the mean, give or take about two standard errors. With twenty runs whose purities have a sample
# standard deviation $s$, it is
#
# $$
# \text{mean} \pm 2.093 \, \frac{s}{\sqrt{20}}, \tag{5.1}
# $$
#
# where 2.093 comes from Student's distribution with 19 degrees of freedom.

# %%
first = runs["purity"].to_numpy()[:20]
assert np.isclose(results["high"][0], first.mean() + 2.093 * first.std(ddof=1) / np.sqrt(20))


def figure(methods, title):
    curves(results[results["method"].isin(methods)], "n_clusters", title, "Number of clusters")


# %% [markdown]
# ## Figure 4: choosing the baseline
#
# The paper first compares the standard functions on the bag of words, and picks the cosine. The bands are
# the intervals, and many are too thin to see.

# %%
figure(METHODS[:3], "Figure 4: on the bag of words, cosine and Jaccard are level")

# %% [markdown]
# ## Figure 5: the main result

# %%
main = ["bag of words, cosine", "Bridging space, cosine", "bridge function"]
figure(main, "Figure 5: the Bridging space helps, and the bridge function helps more")

# %% [markdown]
# Averaged over the sweep, the order is the paper's on all four collections.

# %%
means = runs.pivot_table("purity", "method", "collection", sort=False)
assert (means.loc[main].diff().dropna() > 0).all(axis=None)
means

# %% [markdown]
# ## Figure 6: is it the function, or only the space?

# %%
figure(
    METHODS[3:], "Figure 6: in the Bridging space, the bridge function leads and Euclidean trails"
)

# %% [markdown]
# The sweep steps over 3 and 7, the true numbers of classes of two collections. Here is each collection at its
# own number, with the purity of shuffled clusters to show where the scale begins.

# %%
at_truth = pd.concat([sweep(d, main, n_clusters=[d.n_classes]) for d in collections])
truth = at_truth.pivot_table("purity", "method", "collection", sort=False)
truth.loc["shuffled"] = [
    bk.metrics.purity(d.labels, bk.metrics.shuffled(np.arange(len(d.texts)) % d.n_classes))
    for d in collections
]
assert (truth.idxmax() == "bridge function").all()
truth

# %% [markdown]
# ## The verdict
#
# A figure lets us see what we hoped to see, so we now write down each claim of the paper's section 5 as a test.
# We say that one method **beats** another at some number of clusters if its interval lies wholly above the
# other's. The paper says "substantially" and gives no threshold, so this is a generous reading.
#
# The paper exempts its three-class physics titles from claim 2 at two and four clusters. We test those too.

# %%
low, mean, high = (
    results.pivot(index=["collection", "n_clusters"], columns="method", values=value)
    for value in ("low", "mean", "high")
)
words, bridged, bridge = list(METHODS[:3]), list(METHODS[3:6]), METHODS[6]


def beats(method, others):
    return low[method] > high[others].max(axis=1)


at_each_count = {
    "1. On words, nothing beats the cosine": low[words[1:]].max(axis=1) <= high[words[0]],
    "2. The cosine is better in the Bridging space": beats(bridged[0], words[:1]),
    "3. There, the bridge function beats the other three": beats(bridge, bridged),
    "4. The bridge function beats every baseline": beats(bridge, words),
    "5. Euclidean is worst in the Bridging space": (
        high[bridged[2]] < low[[*bridged[:2], bridge]].min(axis=1)
    ),
}
held = pd.DataFrame(at_each_count)
verdict = held.groupby("collection").sum().T.map(lambda n: "held" if n == 10 else f"at {n} of 10")

# %% [markdown]
# Two more claims concern the shape of the curves in the Bridging space. The paper finds purity "relatively
# consistent" on three collections, which we read as a range under 0.05. On the fourth it finds a "very sharp
# increase" from 2 to 6 clusters, which we read as more than 0.2.

# %%
shape = mean[bridge].unstack()
spread, rise = shape.max(axis=1) - shape.min(axis=1), shape[6] - shape[2]
verdict.loc["6. Purity is steady as the number varies"] = [
    "" if name == "forums7" else "held" if spread[name] < 0.05 else "no" for name in verdict
]
verdict.loc["7. With seven classes, it leaps from 2 to 6"] = [
    "" if name != "forums7" else "held" if rise[name] > 0.2 else "no" for name in verdict
]
verdict

# %% [markdown]
# Where a claim fell short, these are the numbers of clusters at fault.

# %%
misses = held.stack()[lambda holds: ~holds].rename_axis(index={None: "claim"}).reset_index()
assert (mean[bridge] >= mean[words + bridged].max(axis=1) - 0.002).all()
assert shape.loc["physics3", 4:].max() - shape.loc["physics3", 4:].min() < 0.05
misses.groupby(["claim", "collection"])["n_clusters"].agg(list).to_frame()

# %% [markdown]
# The heart of the paper stands. The bridge function has the highest mean purity, or is level with the
# highest, at every number of clusters on every collection.
#
# The weakest claim is the second. On `physics2`, with few clusters, the Bridging space does nothing for the
# cosine: two distant fields of physics already have plenty of telling words. Its miss on `physics3` is one that the paper
# had too. Claim 6 fails on `physics3` only
# because two clusters cannot hold three classes, which is the paper's own explanation of claim 7.
#
# ## Where it breaks
#
# **The intervals are about seeds.** They say that another run on these texts would score much the same. They do
# not say that other texts would, and four collections from three sources is a small sample.
#
# **Our backgrounds are ideal.** Each comes from the same source as its texts, in the same mix of classes, as the
# paper's did. [Chapter 09](09-open-questions.ipynb) takes these comforts away one at a time.
#
# **Our choices could have decided it.** The largest is the term weighting, so we try raw counts in place of tf-idf.

# %%
raw = pd.concat(
    [sweep(d, main, n_clusters=[d.n_classes], weighting="counts") for d in collections]
).pivot_table("purity", "method", "collection", sort=False)
assert (raw < truth.loc[main]).all(axis=None)
assert raw.idxmax().tolist() == [bridge, bridged[0], words[0], bridge]
raw

# %% [markdown]
# It matters. Raw counts make every method worse, and the bridge function now leads on only two collections. On
# `physics2` it even loses to the bag of words. Without idf, a common word makes as strong a link as a telling one.
# So the paper's result holds with a sensible weighting, and not with just any.
#
# ## Recap
#
# - On stand-ins, and with our own clustering code, the paper's order of the methods holds, given tf-idf weights.
# - The gain is largest where the bag of words does worst, and small where it already does well.
# - A few claims miss at two or four clusters, most often that of the Bridging space without the bridge function.

# %% [markdown]
# ## Exercises

# %%
import numpy as np
from scipy import stats

import bkbook as bk

forums = bk.datasets.load("forums7")

# %% [markdown]
# ### Exercise 5.1 (implement): the ceiling
#
# In Figure 5, all the methods do badly on `forums7` with two clusters. Write `ceiling(classes, n_clusters)`, the
# highest purity that any clustering could reach. Was there much room to do better?


# %% tags=["solution"]
def ceiling(classes, n_clusters):
    ### BEGIN SOLUTION
    # Each cluster can be right about one class, so the best it can do is take the largest.
    sizes = np.sort(np.unique(classes, return_counts=True)[1])
    return sizes[-n_clusters:].sum() / len(classes)
    ### END SOLUTION


# %% tags=["check"]
classes = np.array(list("abbbbbcccd"))
advice = {"The classes are not all the same size.": 0.5, "Which classes would you pick?": 0.6}
bk.checks.close(ceiling(classes, 2), 0.8, "The ceiling for two clusters", advice)
bk.checks.close(ceiling(classes, 6), 1, "The ceiling with more clusters than classes")

# %%
{count: round(float(ceiling(forums.labels, count)), 3) for count in (2, 4, 6)}

# %% [markdown] tags=["answer"]
# Very little. With two clusters the bridge function is within a few points of the ceiling, so the steep start
# of the curve says more about purity than about any method.

# %% [markdown]
# ### Exercise 5.2 (investigate): the luck of the texts
#
# Our intervals cover the luck of the seeds. To see the luck of the texts, resample them. Write
# `resampled_purities(classes, labels, n_samples, rng)`. Each sample draws `len(labels)` texts with replacement and
# scores them, keeping their clusters. Is this spread larger or smaller than the interval over seeds?


# %% tags=["solution"]
def resampled_purities(classes, labels, n_samples, rng):
    ### BEGIN SOLUTION
    draws = rng.integers(len(labels), size=(n_samples, len(labels)))
    return [bk.metrics.purity(classes[rows], labels[rows]) for rows in draws]
    ### END SOLUTION


# %% tags=["check"]
classes, labels = np.repeat([0, 1, 0, 1], [80, 20, 20, 80]), np.repeat([0, 1], 100)
found = np.array(resampled_purities(classes, labels, 200, np.random.default_rng(0)))
assert found.shape == (200,), "Return one purity for each sample."
assert found.std() > 1e-9, "Every sample scores the same. Draw with replacement."
assert abs(found.mean() - 0.8) < 0.02, "Draw the same rows from the classes and the labels."
assert 0.02 < found.std() < 0.036, "Each sample should be as large as the collection."

# %%
news = bk.datasets.load("news2")
Z = bk.BridgingSpace().fit_transform(news.texts, background=news.background)
S = bk.bridge_similarity(Z)
clusterings = [bk.direct_clustering(S, 2, random_state=seed) for seed in range(20)]
over_seeds = [bk.metrics.purity(news.labels, labels) for labels in clusterings]
over_texts = resampled_purities(news.labels, clusterings[0], 200, np.random.default_rng(0))
print(f"seeds: ± {2.093 * stats.sem(over_seeds):.3f}; texts: ± {1.96 * np.std(over_texts):.3f}")

# %% [markdown] tags=["answer"]
# Far larger. With two clusters, nearly every seed finds the same answer, but a thousand texts fix a purity only
# to within about two points. So a thin band in the figures does not make a gap of one point a fact about
# headlines in general. To compare two methods, score both on each sample and look at the differences.

# %% [markdown]
# ### Exercise 5.3 (predict, then run): the texts as their own background
#
# No background could match the texts better than the texts themselves. Suppose that we use the
# headlines as their own background, one document each. Where will purity fall, beside other stories' leads and the plain bag of words?

# %%
for name, documents in (("other stories' leads", news.background), ("the headlines", news.texts)):
    Z = bk.BridgingSpace().fit_transform(news.texts, background=documents)
    labels = bk.direct_clustering(bk.bridge_similarity(Z), 2)
    print(f"{name}: {bk.metrics.purity(news.labels, labels):.3f}")
labels = bk.direct_clustering(bk.similarity(bk.BagOfWords().fit_transform(news.texts)), 2)
print(f"bag of words: {bk.metrics.purity(news.labels, labels):.3f}")

# %% [markdown] tags=["answer"]
# Between the two, though by Exercise 5.2 the gaps are not far beyond luck. A text's perfect match with itself tells us
# nothing new. What helps is a third headline that shares a word with each of a pair, and a lead has more words to
# share than a headline has.

# %% [markdown]
# ## References
#
# - [Petersen and Poon (2011)](../references.bib#petersen2011). Enhancing Short Text Clustering with Small External Repositories.
