"""Build the playground, a static site, and serve it on this computer."""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from packs import packs, standard_library
from serving import server
from tools import HERE, MODULES, PYODIDE, ROOT, BuildError, cached, call, fingerprint, package_files

SITE = ROOT / "dist" / "playground"
_OLDEST_NODE = 18
_FAILED = 3  # as when run.py cannot set up


def _install_modules() -> None:
    node, npm = shutil.which("node"), shutil.which("npm")
    version = re.match(r"v(\d+)", subprocess.check_output([node, "--version"], text=True)) if node else None
    if not (npm and version and int(version[1]) >= _OLDEST_NODE):
        raise BuildError(
            f"building the playground needs Node.js {_OLDEST_NODE} or later, with npm (https://nodejs.org). "
            "Nothing else in bnd does, and neither does visiting a playground."
        )
    stamp, wanted = MODULES / ".installed", fingerprint([HERE / "package-lock.json"])
    if not (stamp.exists() and stamp.read_text() == wanted):
        call(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund")
        stamp.write_text(wanted)


def _licences() -> str:
    """Those of the Python packages are in their packs."""
    parts = []
    for path, package in json.loads((HERE / "package-lock.json").read_text("utf-8"))["packages"].items():
        if path and not package.get("dev"):
            heading = f"{path.removeprefix('node_modules/')} {package['version']}: {package.get('license')}"
            parts += [heading, *(own.read_text("utf-8") for own in (HERE / path).glob("LICENSE*"))]
    return "\n\n".join(["bnd", (ROOT / "LICENSE").read_text("utf-8"), *parts])


def _assemble(site: Path) -> None:
    import content

    from bnd.render.page import style

    def asset(name: str, data: bytes) -> dict[str, object]:
        """Its address changes with its content, so that no browser mixes two builds."""
        stem, _, suffix = name.partition(".")
        url = f"assets/{stem.partition('-')[0]}-{fingerprint([data])}.{suffix}"
        (site / url).write_bytes(data)
        return {"url": url, "size": len(data)}

    def copied(path: Path) -> dict[str, object]:
        return asset(path.name, path.read_bytes())

    (site / "assets").mkdir()
    sources = [*package_files(), HERE / "content.py"]
    paper = json.loads(cached("paper.json", sources, content.write_paper).read_text("utf-8"))
    first = content.first_document()
    manifest = {
        "first": first,
        "firstView": asyncio.run(content.view_of(first)),
        "seconds": content.SECONDS,
        "gallery": asset("gallery.json", json.dumps(content.gallery()).encode())["url"],
        "figure": asset("figure.txt", paper["map"].encode())["url"],
        "runtime": {
            "info": json.loads((PYODIDE / "pyodide-lock.json").read_text("utf-8"))["info"],
            "interpreter": copied(PYODIDE / "pyodide.asm.wasm"),
            "standardLibrary": copied(standard_library()),
            "packs": [copied(p.archive) | {"isEager": p.is_eager, "modules": p.modules} for p in packs()],
        },
    }
    with TemporaryDirectory() as scratch:
        generated = Path(scratch)
        for name, value in manifest.items():
            (generated / f"{name}.json").write_text(json.dumps(value), "utf-8")
        (generated / "articles.css").write_text(style(), "utf-8")
        call("node", HERE / "bundle.mjs", generated, site)
    script, sheet = (next(site.glob(f"assets/main-*.{own}")).name for own in ("js", "css"))
    index = Template((HERE / "site" / "index.html").read_text("utf-8")).substitute(script=script, sheet=sheet)
    for name, text in (("index.html", index), ("paper.html", paper["report"]), ("licences.txt", _licences())):
        (site / name).write_text(text, "utf-8")


def build() -> None:
    """An earlier site stays until the new one is whole."""
    _install_modules()
    unfinished = SITE.with_suffix(".part")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    _assemble(unfinished)
    shutil.rmtree(SITE, ignore_errors=True)
    unfinished.rename(SITE)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run.py playground", description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any that is free")
    parser.add_argument("--build-only", action="store_true", help=f"write {SITE.relative_to(ROOT)} and stop")
    options = parser.parse_args()
    try:
        build()
        print(f"The site is in {SITE}", flush=True)
        if not options.build_only:
            with server(SITE, options.port) as running:
                print(
                    f"Open http://localhost:{running.server_port}/ in a browser. Ctrl-C ends this.",
                    flush=True,
                )
                running.serve_forever()
    except (BuildError, OSError) as fault:
        print(f"run.py: {fault}", file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    from bnd import host

    host.is_ours = True
    sys.exit(main())
