"""Plain text, Markdown and HTML, cut into passages of one subject each."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from html.parser import HTMLParser
from typing import NamedTuple


class Block(NamedTuple):
    """A paragraph or a heading."""

    text: str
    is_heading: bool = False


def passages(blocks: Iterable[Block], length: int) -> list[str]:
    """Join paragraphs up to `length` characters. A heading starts a passage, and is extra."""
    piece_of_paragraph = re.compile(rf"\S.{{0,{length - 1}}}(?!\S)|\S{{{length}}}")
    found: list[list[str]] = [[]]
    size = 0
    for text, is_heading in blocks:
        for piece in piece_of_paragraph.findall(" ".join(text.split())):
            if size and (is_heading or size + len(piece) > length):
                found.append([])
                size = 0
            found[-1].append(piece)
            size += 0 if is_heading else len(piece) + 1
    return [" ".join(pieces) for pieces in found if pieces]


def _plain_blocks(text: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", text):
        if underlined := re.match(r"\s*(.+)\n[=-]{3,}[ \t]*(?:\n|\Z)", paragraph):
            yield Block(underlined[1], is_heading=True)
            paragraph = paragraph[underlined.end() :]
        yield Block(paragraph)


_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_FENCED_CODE = re.compile(r"^ *(?:```|~~~).*\n?", re.MULTILINE)
_MARKUP = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)"
    r"|</?[a-zA-Z][^<>\n]*>"
    r"|(?<=\])\([^()\n]*\)"  # a link's address
    r"|^\[[^\]\n]+\]: +\S+.*",  # the same, given apart
    re.MULTILINE,
)


def _markdown_blocks(text: str) -> Iterator[Block]:
    for position, part in enumerate(_FENCED_CODE.split(_FRONT_MATTER.sub("", text))):
        if position % 2:  # code, in which # starts no heading
            yield Block(part)
            continue
        prose = html.unescape(_MARKUP.sub(" ", part))
        for place, section in enumerate(re.split(r"^#{1,6}[^\S\n](.*)", prose, flags=re.MULTILINE)):
            yield from [Block(section, is_heading=True)] if place % 2 else _plain_blocks(section)


class _Page(HTMLParser):
    _UNSEEN = {"script", "style", "nav", "footer", "template", "noscript", "svg"}
    _HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
    _INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "kbd", "mark", "small", "span"}
    _INLINE |= {"strong", "sub", "sup", "u", "wbr"}

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[list[str], bool]] = [([], False)]
        self._unseen_depth = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unseen_depth += tag in self._UNSEEN
        if tag not in self._INLINE:
            self.parts.append(([], tag in self._HEADINGS))

    def handle_endtag(self, tag: str) -> None:
        self._unseen_depth = max(0, self._unseen_depth - (tag in self._UNSEEN))
        if tag not in self._INLINE:
            self.parts.append(([], False))

    def handle_data(self, data: str) -> None:
        if not self._unseen_depth:
            self.parts[-1][0].append(data)


def _html_blocks(text: str) -> Iterator[Block]:
    page = _Page()
    page.feed(text)
    page.close()
    return (Block("".join(pieces), is_heading) for pieces, is_heading in page.parts)


BLOCKS_OF_SUFFIX: dict[str, Callable[[str], Iterator[Block]]] = {
    ".txt": _plain_blocks,
    ".md": _markdown_blocks,
    ".markdown": _markdown_blocks,
    ".html": _html_blocks,
    ".htm": _html_blocks,
}
