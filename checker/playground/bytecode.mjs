// Replaces each .py file under a folder by its bytecode, which only Pyodide's own Python can write.
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/folder", process.argv[2]);
pyodide.runPython(`
import pathlib, py_compile, warnings

warnings.simplefilter("ignore")
for source in sorted(pathlib.Path("/folder").rglob("*.py")):
    name, mode = str(source.relative_to("/folder")), py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(source, f"{source}c", name, doraise=True, invalidation_mode=mode)
    source.unlink()
`);
