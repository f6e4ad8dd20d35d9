"""Pictures as source for other programs: DOT and Mermaid. Formulas are in .bnd notation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import wrap

from bnd.elaborate.model import Kind
from bnd.render.graph.model import LOOKS, PLAIN, Line, Node, Picture, captions, plain

_COLUMNS = 60


def _rows(lines: Sequence[Line], columns: int = _COLUMNS) -> list[str]:
    return [row for line in lines for row in wrap(plain(line), columns)]


def _names(pictures: Sequence[Picture]) -> dict[Node, str]:
    nodes = (node for picture in pictures for node in picture.nodes)
    return {node: f"n{number}" for number, node in enumerate(nodes)}


def _dot_string(rows: Sequence[str]) -> str:
    """Graphviz reads entities even in a plain string."""
    escaped = (re.sub(r"&(?=#?\w+;)", "&amp;", re.sub(r'[\\"]', r"\\\g<0>", row)) for row in rows)
    return '"' + r"\n".join(escaped) + '"'


def dot_of(pictures: Sequence[Picture]) -> str:
    names = _names(pictures)
    out = ["digraph bnd {", "  node [shape=box];"]
    if caption := _rows(captions(pictures), 2 * _COLUMNS):
        out.append(f"  label={_dot_string(caption)};")
    for number, picture in enumerate(pictures):
        if picture.heading:
            out += [f"  subgraph cluster_{number} {{", f"  label={_dot_string(_rows(picture.heading))};"]
        for node in picture.nodes:
            look = LOOKS[node.status]
            label, tooltip = _dot_string(_rows(node.lines)), _dot_string([node.name])
            out.append(
                f"  {names[node]} [label={label}, tooltip={tooltip}, "
                f'style="filled,{look.dot_style}", color="{look.colour}", fillcolor="{look.fill}"];'
            )
        for edge in picture.edges:
            look = LOOKS[edge.status]
            extra = f", label={_dot_string(_rows([edge.label]))}" if edge.label else ""
            extra += f", tooltip={_dot_string([edge.subject.name])}" if edge.subject else ""
            extra += ", penwidth=3" if edge.band else ""
            ends = f"{names[edge.tail]} -> {names[edge.head]}"
            out.append(f'  {ends} [style={look.dot_style}, color="{look.colour}"{extra}];')
        out += ["  }"] if picture.heading else []
    return "\n".join([*out, "}\n"])


def _mermaid_string(lines: Sequence[Line]) -> str:
    """Mermaid reads HTML, Markdown, icons and $$maths$$ in a label, but not in its own entities."""
    special = re.compile(r"""[#<>&"`$*\\%;:|~\[\]]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )""")
    return '"' + "<br>".join(special.sub(lambda m: f"#{ord(m[0])};", row) for row in _rows(lines)) + '"'


def mermaid_of(pictures: Sequence[Picture]) -> str:
    names = _names(pictures)
    out = ["flowchart TB", '  %%{init: {"flowchart": {"wrappingWidth": 500}}}%%']
    for number, picture in enumerate(pictures):
        out += [f"  subgraph s{number}[{_mermaid_string(picture.heading[:1])}]"] if picture.heading else []
        for node in picture.nodes:
            is_kind = isinstance(node.subject, Kind)  # its loss would be raw LaTeX
            lines = [line for line in node.lines if not (is_kind and any(run.tex for run in line))]
            out.append(f"  {names[node]}[{_mermaid_string(lines)}]:::{node.status}")
        for edge in picture.edges:
            label = f"|{_mermaid_string([edge.label])}|" if edge.label else ""
            out.append(f"  {names[edge.tail]} -->{label} {names[edge.head]}")
        out += ["  end", f"  style s{number} fill:none"] if picture.heading else []
    if any(caption := captions(pictures)):
        out += [f"  caption[{_mermaid_string(caption)}]", "  style caption fill:none,stroke:none"]
    for status, look in LOOKS.items():
        out.append(f"  classDef {status} fill:{look.fill},color:{LOOKS[PLAIN].colour},{_css(status)}")
    for number, edge in enumerate(edge for picture in pictures for edge in picture.edges):
        if edge.band or edge.status != PLAIN:
            out.append(f"  linkStyle {number} {_css(edge.status, 2.5 * bool(edge.band))}")
    return "\n".join(out) + "\n"


def _css(status: str, extra_width: float = 0) -> str:
    look = LOOKS[status]
    width = look.width + extra_width
    return f"stroke:{look.colour},stroke-width:{width:g}px,stroke-dasharray:{look.dashes or 0}"
