"""What the steps of the build share: places, other programs, and results that are kept between builds."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MODULES = HERE / "node_modules"
PYODIDE = MODULES / "pyodide"
_CACHE = ROOT / "dist" / "cache"


class BuildError(Exception):
    pass


def call(*command: object) -> None:
    words = [str(word) for word in command]
    if subprocess.call(words, cwd=HERE, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        raise BuildError(f"the build failed at: {' '.join(words)}")


def files_under(*folders: Path) -> list[Path]:
    paths = (path for folder in folders for path in sorted(folder.rglob("*")))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def package_files() -> list[Path]:
    """All that goes into bnd's wheel."""
    return [ROOT / "pyproject.toml", *files_under(ROOT / "checker/bnd", ROOT / "grammar", ROOT / "theorems")]


def fingerprint(inputs: Iterable[Path | str | bytes]) -> str:
    parts = ((own.name, own.read_bytes()) if isinstance(own, Path) else own for own in inputs)
    return sha256(b"".join(sha256(repr(part).encode()).digest() for part in parts)).hexdigest()[:12]


def cached(name: str, inputs: Iterable[Path | str], write: Callable[[Path], object]) -> Path:
    """The file that `write` makes. It is made again only if the inputs have changed."""
    stem, _, suffix = name.partition(".")
    path = _CACHE / f"{stem}-{fingerprint(inputs)}.{suffix}"
    if not path.exists():
        print(f"making {name}", file=sys.stderr)
        _CACHE.mkdir(parents=True, exist_ok=True)
        for earlier in _CACHE.glob(f"{stem}-*"):
            earlier.unlink()
        write(unfinished := path.with_suffix(".part"))
        unfinished.rename(path)
    return path
