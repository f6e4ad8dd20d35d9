"""How an analysis or a search gives up."""


class Undecided(Exception):
    """The message says what stood in the way."""
