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
# # 09 · The open questions
#
# You have a thousand short texts and no background. What should you go and collect, and how much of it?
# [Petersen and Poon (2011)](../references.bib#petersen2011) used backgrounds that others had made, and
# ten links throughout. Their paper leaves three questions open.
#
# 1. How many links should the bridge function keep?
# 2. What makes a background work, and can one be found automatically?
# 3. Is a small, targeted background really as good as a large, general one?
#
# We answer each by experiment, so that by the end you will be able to choose a background and spot a bad one.
#
# We use the paper's method, without refinement, on [chapter 05](05-replication.ipynb)'s four stand-ins at their true
# numbers of classes. Each point is the mean of five runs, with a 95% interval. Where a background is drawn at
# random, each run draws afresh. The whole chapter takes a few minutes.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd

import bkbook as bk
from bkbook.experiments import compare_backgrounds, mixed_pool, summarise, sweep, wikipedia
from bkbook.plots.scores import bars, curves

bk.plots.use_style()

collections = [bk.datasets.load(name) for name in bk.datasets.STAND_INS]


def purity_with(d, method, **settings):
    return sweep(d, [method], n_clusters=[d.n_classes], n_runs=5, **settings)


def table(summary, by):
    return summary.pivot_table("mean", by, "collection", sort=False)


baseline = {d.name: purity_with(d, "bag of words, cosine")["purity"].mean() for d in collections}
pd.Series(baseline, name="bag of words, cosine").to_frame().T

# %% [markdown]
# That is the score to beat. It is the dashed line in the figures.
#
# ## How many links?
#
# With one link, a single chance match decides a pair. With very many, a crowd of weak links drowns the strong
# ones. The best number should lie between.

# %%
runs = [
    purity_with(d, "bridge function", n_links=k).assign(links=k)
    for d in collections
    for k in (1, 2, 5, 10, 20, 50, 200)
]
links = summarise(pd.concat(runs), ["collection", "method", "links"])
curves(
    links,
    "links",
    "Anything from 2 to 20 links does about as well",
    "Links",
    log=True,
    levels=baseline,
)

# %%
by_links = table(links, "links")
assert (by_links.max() - by_links.loc[2:20].min() < 0.03).all()
assert (by_links.loc[200] < by_links.loc[10]).all() and by_links["news2"].idxmax() == 2
by_links

# %% [markdown]
# The paper's choice was sound, and there is little to gain by tuning it. The headlines would prefer two links,
# but we could not have known that without their labels. The cap itself does matter: with 200 links, every
# collection is worse. (Each panel has its own vertical scale.)
#
# ## What makes a background work?
#
# We now spoil each collection's own background in one way at a time. `compare_backgrounds` takes a list of
# documents for each condition, or a function that draws one.


# %%
def experiment(backgrounds_of, **settings):
    runs = [compare_backgrounds(d, backgrounds_of(d), **settings) for d in collections]
    summary = summarise(pd.concat(runs), ["collection", "background"])
    return summary.assign(method="bridge function")


def some(documents, size):
    return lambda rng: [documents[i] for i in rng.choice(len(documents), size, replace=False)]


# %% [markdown]
# ### Size

# %%
sizes = experiment(lambda d: {size: some(d.background, size) for size in (30, 100, 300, 1000)})
title = "A tiny background loses to the bag of words, and a larger one keeps helping"
curves(sizes, "background", title, "Documents", log=True, levels=baseline)

# %%
by_size = table(sizes, "background")
assert (by_size.diff().dropna() > 0).all(axis=None)
assert (by_size.loc[30] < pd.Series(baseline)).all()
assert (by_size.loc[300] > pd.Series(baseline) - 0.01).all()
by_size

# %% [markdown]
# The Bridging space replaces a text's words, so a small background throws information away. Thirty documents
# lose to the bag of words everywhere. By 300 we have broken even, and at 1,000 the curves are still rising.
#
# ### Length
#
# Keep every document, but only its opening words.

# %%
lengths = experiment(
    lambda d: {n: [" ".join(b.split()[:n]) for b in d.background] for n in (5, 10, 30, 100)}
)
title = "Longer documents make better links"
curves(lengths, "background", title, "Words kept from each document", log=True, levels=baseline)

# %%
by_length = table(lengths, "background")
assert (by_length.diff().dropna() > 0).all(axis=None)
assert (by_length.loc[5] < pd.Series(baseline)).all()
by_length

# %% [markdown]
# A document links two texts only if it has room for the words of both. Five-word documents lose to the bag of words.
# Aim for a paragraph. The news curve flattens early only because a typical lead has only thirty words.
#
# ### Balance
#
# The paper hopes that the cap on links will make up for a background that favours one subject. We draw 400
# documents, and vary the share that comes from one class. In `forums7` no forum has enough, so we favour three.
# The classes build these backgrounds, but never reach the method.


# %%
def lopsided(d, share, size=400):
    favoured = d.background_labels == min(d.background_labels)
    documents, n = np.array(d.background, dtype=object), round(share * size)
    if favoured.sum() < size:
        favoured = np.isin(d.background_labels, np.unique(d.background_labels)[:3])
    return lambda rng: some(documents[favoured], n)(rng) + some(documents[~favoured], size - n)(rng)


balance = experiment(lambda d: {p: lopsided(d, p / 100) for p in (0, 10, 50, 90, 100)})
title = "A lopsided background does harm, and a missing subject does far more"
curves(balance, "background", title, "Documents from the favoured classes (%)", levels=baseline)

# %%
by_balance = table(balance, "background")
assert (by_balance.loc[50] - by_balance.loc[90] > 0.05).all()
assert (by_balance.loc[10] - by_balance.loc[0] > 0.1).all()
assert (by_balance.loc[90] - by_balance.loc[100] > 0.1).all()
by_balance

# %% [markdown]
# The cap does not make the method immune. At nine to one, every collection has lost five points or more. But the
# steepest fall is the last, when a subject has no documents at all. So cover every subject first, and worry about
# balance second.
#
# ### Subject
#
# Now the wrong subject altogether: 1,033 medical abstracts from the MED collection. Then mixed sources: the
# collection's own background, shuffled among some four thousand documents on other subjects.

# %%
medicine = bk.datasets.load_med()
pools = {d.name: mixed_pool(d.name) for d in collections}
sources = experiment(
    lambda d: {"its own": d.background, "medicine": medicine, "mixed pool": pools[d.name]}
)
bars(sources, "background", "The wrong subject is ruinous, but harmless beside the right one")

# %%
by_source = table(sources, "background")
assert (by_source.loc["medicine"] < pd.Series(baseline) - 0.1).all()
assert ((by_source.loc["mixed pool"] - by_source.loc["its own"]).abs() < 0.04).all()
by_source

# %% [markdown]
# This is [Proposition 1](03-bridge-function.ipynb) at work. A document on another subject is seldom among a
# pair's ten strongest links, so it is simply not heard. If in doubt, put a document in.
#
# ### Choosing a background automatically
#
# A large pool costs time and memory, so we might want its best few hundred documents. `select_background` picks
# them without labels. It seeks to make the texts long in the Bridging space, by maximising
#
# $$
# \sum_{\text{texts } x} \sqrt{\sum_{i \text{ picked}} \hat x_i^2}. \tag{9.1}
# $$
#
# The root matters. A text that is already well served adds little more, so each pick goes to the texts that the
# earlier picks have missed. Here the cats have two good documents, and the second pick passes one over.

# %%
texts = ["cat food", "cat vet", "kitten food", "bank loan"]
pool = ["cat kitten food vet", "cat kitten food vet bowl", "bank loan rate", "rain tomorrow"]
Z = bk.BridgingSpace().fit_transform(texts, background=pool).toarray()

picked = []
for _ in range(2):
    others = [i for i in range(len(pool)) if i not in picked]
    picked.append(max(others, key=lambda i: np.linalg.norm(Z[:, [*picked, i]], axis=1).sum()))
assert [pool[i] for i in picked] == bk.select_background(texts, pool, size=2)
[pool[i] for i in picked]

# %%
picks = experiment(
    lambda d: {
        "300 at random": some(pools[d.name], 300),
        "300 selected": bk.select_background(d.texts, pools[d.name], 300),
    }
)
picks = pd.concat([picks, sources[sources["background"] == "mixed pool"]])
bars(picks, "background", "Selecting beats drawing at random, and the whole pool beats both")

# %%
by_pick = table(picks, "background")
assert (by_pick.diff().dropna() > 0).all(axis=None)
by_pick

# %% [markdown]
# Selection works, but it is a way to save effort and not to gain purity. If you can afford the whole pool, use it.
#
# ## Small and targeted, or large and general?
#
# The paper's title promises *small* repositories. Its rival is Explicit Semantic Analysis
# ([Gabrilovich and Markovitch, 2007](../references.bib#gabrilovich2007)), which uses all of Wikipedia. Our general
# background is the first 150 words of each of [chapter 08](08-inex.ipynb)'s 9,804 Wikipedia articles. That is a tiny
# part of Wikipedia, and a topical selection, so it stands in for a general source and does not settle the matter.

# %%
general = wikipedia()
rivals = experiment(lambda d: {"9,804 general": general, "300 targeted": some(d.background, 300)})
bars(rivals, "background", "Three hundred targeted documents beat thousands of general ones")

# %%
by_rival = table(rivals, "background")
lead = by_rival.loc["300 targeted"] - by_rival.loc["9,804 general"]
assert (
    0
    < lead[["news2", "forums7"]].min()
    <= lead[["news2", "forums7"]].max()
    < lead.filter(like="physics").min()
)
by_rival

# %% [markdown]
# The targeted background wins on all four, with a thirtieth of the documents. Its lead is greatest on physics, as
# the paper expected of technical subjects.
#
# ## Where it breaks
#
# Every targeted background so far was cut from the same source as its texts. A harder test is a source that is on
# the right subject and truly separate. The Biomedical collection ([Xu et al., 2017](../references.bib#xu2017)) has
# titles of medical papers in twenty classes, and the MED abstracts were gathered by other people for another purpose.
# We use a random 3,000 of its 20,000 titles.

# %%
whole = bk.datasets.load("biomedical")
rows = np.random.default_rng(0).permutation(len(whole.texts))[:3000]
titles = replace(whole, texts=[whole.texts[i] for i in rows], labels=whole.labels[rows])

runs = compare_backgrounds(titles, {"MED abstracts": medicine, "the titles themselves": None})
words = purity_with(titles, "bag of words, cosine").assign(background="bag of words, cosine")
separate = summarise(pd.concat([words, runs]), "background").set_index("background")
by_words, by_med, by_themselves = separate["mean"]
assert by_med < by_words - 0.1 and by_themselves > by_words
separate

# %% [markdown]
# This is a plain failure. MED is medical, yet it does far worse than the plain bag of words. "The right subject"
# is too coarse a test: a background must cover the very distinctions that you want to draw, and here there are
# twenty. The titles do better as their own background, in a way that
# [chapter 10](10-beyond-the-papers.ipynb) explains. So always compare with that.
#
# ## Recap
#
# - Leave the number of links at ten.
# - For a thousand varied texts, collect several hundred documents at least, each a paragraph long, that cover every subject in the texts.
# - Documents on other subjects do little harm beside the right ones, and are no substitute for them.
# - A small background from the texts' own source beat a large general one. A separate source failed.

# %% [markdown]
# ## Exercises
#
# The first two take up the method's relatives, from section 4 of the paper.

# %%
import numpy as np
import pandas as pd

import bkbook as bk

news = bk.datasets.load("news2")
space = bk.BridgingSpace()
Z = space.fit_transform(news.texts, background=news.background)
X, B = space.bag_.transform(news.texts), space.documents_

# %% [markdown]
# ### Exercise 9.1 (implement): LSI with a background
#
# [Zelikovitz and Hirsh (2001)](../references.bib#zelikovitz2001) use a background in another way. They stack texts and
# documents into one matrix, find its leading right singular vectors, and project the texts onto those. This is Latent
# Semantic Indexing, another name for [chapter 06](06-random-indexing.ipynb)'s LSA. Write `lsi(X, B, n_components)` for sparse `X` and `B`, returning a dense row for each text.
# `scipy.sparse.linalg.svds` will help. Do not centre the matrix.


# %% tags=["solution"]
def lsi(X, B, n_components):
    ### BEGIN SOLUTION
    from scipy import sparse
    from scipy.sparse.linalg import svds

    _, _, directions = svds(sparse.vstack([X, B]).astype(float), n_components, random_state=0)
    return X @ directions.T
    ### END SOLUTION


# %% tags=["check"]
def expected_dots(learnt_from):
    values, vectors = np.linalg.eigh(learnt_from @ learnt_from.T)
    overlaps = X[:12] @ learnt_from.T @ vectors[:, -3:]
    return overlaps / values[-3:] @ overlaps.T


found = np.asarray(lsi(X[:12], B[:30], 3))
assert found.shape == (12, 3), "Return a row for each text, and none for the documents."
bk.checks.close(
    found @ found.T,  # the order and signs of the directions do not matter
    expected_dots(np.vstack([X[:12].toarray(), B[:30].toarray()])),
    "The matrix of the texts' dot products",
    {
        "Learn the directions from the background too.": expected_dots(X[:12].toarray()),
        "Learn the directions from the texts too.": expected_dots(B[:30].toarray()),
    },
    tolerance=1e-3,
)


# %%
def purity_of(S):
    return bk.metrics.purity(news.labels, bk.direct_clustering(np.maximum(S, 0), 2))


matrices = {
    "bag of words": bk.similarity(X),
    "LSI with the background": bk.similarity(lsi(X, B, 20)),
    "bridge function": bk.bridge_similarity(Z),
}
scores = pd.Series({name: purity_of(S) for name, S in matrices.items()})
assert scores.iloc[1] > scores.iloc[0] and abs(scores.iloc[1] - scores.iloc[2]) < 0.05
axes = scores.plot.barh(figsize=(7, 2), xlim=(0, 1), xlabel="Purity on news2", ylabel="Method")
_ = axes.set_title("On the headlines, LSI is a match for the bridge function")

# %% [markdown]
# ### Exercise 9.2 (implement): supervised Bridging
#
# The bridge function descends from a classifier ([Zelikovitz and Hirsh, 2002](../references.bib#zelikovitz2002)). A
# query has a link to each labelled text through each document, as strong as the product of their cosines with it. Keep the `n_links` strongest of them all. A class scores
# one minus the product of the doubts of its own links among those, and the best class wins. Write
# `classify(query, labelled, classes, n_links)`, where `query` is a vector and `labelled` a dense array in the Bridging space.


# %% tags=["solution"]
def classify(query, labelled, classes, n_links):
    ### BEGIN SOLUTION
    links = (query * labelled).ravel()
    best = np.argsort(-links, kind="stable")[:n_links]
    owners = classes[best // len(query)]
    return min(np.unique(owners), key=lambda name: np.prod(1 - links[best][owners == name]))
    ### END SOLUTION


# %% tags=["check"]
query, classes = np.array([1.0, 1, 1]), np.array(["cat", "bank", "bank"])
labelled = np.array([[0.6, 0, 0], [0.1, 0.4, 0.1], [0.1, 0, 0.4]])
assert classify(query, labelled, classes, 2) == "cat", (
    "Keep the n_links strongest links over all the texts together, and no others."
)
assert classify(query, labelled, classes, 3) == "bank", "Combine all of a class's kept links."
assert classify(np.array([0.1, 1, 1]), labelled, classes, 1) == "bank", (
    "A link depends on the query too."
)
labelled[0, 0] = 0.7
assert classify(query, labelled, classes, 3) == "cat", "Multiply doubts. Do not add or count links."

# %%
dense = Z.toarray()
for n_labelled in (10, 100):
    guesses = [classify(z, dense[:n_labelled], news.labels[:n_labelled], 30) for z in dense[-300:]]
    print(f"{n_labelled} labelled headlines: accuracy {np.mean(guesses == news.labels[-300:]):.2f}")

# %% [markdown]
# ### Exercise 9.3 (predict, then run): can coverage warn us?
#
# With no labels, we cannot measure purity. We can measure `coverage_`, the share of the texts' words that the background
# holds. Will it tell the headlines' own background from the medical abstracts? Will it tell it from the same words dealt
# out to the documents at random?

# %%
words = np.random.default_rng(0).permutation(" ".join(news.background).split())
candidates = {
    "its own": news.background,
    "medicine": bk.datasets.load_med(),
    "dealt at random": [" ".join(part) for part in np.array_split(words, len(news.background))],
}
runs = bk.experiments.compare_backgrounds(news, candidates, n_runs=1)
runs.set_index("background")[["coverage", "purity"]].round(2)

# %% [markdown] tags=["answer"]
# It exposes the wrong subject, but it cannot see the shuffle, which leaves the vocabulary as it was. Low coverage is a
# sure sign of trouble. High coverage promises nothing, because what a background offers is which words go *together*.

# %% [markdown]
# ## References
#
# - [Petersen and Poon (2011)](../references.bib#petersen2011). Enhancing Short Text Clustering with Small External Repositories.
# - [Gabrilovich and Markovitch (2007)](../references.bib#gabrilovich2007). Computing Semantic Relatedness Using Wikipedia-Based Explicit Semantic Analysis.
# - [Xu et al. (2017)](../references.bib#xu2017). Self-Taught Convolutional Neural Networks for Short Text Clustering.
# - [Zelikovitz and Hirsh (2001)](../references.bib#zelikovitz2001). Using LSI for Text Classification in the Presence of Background Knowledge.
# - [Zelikovitz and Hirsh (2002)](../references.bib#zelikovitz2002). Integrating Background Knowledge into Nearest-Neighbor Text Classification.
