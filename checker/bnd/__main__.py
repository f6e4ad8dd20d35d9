"""`bnd` as a process of its own: what must not be done to a program that merely imports it."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn


def run() -> NoReturn:
    # KeyboardInterrupt would wait for a solver call to return, and prints a traceback if it lands in __del__.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports make many objects and no garbage, so the collector's usual pace only slows the start.
    gc.set_threshold(100_000, 50)  # at 400,000, one collection holds up a goal for half a second

    # A closed stream is None, and the next file that is opened would take its descriptor.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115

    from bnd import host
    from bnd.cli import main

    host.is_ours = True
    status = main()
    with suppress(OSError):  # `main` has dealt with a broken pipe; Python would report it again as it exits
        sys.stdout.close()
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


if __name__ == "__main__":
    run()
