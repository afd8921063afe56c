"""Writes an outline as one web page that loads nothing and runs nothing: MathML for formulas, SVG for figures."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape

from derive.render.breaking import breakable
from derive.render.layout import Arrangement, Page, arrange
from derive.render.mathml import font_for, mathml
from derive.render.outline import Chapter, Display, Grid, Item, Outline, Picture, Prose
from derive.render.templating import filled
from derive.render.wording import Maths, Number, Wording, Words, as_plain
from derive.steps import Listing

PAGE = Page(41.0, reason_size=0.85, is_tex=False)


def html(outline: Outline, drawing: Callable[[Picture], str]) -> str:
    """`drawing` gives each picture as an SVG file's text."""
    writers = [_Writer(chapter.key, drawing) for chapter in outline.chapters]
    title = writers[0].words(outline.title)
    chapters = [
        (chapter.key, writer.words(chapter.title), "\n".join(writer.parts(chapter, 2 + outline.is_booklet)))
        for chapter, writer in zip(outline.chapters, writers, strict=True)
    ]
    return filled(
        "page.html",
        lang=outline.options.lang,
        name=escape(as_plain(outline.title)),
        title=title,
        contents=escape(Wording(outline.options).text("document.contents")) if outline.is_booklet else "",
        chapters=chapters,
        font=font_for(title + "".join(heading + body for _, heading, body in chapters)),
    )


@dataclass(frozen=True)
class _Writer:
    key: str
    drawing: Callable[[Picture], str]

    def parts(self, chapter: Chapter, level: int) -> Iterator[str]:
        for part in chapter.parts:
            yield '<section class="own-page">' if part.own_page else "<section>"
            if part.title:
                yield f"<h{level}>{self.words(part.title)}</h{level}>"
            yield from map(self._item, part.items)
            yield "</section>"

    def words(self, words: Words) -> str:
        """A word joiner keeps a Korean particle on the line of its formula."""
        return re.sub("</math>(?=[가-힣])", "</math>&#8288;", "".join(map(self._run, words)))

    def _run(self, run: str | Maths | Number) -> str:
        if isinstance(run, Number):
            return f'<a href="#{self.key}-{escape(run.number)}">({escape(run.number)})</a>{run.particle}'
        return escape(run, quote=False) if isinstance(run, str) else mathml(run.latex, False)

    def _item(self, item: Item) -> str:
        match item:
            case Prose(words):
                return f"<p>{self.words(breakable(words, PAGE.width / 2))}</p>"
            case Display(lines):
                return "\n".join(self._display(each, lines[0].false) for each in arrange(item, PAGE))
            case Listing(source):
                return f"<pre><code>{escape(source.rstrip(), quote=False)}</code></pre>"
            case Grid():
                return self._table(item)
        svg = self.drawing(item)
        # Each picture numbers its parts from 1, and a page may hold an id only once.
        svg = re.sub(r'(\bid="|href="#|url\(#)', rf"\1{item.stem}-", svg[svg.index("<svg") :])
        svg = re.sub(r' xmlns(?::\w+)?="[^"]*"|<style.*?</style>|<!--.*?-->', "", svg, flags=re.DOTALL)
        caption = f"<figcaption>{self.words(item.caption)}</figcaption>" if item.caption else ""
        return f"<figure>\n{' '.join(svg.split())}\n{caption}</figure>"

    def _display(self, arrangement: Arrangement, false: bool) -> str:
        rows = []
        for row in arrangement.rows:
            left = mathml(row.left, True) if row.left else ""
            reason = f'<span class="reason">{self.words(row.reason)}</span>' if row.reason else ""
            number = f'<span class="number" id="{self.key}-{row.number}">({row.number})</span>' if row.number else ""
            right = mathml("{}" * bool(re.match(r"[=:<>]|\\(?:[gln]e|succ|overset)", row.right)) + row.right, True)
            cells = [reason, number][:: -1 if arrangement.crowded else 1]
            rows.append(f'<span class="left">{left}</span><span class="right">{right}</span>{"".join(cells)}')
            rows += ['<span class="space"></span>'] * row.spaced
        kinds = "display" + " beneath" * arrangement.crowded + " false" * false
        size = f' style="font-size: {arrangement.scale:.0%}"' if arrangement.scale < 1 else ""
        return "\n".join([f'<div class="{kinds}"{size}>', *rows, "</div>"])

    def _table(self, grid: Grid) -> str:
        def row(tag: str, cells: tuple[Words, ...]) -> str:
            kinds = [' class="numeric"' if numeric else "" for numeric in grid.numeric]
            pairs = zip(kinds, cells, strict=True)
            return "<tr>" + "".join(f"<{tag}{kind}>{self.words(cell)}</{tag}>" for kind, cell in pairs) + "</tr>"

        caption = f"<figcaption>{self.words(grid.caption)}</figcaption>" if grid.caption else ""
        body = "\n".join(row("td", cells) for cells in grid.rows)
        header = row("th", grid.header)
        table = '<table class="totals">' if grid.totals else "<table>"
        return f"<figure>{caption}{table}\n<thead>{header}</thead>\n<tbody>\n{body}\n</tbody></table></figure>"
