import html
import os
import re
import subprocess
import sys
import xml.etree.ElementTree as ET

import pypdfium2
import pytest
from PIL import Image, ImageChops
from pygraphviz import AGraph

from bnd.cli import main

STARTS = {
    "svg": b"<svg",
    "pdf": b"%PDF",
    "PNG": b"\x89PNG",
    "html": b"<!doctype html>",
    "dot": b"digraph",
    "mmd": b"flowchart",
}


@pytest.fixture
def draw(saved, tmp_path):
    def drawn(extension, *arguments, source=None):
        output = tmp_path / f"a picture é.{extension}"
        assert main(["graph", saved(source) if source else saved(), "-o", str(output), *arguments]) == 0
        return output

    return drawn


@pytest.mark.parametrize("view", ["map", "derivation"])
@pytest.mark.parametrize("extension", STARTS)
def test_the_extension_picks_the_format(draw, extension, view, capfd):
    assert draw(extension, "--view", view).read_bytes().startswith(STARTS[extension])
    assert capfd.readouterr() == ("", "note: too_few_samples is refuted; `bnd check` says why\n")


@pytest.mark.parametrize("view", ["map", "derivation"])
def test_a_label_stays_text(draw, awkward, view):
    label, source = awkward
    image = ET.parse(draw("svg", "--view", view, source=source)).getroot()
    assert label in "".join(image.itertext())
    assert not [element for element in image.iter() if element.tag.endswith("script")]
    graph = AGraph(str(draw("dot", "--view", view, source=source)))
    assert label in "".join(ET.fromstring(graph.draw(format="svg", prog="dot")).itertext())
    mermaid = draw("mmd", "--view", view, source=source).read_text(encoding="utf-8")
    assert "<script" not in mermaid and "$" not in mermaid
    assert label in html.unescape(re.sub(r"#(\d+);", r"&#\1;", mermaid))


def test_the_words_of_a_pdf_can_be_searched(draw):
    many = "".join(map(chr, range(0x410, 0x450))) + "".join(
        map(chr, range(0x3B1, 0x3C9))
    )  # for a second font
    source = f'kind a "Grid solution" {{ error }}; kind b "{many[:50]} {many[50:]} שלום" {{ error }}'
    text = pypdfium2.PdfDocument(draw("pdf", source=source))[0].get_textpage().get_text_bounded()
    assert all(words in text for words in ("Grid solution", many[:50], many[50:]))


@pytest.mark.parametrize("view", ["map", "derivation"])
def test_the_pdf_looks_like_the_png(draw, view):
    """Both are rendered by other programs, from the same SVG."""
    page = pypdfium2.PdfDocument(draw("pdf", "--view", view))[0]
    ours = page.render(scale=3).to_pil().convert("L")
    theirs = Image.open(draw("png", "--view", view)).convert("L")
    assert ours.size == theirs.size and ours.getextrema()[0] < 50
    assert ImageChops.difference(ours.reduce(9), theirs.reduce(9)).getextrema()[1] < 40


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("theorem t { show", (), "input.bnd:1"),
        (None, ("--theorem", "balancd"), "did you mean `balanced`?"),
        (None, ("--theorem", "cheapest", "--view", "map"), "`cheapest` has no path"),
        ("theorem t { small h; show h <~ 1 }", ("--view", "map"), "there are no kinds"),
        ("# nothing", (), "no theorems to draw"),
    ],
)
@pytest.mark.parametrize("name", ["old.svg", "old.html"])
def test_a_failed_run_leaves_the_file_as_it_was(saved, tmp_path, capsys, name, source, arguments, message):
    output = tmp_path / name
    output.write_text("old")
    assert main(["graph", saved(source) if source else saved(), "-o", str(output), *arguments]) == 2
    assert message in capsys.readouterr().err
    assert output.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "message"), [("input.bnd", "does not end in"), ("no/a.svg", "No such file")]
)
def test_an_output_that_cannot_be_written(saved, tmp_path, capsys, name, message):
    assert main(["graph", saved(), "-o", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err


def test_two_runs_write_the_same_bytes_with_no_program_on_the_path(saved, tmp_path):
    outputs = [tmp_path / "1.html", tmp_path / "2.html"]
    for output in outputs:
        environment = os.environ | {"PATH": "", "PYTHONHASHSEED": output.stem}
        subprocess.run(
            [sys.executable, "-m", "bnd", "graph", saved(), "-o", output], env=environment, check=True
        )
    assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_a_check_loads_nothing_that_draws(saved):
    script = "import sys, bnd.cli; bnd.cli.main(['check', sys.argv[1]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, saved()], text=True).split()
    assert "bnd.render.terminal.report" in loaded
    assert not {"ziamath", "pygraphviz", "resvg_py", "bnd.render.graph"} & set(loaded)
