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
# # 08 · Random Indexing K-tree on INEX
#
# Wikipedia is spread over a hundred machines, and someone searches for "cheese production".
# If the articles were dealt out at random, every machine must be asked. If they were clustered,
# perhaps a few will do. That was the clustering task at INEX 2009, a yearly evaluation of XML
# retrieval, and [De Vries, Geva and De Vine (2010)](../references.bib#devries2010) entered it with
# the vectors of [chapter 06](06-random-indexing.ipynb) and the tree of [chapter 07](07-k-tree.ipynb).
# Here we test what they claimed.
#
# By the end you will be able to
#
# - turn marked-up articles into vectors of text, of tags and of both;
# - compute purity and NCCG by hand, and say how each can be fooled;
# - say which of the paper's findings hold on other articles;
# - route a real query to the clusters that answer it, and run the whole collection.
#
# **The data is a subset.** We have 9,804 of the paper's 2,666,190 articles. A university course
# chose them by topic, so they are no random sample. They download on first use; their
# [card](../data/README.md) credits the people who wrote, marked up and judged them.

# %%
import numpy as np
import pandas as pd

import bkbook as bk
from bkbook.experiments import inex as experiment
from bkbook.experiments.intervals import summarise
from bkbook.ktree import combine, unit_rows
from bkbook.plots import inex as draw

bk.plots.use_style()

wikipedia = experiment.load()
len(wikipedia.articles)

# %% [markdown]
# ## What an article looks like
#
# Here is one of the shortest, in outline.

# %%
print(experiment.markup("1888150"))

# %% [markdown]
# Most elements give structure: `header`, `bdy`, `link`. Those with a `wordnetid` give meaning. A
# program matched each article to concepts in WordNet, and wrote them in as **entity tags**. They
# come in two places. `<network>` wraps a link, and says what the *linked* article is about.
# `<idea>` and `<plan>` wrap everything, and say what *this* one is about. As you see, the program
# was not always right.
#
# `bk.inex.read_articles` streams such files from a folder or an archive, and `load` has just used it.

# %%
article = next(article for article in wikipedia.articles if article.id == "1888150")
article.tags, article.entity_link_text

# %% [markdown]
# The paper's bag of words holds the terms "within any entity tags". Taken literally, that is the
# whole of this article, because of `<idea>`. If the authors meant only the tagged links, it is three
# words. The paper does not say, and over the collection the two readings are far apart.

# %%
readings = {"full text": "text", "text": "entity_text", "links only": "entity_link_text"}
words = {name: wikipedia.counts(part) for name, part in readings.items()}

lengths = pd.DataFrame({name: counts.matrix.sum(axis=1) for name, counts in words.items()})
kept = lengths.sum() / lengths["full text"].sum()
assert kept["text"] > 5 * kept["links only"]
pd.DataFrame({"share of all terms": kept, "articles left empty": (lengths == 0).sum()})

# %% [markdown]
# We take the paper at its word, so **text** will mean the literal reading. We come back to the other
# two. An article left empty has a zero vector: it stays unplaced, and counts against every score.
#
# ## Three representations
#
# Words get BM25 weights. The **bag of tags** counts each entity tag, with no weights. Random
# Indexing takes both into the same 1,000 dimensions, with different codes for the word "network"
# and the tag `network`. So the two can simply be added:
#
# $$
# \text{both} = \frac{u + v}{\lVert u + v \rVert}, \tag{8.1}
# $$
#
# where $u$ is the text vector and $v$ the tag vector. The paper does not say whether $u$ and $v$
# are brought to unit length first. We do that, so that they count equally.

# %%
tags = wikipedia.counts("tags")
weights = {name: bk.BM25().fit_transform(counts.matrix) for name, counts in words.items()}


def project(reading, seed):
    indexing = bk.RandomIndexing(random_state=seed)
    return indexing.fit_transform(weights[reading], terms=words[reading].terms)


def represent(seed):
    indexing = bk.RandomIndexing(namespace="tags", random_state=seed)
    u, v = project("text", seed), indexing.fit_transform(tags.matrix, terms=tags.terms)
    return {"text": u, "tags": v, "both": unit_rows(unit_rows(u) + unit_rows(v))}


R = represent(seed=0)
assert np.array_equal(R["both"], combine(R["text"], R["tags"]))
print(f"{tags.matrix.sum():,} entity tags, under {len(tags.terms):,} names")

# %% [markdown]
# ## Two ways to score a clustering
#
# **Purity** asks whether a cluster's articles share a category. An article may have several, so we
# count the articles that carry their cluster's commonest one. Below, two of the first three articles
# are cheeses and both of the last two are films: four out of five.

# %%
toy = [{"Cheeses", "Spain"}, {"Cheeses"}, {"Airports"}, {"Films", "Spain"}, {"Films"}]
bk.metrics.purity(toy, [0, 0, 0, 1, 1])

# %% [markdown]
# **NCCG**, normalised cumulative cluster gain, needs no categories. It starts from a search *topic*,
# for which people have judged which articles are relevant. Imagine an oracle that knows where those
# articles are, and visits the cluster with most of them first.
#
# Say five relevant articles lie in three clusters, as 3, 1 and 1. Three are found at once, one waits
# for one more visit, and one for two: a total wait of 3. At worst each has a cluster to itself, and
# the wait is 0 + 1 + 2 + 3 + 4 = 10. The score is 1 − 3/10. In general, with counts
# $c_1 \ge c_2 \ge \dots$ that add up to $\rho$,
#
# $$
# \text{NCCG} = 1 - \frac{\sum_i (i - 1)\, c_i}{\rho (\rho - 1) / 2}, \tag{8.2}
# $$
#
# averaged over the topics. The paper gives no formula. This one is recalled from the track's
# overview, and we found no program of the organisers' to check it against.


# %%
def nccg(labels, rows):
    counts = np.sort(np.unique(labels[rows], return_counts=True)[1])[::-1]
    return 1 - (np.arange(len(counts)) * counts).sum() / (len(rows) * (len(rows) - 1) / 2)


assert np.isclose(nccg(np.array([0, 0, 0, 1, 2]), range(5)), 0.7)

relevant = wikipedia.relevant  # for each topic, the rows of its relevant articles
dealt = np.arange(len(wikipedia.articles)) % 100
by_hand = np.mean([nccg(dealt, rows) for rows in relevant.values()])
assert np.isclose(by_hand, bk.metrics.nccg(dealt, relevant))
print(len(relevant), "topics have two or more relevant articles here, such as:")
print(*list(wikipedia.titles.values())[2:5], sep="; ")

# %% [markdown]
# Each measure has a perfect score that takes no work.

# %%
lazy = {"one cluster": dealt * 0, "100, dealt out": dealt, "one each": np.arange(len(dealt))}
fooled = pd.DataFrame(
    {
        "purity": {name: bk.metrics.purity(wikipedia.categories, lazy[name]) for name in lazy},
        "NCCG": {name: bk.metrics.nccg(lazy[name], relevant) for name in lazy},
    }
)
assert fooled.loc["one cluster", "NCCG"] == fooled.loc["one each", "purity"] == 1
assert fooled.loc["100, dealt out", "NCCG"] > 0.05
fooled

# %% [markdown]
# The paper says that an even spread scores zero. By equation 8.2 it does so only when no two
# relevant articles meet, and the middle row gets some credit by luck. So a score means little
# alone. We put beside it the score of the same labels **shuffled**: random clusters of the same sizes.
#
# ## Table 1: the shape of the tree
#
# The paper's first table lists the clusters at each level, for five orders $m$. A tree of fewer
# articles has fewer levels, so the counts cannot match. What can match is how full the leaves are.

# %%
n_placed = np.count_nonzero(lengths["text"])
rows = {}
for order, published in experiment.published_table_1().items():
    ours = bk.KTree(order).fit(R["text"]).level_sizes_
    rows[order] = published, 2_666_190 / published[-1] / order, ours, n_placed / ours[-1] / order

columns = pd.MultiIndex.from_product([["paper", "here"], ["clusters by level", "leaves' fullness"]])
table_1 = pd.DataFrame(rows.values(), pd.Index(rows, name="order"), columns)
fullness = table_1.xs("leaves' fullness", axis=1, level=1)
assert ((fullness.loc[40:] - 0.47).abs() < 0.07).all(axis=None)
assert fullness.loc[20, "paper"] > 1.4 * fullness.loc[20, "here"]
table_1

# %% [markdown]
# From order 40 up, the leaves are about half full in both. At order 20 the paper's are much fuller
# than ours, and than its own at any other order; it gives no reason. The top level can hold any
# number of clusters up to $m$, depending on how lately the root has split.
#
# ## Table 2: text, tags or both?
#
# The track asked for set numbers of clusters. The authors tried orders until some level came close.
# We keep the order at 50 and `cut` each tree to the exact number, with ten seeds for the index
# vectors and the tree.
#
# We have two sets of classes for purity: the articles' own Wikipedia categories, and the broad
# labels that the 2010 track gave to some of them. Neither is in the text that we cluster.

# %%
solutions = experiment.cut_trees(represent, [25, 50, 100, 250, 500, 1000], n_seeds=10)
runs = experiment.score_runs(wikipedia, solutions)

draw.scores(runs, "All beat chance. With more clusters, purity rises and NCCG falls")

means = runs.groupby(["measure", "representation", "n_clusters"])[["score", "random"]].mean()
assert (means["score"] > means["random"] + 0.04).all()
steps = means["score"].unstack().diff(axis=1).dropna(axis=1)
assert (steps.loc["NCCG"] < 0).all(axis=None) and (steps.drop("NCCG") > 0).all(axis=None)
print(sum(label is not None for label in wikipedia.labels_2010), "articles have a 2010 label")

# %% [markdown]
# Here are the same runs in the paper's layout. Each cell has the mean, its 95% interval over the
# seeds, and in brackets the shuffled score. The paper's own figures stand beside ours wherever it
# aimed at the same number of clusters.

# %%
paper = experiment.published_table_2().set_index(["n_clusters", "representation"])
quoted = paper[["purity", "NCCG"]].map("{:.4f}".format).add_prefix("paper's ")
draw.table(runs).join(quoted).fillna("")

# %% [markdown]
# **Do not compare the levels.** A thousand clusters hold about ten articles each here, and 2,700
# in the paper: small clusters are pure by luck, and scatter any topic. Our articles lean to a few
# subjects, our categories are not the track's, and we have other topics with far fewer relevant
# articles each. What may carry over is the *order* of the three representations.

# %%
ours = means["score"].unstack("measure").swaplevel()
winners = pd.concat(
    {
        source: pd.DataFrame({m: table[m].unstack().idxmax(axis=1) for m in ("purity", "NCCG")})
        for source, table in {"paper": paper, "here": ours}.items()
    },
    axis=1,
)
assert set(winners["paper", "purity"].dropna()) == {"text"}
assert "text" not in set(winners["paper", "NCCG"])
winners.sort_index().fillna("")

# %% [markdown]
# ## Do purity and NCCG disagree?
#
# In the paper, purity always picks text and NCCG never does. The authors conclude that categories
# are a poor guide to what search needs, and that adding tags helps.
#
# But a winner may win by luck, and there are two kinds. Another seed would give another tree. And
# other topics would give another NCCG, however many seeds we averaged. So we take the gain from
# adding tags, *both* minus *text*, with an interval over seeds for purity and over topics for NCCG.


# %%
def by_topic(name, count):
    trees = [solutions[name, count, seed] for seed in range(10)]
    return np.array(
        [np.mean([bk.metrics.nccg(t, {0: r}) for t in trees]) for r in relevant.values()]
    )


purity = runs[runs["measure"] == "purity"].set_index(["representation", "n_clusters"])["score"]
purity = purity.sort_index(kind="stable")
gains = [
    (measure, count, gain)
    for count in (25, 50, 100, 250, 500, 1000)
    for measure, differences in {
        "purity": purity["both", count].to_numpy() - purity["text", count].to_numpy(),
        "NCCG": by_topic("both", count) - by_topic("text", count),
    }.items()
    for gain in differences
]
gains = pd.DataFrame(gains, columns=["measure", "n_clusters", "gain"])
gains = summarise(gains, ["n_clusters", "measure"], "gain").set_index(["measure", "n_clusters"])

assert (gains.loc["purity", "high"].loc[:500] < 0).all()
assert (gains.loc["NCCG", "mean"].loc[:100] < 0).all()
assert gains.loc[("NCCG", 500), "low"] < 0 < gains.loc[("NCCG", 500), "mean"]
assert gains.loc[("NCCG", 1000), "low"] > 0 > gains.loc[("purity", 1000), "low"]
pd.concat({measure: gains.loc[measure] for measure in ("purity", "NCCG")}, axis=1)

# %% [markdown]
# Up to 100 clusters the measures agree: adding tags lowers both. At 500 they part as they did in the
# paper, with purity for text and NCCG for both, but NCCG's interval takes in zero. At 1,000, tags
# help NCCG and make no clear difference to purity. So we see the paper's pattern only faintly, and
# only among many clusters. Notice too how much wider NCCG's intervals are: thirty topics are few.
#
# The measures can also part for a reason that has nothing to do with what search needs. Compare a
# tree's leaves, the paper's kind of clustering, with a cut of that tree into just as many clusters.

# %%
pairs, largest = {}, {"leaves": [], "cut": []}
for seed in range(10):
    tree = bk.KTree(random_state=seed).fit(project("text", seed))
    for name, labels in {"leaves": tree.labels(), "cut": tree.cut(tree.level_sizes_[-1])}.items():
        pairs[name, 0, seed] = labels
        largest[name].append(np.bincount(labels[labels >= 0]).max())

shapes = experiment.score_runs(wikipedia, pairs)
mean = shapes.groupby(["measure", "representation"])[["score", "random"]].mean()
lead = mean.xs("cut", level=1) - mean.xs("leaves", level=1)
assert lead.loc["purity", "score"] < 0 < lead.loc["NCCG", "score"] < lead.loc["NCCG", "random"]
assert np.mean(largest["cut"]) > 5 * np.mean(largest["leaves"])

table = draw.table(shapes).droplevel(0)
table.assign(**{"largest cluster": [round(np.mean(largest[name])) for name in table.index]})

# %% [markdown]
# The articles' own categories prefer the leaves, and NCCG the cut. But look in the brackets.
# A leaf holds 50 articles at most, while the cut keeps some large clusters whole, and its lead in
# NCCG is even greater after shuffling. NCCG is rewarding uneven sizes. The paper reports neither
# sizes nor shuffled scores, so we cannot tell how much of its disagreement is of this kind.
#
# ## Are the tagged words the topical ones?
#
# The paper supposes that terms within entity tags tell an article's topic best, and does not test
# it. We can: the same method on all three readings, at 100 clusters.

# %%
others = experiment.cut_trees(lambda s: {name: project(name, s) for name in readings}, [100])
by_reading = experiment.score_runs(wikipedia, others)

for measure in ("purity", "NCCG"):
    part = by_reading[by_reading["measure"] == measure]
    every, literal, links = summarise(part, "representation", "score").itertuples()
    assert every.low > literal.high and literal.low > links.high
draw.table(by_reading)

# %% [markdown]
# The more words we keep, the better, and the plain full text is best by far for NCCG. Some of the
# loss comes from the articles that the narrower readings leave empty. On these articles the markup
# has saved us counting, and has cost us quality.
#
# ## Collection selection, with no oracle
#
# NCCG assumes that someone knows which clusters to visit. A search engine has only the query. So we
# give each topic's title to the tree, search the leaves in the order that `rank` returns, and count
# the relevant articles that we pass. Big clusters earn nothing here, since we pay for every article
# searched.
#
# A query is weighted and projected like any article. We use the full text.

# %%
from bkbook.text import align

full = words["full text"]
column_of = {term: column for column, term in enumerate(full.terms)}
titles = align(bk.Analyzer().count(wikipedia.titles.values()), column_of)
queries = bk.BM25().fit(full.matrix).transform(titles)


def grow(seed):
    indexing = bk.RandomIndexing(random_state=seed).fit(weights["full text"], terms=full.terms)
    tree = bk.KTree(random_state=seed).fit(indexing.transform(weights["full text"]))
    return tree, indexing.transform(queries)


tree, Q = grow(seed=0)
position = list(wikipedia.titles.values()).index("cheese production")
topic = list(relevant)[position]
print(f"{wikipedia.titles[topic]}: {len(relevant[topic])} relevant articles")
for leaf in tree.rank(Q[position], limit=4):
    members = np.flatnonzero(tree.labels_ == leaf)
    heaviest = np.argsort(-weights["full text"][members].sum(axis=0), kind="stable")[:4]
    about = ", ".join(full.spellings[column] for column in heaviest)
    print(f"  {np.isin(members, relevant[topic]).sum()} in a leaf of {len(members)}: {about}")

# %% [markdown]
# That is one of the topics that go best. Now for all of them, with five seeds.
# To see where recall is lost, we rank the same leaves in four
# more ways. One compares the query with *every centroid*, skipping the descent. One does that on
# the *sparse* weights, skipping the projection too. The *oracle* knows the judgments, and goes
# where relevant articles are densest. The last is *random*.

# %%
from bkbook.ktree.vectors import membership


def rankings(tree, Q, rng):
    members = membership(tree.labels_)  # leaves by articles
    centroids = unit_rows(members @ unit_rows(weights["full text"]))
    closeness = {
        "every centroid": np.einsum("qr,kr->qk", Q, tree.centroids(), dtype=float).round(6),
        "sparse centroids": (queries @ centroids.T).toarray(),
        "oracle": [
            members[:, rows].sum(axis=1) / members.sum(axis=1) for rows in relevant.values()
        ],
        "random": rng.random((len(Q), members.shape[0])),
    }
    ranked = {name: np.argsort(-np.array(c), kind="stable") for name, c in closeness.items()}
    return {"tree": tree.rank(Q)} | ranked


shares, curves = np.arange(101) / 200, {}
for seed in range(5):
    tree, Q = grow(seed)
    for name, ranked in rankings(tree, Q, np.random.default_rng(seed)).items():
        topics = zip(ranked, relevant.values())
        recall = [experiment.recall_curve(tree.labels_, *topic, shares) for topic in topics]
        curves[name] = curves.get(name, 0) + np.array(recall) / 5

draw.recall(shares, curves, "The tree finds about half the answers in a tenth of the articles")

tenth = pd.DataFrame({name: curve[:, 20] for name, curve in curves.items()})
tenth = summarise(tenth.melt(var_name="ranking"), "ranking", "value").set_index("ranking")
at_tenth = tenth["mean"]
assert 0.45 < at_tenth["tree"] < 0.55 and abs(at_tenth["random"] - 0.1) < 0.03
lost_in_descent = at_tenth["every centroid"] - at_tenth["tree"]
lost_in_projection = at_tenth["sparse centroids"] - at_tenth["every centroid"]
assert 0 < 2 * lost_in_descent < lost_in_projection and at_tenth["oracle"] > 0.99
tenth.rename_axis(columns="recall at 10%, with 95% interval over topics")

# %% [markdown]
# Collection selection works: a tenth of the articles yields about five times what chance would. The
# band in the figure is the tree's 95% interval over topics.
#
# But the oracle finds nearly everything in that tenth, so NCCG's view is a rosy one. And little of
# the gap is due to the descent. Much more is lost in the projection. A query of two or three words
# has a small cosine even with the right centroid, and the crosstalk of chapter 06 can drown it.
# If you can afford to keep sparse centroids, route queries by them.
#
# ## The whole collection
#
# So far everything has sat in memory. The full collection is 50 GB of XML in four archives, which
# the [Max Planck Institute for Informatics](https://www.mpi-inf.mpg.de/departments/databases-and-information-systems/software/inex/)
# publishes. With those in a folder `inex/`, this makes the paper's solutions for text and tags together:
#
# ```sh
# bkbook index inex/ --text entities --representation both \
#     --clusters 100,500,1000,2500,5000,10000 --out run/
# bkbook evaluate run/clusters-*.txt --categories run/categories.txt --qrels inex2009.qrels
# ```
#
# It counts the archives in shards on every core, resumes if it is interrupted, and keeps the vectors
# on disk; the [manual](../docs/indexing.md) has the rest. We have not had the full collection to
# run it on. The [benchmarks](../docs/benchmarks.md) grow a tree of that size from synthetic vectors,
# and here we check that on our articles it gives exactly the clusters that we scored above.

# %%
from tempfile import TemporaryDirectory

with TemporaryDirectory() as folder:
    archive = bk.datasets.fetch("inex/articles.tar.gz")
    bk.ktree.index_collection(archive, folder, [100], text="entity_text", representation="both")
    written = bk.inex.read_solution(f"{folder}/clusters-100.txt")

assert list(written.values()) == solutions["both", 100, 0].tolist()

# %% [markdown]
# ## Where it breaks
#
# A mean hides a lot. Here are the three topics that the tree serves worst, and the three best.

# %%
by_title = pd.DataFrame(
    {f"{name}: recall at 10%": curves[name][:, 20] for name in ("tree", "sparse centroids")},
    wikipedia.titles.values(),
).sort_values("tree: recall at 10%", kind="stable")
assert by_title.iloc[0, 0] < 0.15 and by_title.iloc[-1, 0] > 0.95

commonest = pd.Series([name for names in wikipedia.categories for name in names]).value_counts()
assert commonest.index[0] == "Living people" and "template" in commonest.index[2]
print("The commonest categories:", "; ".join(commonest.index[:3]))
by_title.iloc[[0, 1, 2, -3, -2, -1]]

# %% [markdown]
# - **Some queries do little better than chance**, and a searcher would not know which. An engine that
#   stops early gives up those answers in silence.
# - **Categories are not topics.** One of the commonest says only that a person is alive, and another
#   is a note among Wikipedia's editors. Purity rewards finding them all the same.
# - **The topics are few**, and the articles were chosen by subject. A
#   finding that fails here may still hold on the full collection.
#
# ## Recap
#
# | The paper says | On these 9,804 articles |
# |---|---|
# | One pass gives clusters at many granularities (Table 1) | **Holds.** Leaves are about half full, like the paper's from order 40 up |
# | The clusters gather categories and relevant articles | **Holds.** Every representation beats its shuffle, by every measure |
# | Text gives the purest clusters (Table 2) | **Mostly holds**: against the articles' own categories, up to 500 clusters |
# | Text and tags together are best by NCCG | **Only among many clusters.** Up to 100, text alone is ahead |
# | Purity and NCCG disagree | **Sometimes**, and uneven cluster sizes are enough to cause it |
# | Terms within entity tags tell the topic best (a hypothesis) | **Does not hold.** The full text is better |
# | The tree can route a query (proposed, not tested) | **Holds**, though far below the oracle that NCCG assumes |
#
# Whatever you cluster, put a shuffled score beside each real one, and ask what an interval is taken over.

# %% [markdown]
# ## Exercises
#
# Section 4 of the paper leaves three questions open, and exercises 8.3 to 8.5 take them up.
# `compare` scores any representations at 100 clusters, over five seeds.

# %%
import numpy as np
from scipy import sparse

import bkbook as bk
from bkbook.experiments import inex as experiment
from bkbook.experiments.intervals import summarise

wikipedia = experiment.load()
tags = wikipedia.counts("tags")


def tag_vectors(matrix, seed, width=1000):
    indexing = bk.RandomIndexing(width, namespace="tags", random_state=seed)
    return indexing.fit_transform(matrix, terms=tags.terms)


def compare(represent):
    runs = experiment.score_runs(wikipedia, experiment.cut_trees(represent, [100], n_seeds=5))
    keys = ["measure", "representation"]
    table = summarise(runs, keys, "score").set_index(keys)
    table["shuffled"] = runs.groupby(keys)["random"].mean()
    return table.loc[["purity", "NCCG"]]


# %% [markdown]
# ### Exercise 8.1 (prove): a tug of war
#
# Two clusters are merged into one. Prove that purity cannot rise, and that NCCG cannot fall. What
# follows for a table that compares methods at 88, 99 and 105 clusters, as the paper's does?

# %% [markdown] tags=["answer"]
# *Purity.* A category's count in the merged cluster is the sum of its counts in the two parts. That
# is at most the sum of each part's highest count, which is what the parts scored before.
#
# *NCCG.* Take any topic. Keep the oracle's old order, and put the merged cluster where the earlier
# of its parts stood. No relevant article now waits longer than it did. The oracle's new order,
# largest count first, is at least as good as that one, and the denominator has not changed.
#
# So fewer clusters tend to favour NCCG and more tend to favour purity, whatever the method. Small
# differences between rows with different counts should not be trusted.

# %% [markdown]
# ### Exercise 8.2 (break the method): win the track unread
#
# Write `cheat(n)`, which returns labels for `n` articles, in exactly 100 clusters, with an NCCG
# above 0.95. It may look at neither the articles nor the judgments. What would expose it?


# %% tags=["solution"]
def cheat(n):
    ### BEGIN SOLUTION
    # 99 clusters of one article, and one of all the rest. Its shuffle scores just as well.
    return np.minimum(np.arange(n), 99)
    ### END SOLUTION


# %% tags=["check"]
entry = np.asarray(cheat(len(wikipedia.articles)))
assert entry.shape == (len(wikipedia.articles),), "There should be one label for each article."
assert len(set(entry) - {-1}) == 100, f"There are {len(set(entry) - {-1})} clusters, not 100."
reached = bk.metrics.nccg(entry, wikipedia.relevant)
assert reached > 0.95, f"NCCG is only {reached:.2f}. Must the clusters be of equal size?"

# %% [markdown]
# ### Exercise 8.3 (implement): tags as sets
#
# Are tag frequencies worth having? Write `as_sets(counts)`, which takes a sparse matrix of counts
# and returns one with 1 wherever an article has the tag at all. Leave `counts` as it was. Then run
# the comparison.


# %% tags=["solution"]
def as_sets(counts):
    ### BEGIN SOLUTION
    return (counts > 0).astype(float)
    ### END SOLUTION


# %% tags=["check"]
few = np.array([[3, 0, 1], [0, 0, 0], [1, 2, 0], [5, 0, 0]])
given = sparse.csr_array(few)
bk.checks.close(as_sets(given), np.sign(few), "as_sets", {"These are still the counts.": few})
assert (given.toarray() == few).all(), "as_sets has changed its argument."

# %%
forms = {"counts": tags.matrix, "sets": as_sets(tags.matrix)}
compare(lambda seed: {name: tag_vectors(X, seed) for name, X in forms.items()})

# %% [markdown] tags=["answer"]
# It depends whom you ask: sets are a little purer, and counts have the higher NCCG. A likely reason
# is that a tag which wraps the article occurs just once, and says much the same as its categories.
# Counting lets the many tagged links outvote it. Some of the counts' lead in NCCG is there after
# shuffling too.

# %% [markdown]
# ### Exercise 8.4 (investigate): idf on tags
#
# The paper suggests idf if tag frequencies follow a power law. Write `with_idf(counts)`, which
# multiplies each tag's counts by $\ln(n / \text{df})$, where df of the $n$ articles have the tag.
# Every tag occurs somewhere. Then run the cells below. Are the frequencies skewed, and does idf help?


# %% tags=["solution"]
def with_idf(counts):
    ### BEGIN SOLUTION
    idf = np.log(counts.shape[0] / (counts > 0).sum(axis=0))
    return counts.multiply(idf.astype(np.float32))
    ### END SOLUTION


# %% tags=["check"]
few = np.array([[3, 0, 1], [0, 0, 0], [1, 2, 0], [5, 0, 0]])
bk.checks.close(
    with_idf(sparse.csr_array(few)),
    few * np.log([4 / 3, 4, 4]),
    "with_idf",
    {
        "df counts articles, not occurrences.": few * np.log([4 / 9, 2, 4]),
        "n is the number of rows.": few * np.log([1, 3, 3]),
    },
)

# %%
totals = np.sort(tags.matrix.sum(axis=0))[::-1]
head = totals[: len(totals) // 100].sum() / totals.sum()
print(f"The commonest 1% of tags make up {head:.0%} of all occurrences")

forms = {"counts": tags.matrix, "idf": with_idf(tags.matrix)}
compare(lambda seed: {name: tag_vectors(X, seed) for name, X in forms.items()})

# %% [markdown] tags=["answer"]
# They are very skewed, though that alone does not make a power law. Yet idf makes no clear difference
# to either score. It quietens tags such as `physical_entity`, which say little. But it also amplifies
# rare tags, and a rare tag may come from one stray link, or be wrong.

# %% [markdown]
# ### Exercise 8.5 (predict, then run): more room for both
#
# The paper warns that text and tags together may need more dimensions. If crowding is why *both* is
# less pure than *text*, what should happen to the gap between them from 250 dimensions to 4,000?
# Decide, then run the cell.

# %%
terms = wikipedia.counts("entity_text")
W = bk.BM25().fit_transform(terms.matrix)


def at_two_widths(seed):
    vectors = {}
    for width in (250, 4000):
        text = bk.RandomIndexing(width, random_state=seed).fit_transform(W, terms=terms.terms)
        vectors[f"text, {width}"] = text
        vectors[f"both, {width}"] = bk.ktree.combine(text, tag_vectors(tags.matrix, seed, width))
    return vectors


compare(at_two_widths)

# %% [markdown] tags=["answer"]
# The gap should close. Instead, it opens. Both representations gain from more dimensions, but
# text gains far more: it is behind at 250 and ahead at 4,000. So it is text that lacks room, probably
# because related articles share many tags but few words, and crosstalk hides small cosines first.
# Which representation wins in Table 2 therefore depends on a number that the paper held fixed.

# %% [markdown]
# ## References
#
# - [De Vries, Geva and De Vine (2010)](../references.bib#devries2010). Clustering with Random Indexing K-tree and XML Structure.
