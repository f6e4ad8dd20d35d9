"""Time bnd, beside z3 and sympy, and print the figures and the targets as Markdown."""

import argparse
import gc
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from beside_sympy import limits
from cold_starts import cold
from drawn import FAMILIES, drawn
from editing import editor
from growing import SHAPES, variants
from measuring import CLOCKS, print_table
from scaling import many, sizes
from side_by_side import CORPORA, theorems
from slips import slips
from visiting import playground

SECTIONS = {
    "theorems": theorems,
    "limits": limits,
    "slips": slips,
    "cold": cold,
    "sizes": sizes,
    "many": many,
    "editor": editor,
}
ON_REQUEST = {"playground": playground}  # it needs Node.js and Chromium


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, "
        f"{platform.system()}, load {os.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in ("bnd", "z3-solver", "sympy", "python-flint"))
    )


def dump(options):
    sources = {family: drawn(family, options.seed, options.count) for family in FAMILIES}
    for group in SHAPES:
        sources |= {f"{name}_{n}": source(n) for name, source in variants(group) for n in options.sizes}
    options.dump.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        (options.dump / f"{name}.bnd").write_text(source, encoding="utf-8")
    print(f"Wrote {len(sources)} files to {options.dump}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--only",
        choices=SECTIONS | ON_REQUEST,
        action="append",
        help="may be repeated; default: all but playground",
    )
    parser.add_argument("--corpus", choices=CORPORA, action="append", help="narrows the section `theorems`")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, which say nothing of the targets")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu is steadier on a busy machine")
    parser.add_argument("--repeats", type=int, help="the least time of this many is taken; default: 5")
    parser.add_argument("--edits", type=int, help="a sample of so many for the section `slips`; default: all")
    parser.add_argument("--each", action="store_true", help="also print a row for each theorem")
    parser.add_argument("--dump", type=Path, metavar="DIR", help="only write the families' .bnd source there")
    options = parser.parse_args()
    options.repeats = max(1, options.repeats or (1 if options.quick else 5))
    options.count, options.sizes = (4, (2, 4)) if options.quick else (40, (20, 200))
    options.counts = (2, 4) if options.quick else (1000, 10_000)
    if options.dump:
        return dump(options)

    gc.set_threshold(100_000, 50)  # as the command does
    print(f"# Benchmark\n\n{machine()}.")
    print(
        f"Seed {options.seed}, {options.clock} clock, the least of up to {options.repeats} repeats.",
        flush=True,
    )
    with TemporaryDirectory(prefix="bnd-benchmark-") as folder:
        options.folder = Path(folder)
        targets = [
            target for name in options.only or SECTIONS for target in (SECTIONS | ON_REQUEST)[name](options)
        ]
    rows = (
        [*target[:3], "not judged" if options.quick else "yes" if target.met else "**no**"]
        for target in targets
    )
    print_table("Targets", ["Measure", "Measured", "Target", "Met"], rows)


if __name__ == "__main__":
    sys.exit(main())
