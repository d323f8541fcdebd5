"""The bag of tags."""

from collections import Counter
from collections.abc import Iterable

from bkbook.inex import Article
from bkbook.text import Counts, count_terms


def bag_of_tags(articles: Iterable[Article]) -> Counts:
    """How often each entity tag occurs in each article. The paper leaves these unweighted."""
    return count_terms(
        (" ".join(Counter(article.tags).elements()) for article in articles), str.split
    )
