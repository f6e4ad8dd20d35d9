"""The trusted core: the only code that can say "proved"."""

from bnd.kernel import theories as theories  # no term can be made before its operator has a record
