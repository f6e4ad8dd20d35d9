"""How soon `bnd lsp` answers an edit, by the wall clock of a real client."""

import asyncio
import sys
import time
from statistics import median

from cold_starts import BND, ENVIRONMENT, saved
from drawn import drawn
from lsprotocol import types
from measuring import LIBRARY, Target, duration, print_table
from pygls.lsp.client import LanguageClient

GOAL = "show error <~ "
PATIENCE = 120  # seconds
PAUSE = 0.05  # between edits


async def delays(path, edits):
    """From opening the file, and from each edit, until the verdicts are complete."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda report: published.put_nowait(report))

    async def answer(version, count):
        started = time.perf_counter()
        async with asyncio.timeout(PATIENCE):
            while True:
                report = await published.get()
                if report.version == version and [d.code for d in report.diagnostics] == ["refuted"] * count:
                    return time.perf_counter() - started

    await client.start_io(sys.executable, *BND, "lsp", env=ENVIRONMENT)
    try:
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        client.initialized(types.InitializedParams())
        uri, text = path.as_uri(), path.read_text(encoding="utf-8")
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "bnd", 0, text))
        )
        found = [await answer(0, 0)]
        for version in range(1, edits + 1):
            await asyncio.sleep(PAUSE)
            # No edit repeats an earlier text. Odd ones make the first goal false, and even ones true.
            factor = f"eps^({version if version % 2 else -version}) * "
            change = types.TextDocumentContentChangeWholeDocument(edited(text, factor))
            document = types.VersionedTextDocumentIdentifier(version, uri)
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            found.append(await answer(version, version % 2))
        return found
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


def edited(text, factor):
    return text.replace(GOAL, GOAL + factor, 1)


def editor(options):
    files = {"paper_like": saved(options, "edited.bnd", drawn("paper_like", options.seed, options.count))}
    if not options.quick:
        files["the library's kolmogorov.bnd"] = LIBRARY / "kolmogorov.bnd"
    rows, medians = [], []
    for name, path in files.items():
        opening, *edits = asyncio.run(delays(path, 4 * options.repeats))
        medians += median(edits[1::2]), median(edits[::2])
        rows.append([name, *map(duration, (opening, *medians[-2:], max(edits)))])
    print_table(
        "The editor", ["File", "Opening", "Edit to a true goal", "Edit to a false goal", "Slowest edit"], rows
    )
    print("\nMedians by the wall clock, until the new verdict arrives.")
    return [
        Target(
            "The editor's answer to an edit, the worst median",
            duration(max(medians)),
            "100 ms",
            max(medians) <= 0.1,
        )
    ]
