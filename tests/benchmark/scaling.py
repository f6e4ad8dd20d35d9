"""How time and memory grow when the input is made larger."""

from functools import partial
from typing import NamedTuple

from cold_starts import BND, Run, launched, saved
from drawn import drawn
from growing import SHAPES, variants
from measuring import Target, best, duration, megabytes, print_table

from bnd.derivation.checking import check
from bnd.render.terminal.report import report_text
from bnd.render.terminal.style import Palette

GROWTH, MEMORY = 20, 10**9
PER_FILE = 50


class Pair(NamedTuple):
    name: str
    small: Run
    large: Run

    @property
    def time(self):
        return self.large.seconds / self.small.seconds

    @property
    def memory(self):
        return self.large.memory / self.small.memory

    @property
    def ok(self):
        return self.small.ok and self.large.ok

    def cells(self):
        times = duration(self.small.seconds), duration(self.large.seconds), f"{self.time:.1f}"
        sizes = megabytes(self.small.memory), megabytes(self.large.memory)
        return [self.name, *times, *sizes, "yes" if self.ok else "**no**"]


def target(measure, pairs):
    slowest, memory = max(pairs, key=lambda pair: pair.time), max(pair.memory for pair in pairs)
    peak, failed = max(pair.large.memory for pair in pairs), sum(not pair.ok for pair in pairs)
    measured = f"time {slowest.time:.1f} times ({slowest.name}), memory {memory:.1f} times, {megabytes(peak)}"
    measured += f"; {failed} of {len(pairs)} not as stated" if failed else ""
    met = not failed and max(slowest.time, memory) <= GROWTH and peak < MEMORY
    return Target(f"{measure}, the worst of {len(pairs)}", measured, f"{GROWTH} times, under 1 GB", met)


def heading(small, large):
    return [
        "Input",
        f"Time, {small}",
        f"Time, {large}",
        "Ratio",
        f"Memory, {small}",
        f"Memory, {large}",
        "As stated",
    ]


def printed(path):
    return report_text(check([str(path)]), Palette(colour=False))


def warm(options, name, source):
    """The memory is that of the command. The time leaves out its start, which would hide the growth."""
    path = saved(options, f"{name}.bnd", source)
    run = launched(options, *BND, "check", path)
    return run._replace(seconds=best(options, partial(printed, path))[0]) if run.ok else run


def sizes(options):
    small, large = options.sizes
    groups = {
        group: [
            Pair(name, *(warm(options, name, source(n)) for n in options.sizes))
            for name, source in list(variants(group))[: 1 if options.quick else None]
        ]
        for group in SHAPES
    }
    print_table("Larger theorems", heading(small, large), (p.cells() for ps in groups.values() for p in ps))
    print("\nTimes run from the file to the printed report, without the start of the process.")
    return [target(f"From {small} to {large} {group}", pairs) for group, pairs in groups.items()]


def one_file(options, count):
    return saved(options, f"numeric_{count}.bnd", drawn("numeric", options.seed, count))


def folder(options, count):
    for start in range(0, count, PER_FILE):
        source = drawn("paper_like", options.seed, min(PER_FILE, count - start), start)
        saved(options, f"paper_like_{count}/{start}.bnd", source)
    return options.folder / f"paper_like_{count}"


def many(options):
    small, large = options.counts
    pairs = [
        Pair(name, *(launched(options, *BND, "check", written(options, count)) for count in options.counts))
        for name, written in (("numeric, in one file", one_file), ("paper_like, in a folder", folder))
    ]
    rows = ([*pair.cells(), f"{pair.large.cores:.1f}"] for pair in pairs)
    print_table("More theorems", [*heading(small, large), "Cores in use"], rows)
    print("\nEach is one cold `bnd check`. The memory includes that of the workers.")
    return [target(f"From {small:,} to {large:,} theorems", pairs)]
