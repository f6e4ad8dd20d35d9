"""The `%%bnd` cell magic."""

from __future__ import annotations

from bnd.api import Result, check

_OPTIONS = ("--repairs", "--sharp")


class Cells:
    def __init__(self) -> None:
        self._named: dict[str, str] = {}

    def run(self, line: str, cell: str) -> Result:
        """%%bnd [NAME] [--repairs] [--sharp]

        Checks the cell. Later cells can `import "NAME"`; no file is written.
        """
        names = [word for word in line.split() if word not in _OPTIONS]
        if len(names) > 1 or any(name.startswith("-") for name in names):
            from IPython.core.error import UsageError

            raise UsageError("write %%bnd [NAME] [--repairs] [--sharp]")
        name = names[0] if names else "<cell>"
        self._named[name] = "\n" + cell  # the magic is the cell's first line
        repairs, sharp = (option in line.split() for option in _OPTIONS)
        return check(name, texts=self._named, repairs=repairs, sharp=sharp)
