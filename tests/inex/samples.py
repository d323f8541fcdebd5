"""Small made-up articles in the INEX markup."""

import numpy as np

SUBJECTS = {
    "animal": "cat dog horse fur paw tail kitten puppy mane hoof",
    "planet": "orbit moon crater comet ring gravity probe solar dust axis",
    "dish": "flour butter oven sauce salt onion bake simmer pepper dough",
}


def article(number, body, title="Title", categories=(), wrapper=None):
    listed = "".join(f"<category>{name}</category>" for name in categories)
    inside = (
        f"<header><title>{title}</title><id>{number}</id><revision><id>999</id></revision>"
        f"<categories>{listed}</categories></header><bdy>{body}</bdy>"
    )
    if wrapper:
        inside = f'<{wrapper} wordnetid="1">{inside}</{wrapper}>'
    start = '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE article SYSTEM "../article.dtd">'
    return f"{start}<article>{inside}</article>".encode()


def entity(tag, text):
    return f'<{tag} wordnetid="1"><link>{text}</link></{tag}>'


def write_collection(folder, n_articles=60):
    """Articles 100, 101 and so on, which take the three subjects in turn."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for row in range(n_articles):
        subject = list(SUBJECTS)[row % 3]
        first, *words = rng.choice(SUBJECTS[subject].split(), 30)
        body = f"{entity(subject, first)} {' '.join(words)}"
        content = article(100 + row, body, categories=[f"Some {subject}"])
        (folder / f"{100 + row}.xml").write_bytes(content)
    return folder
