"""Python packages as archives of bytecode: compiling them in the browser would double the wait."""

from __future__ import annotations

import ast
import json
import shutil
import sys
import tomllib
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from tools import HERE, PYODIDE, ROOT, cached, call, package_files

_NEVER_READ = ("bin", "**/tests", "**/test", "**/benchmarks", "**/*.pyi", "**/*.pxd", "*.dist-info/RECORD")
_STANDARD_LIBRARY = PYODIDE / "python_stdlib.zip"


_LAZY = """
def __getattr__(name):
    if name not in _HOMES:
        raise AttributeError(name)
    from importlib import import_module

    module, own = _HOMES[name]
    return globals().setdefault(name, getattr(import_module(module, __name__), own))
"""


class Pack(NamedTuple):
    archive: Path
    is_eager: bool

    @property
    def modules(self) -> list[str]:
        with ZipFile(BytesIO(zlib.decompress(self.archive.read_bytes()))) as archive:
            tops = {name.partition("/")[0].removesuffix(".pyc") for name in archive.namelist()}
        return sorted(filter(str.isidentifier, tops))


def _pip(*arguments: object) -> None:
    call(sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def _make_lazy(package: Path) -> None:
    """Has it import each of its names at the first use."""
    source = ast.parse((package / "__init__.py").read_text("utf-8"))
    imports = [line for line in source.body if isinstance(line, ast.ImportFrom)]
    homes = {
        name.asname or name.name: ("." * line.level + (line.module or ""), name.name)
        for line in imports
        for name in line.names
    }
    rest = [ast.unparse(line) for line in source.body if line not in imports]
    (package / "__init__.py").write_text("\n".join([*rest, f"_HOMES = {homes!r}", _LAZY]), "utf-8")


def _install(requirements: list[str], lazy: list[str], folder: Path) -> None:
    info = json.loads((PYODIDE / "pyodide-lock.json").read_text("utf-8"))["info"]
    platform = f"pyemscripten_{info['abi_version']}_{info['arch']}"
    target = ("--target", folder, "--python-version", info["python"], "--platform", platform)
    _pip("install", "--no-deps", "--no-compile", "--only-binary", ":all:", *target, *requirements)
    for package in lazy:
        _make_lazy(folder / package)


def _unpack_our_wheel(folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        _pip("wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
        shutil.unpack_archive(next(Path(scratch).iterdir()), folder, "zip")


def _write(fill: Callable[[Path], None], without: list[str], is_pack: bool, target: Path) -> None:
    """A pack is a zip that is compressed as a whole: that is smaller, and a browser undoes it natively."""
    content, method = BytesIO(), ZIP_STORED if is_pack else ZIP_DEFLATED
    with TemporaryDirectory() as scratch, ZipFile(content, "w") as archive:
        folder = Path(scratch)
        fill(folder)
        for path in [path for pattern in without for path in folder.glob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        call("node", HERE / "bytecode.mjs", folder)
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            # A bare ZipInfo has a fixed date, so the same input gives the same archive.
            archive.writestr(ZipInfo(path.relative_to(folder).as_posix()), path.read_bytes(), method)
    target.write_bytes(zlib.compress(content.getvalue()) if is_pack else content.getvalue())


def _archive(name: str, inputs: list[Path | str], fill: Callable[[Path], None], without: list[str]) -> Path:
    recipe = [Path(__file__), HERE / "bytecode.mjs", PYODIDE / "package.json"]
    return cached(name, [*recipe, *inputs], partial(_write, fill, without, name.endswith(".pack")))


def standard_library() -> Path:
    return _archive("python.zip", [], partial(shutil.unpack_archive, _STANDARD_LIBRARY), [])


def packs() -> Iterator[Pack]:
    yield Pack(_archive("bnd.pack", [*package_files()], _unpack_our_wheel, []), is_eager=True)
    for name, pack in tomllib.loads((HERE / "packs.toml").read_text("utf-8")).items():
        without = [*_NEVER_READ, *pack.get("without", ())]
        install = partial(_install, pack["requirements"], pack.get("lazy", []))
        archive = _archive(f"{name}.pack", [repr(pack)], install, without)
        yield Pack(archive, pack.get("eager", False))
