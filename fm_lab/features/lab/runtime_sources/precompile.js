/**
 * Writes `python_stdlib.zip` and `numpy.zip` with the bytecode of the modules that the lab imports, which
 * the browser would otherwise compile at each start. `installer.py` runs it in Node, beside NumPy's wheel.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.FS.writeFile("numpy.whl", readFileSync(process.argv[2]));
pyodide.runPython(String.raw`
import importlib.util, pathlib, py_compile, re, sys, zipfile

UNUSED_FILES = re.compile(r"numpy/(f2py/|(.*/)?tests/|.*\.(pyi|pxd|h|a)$)")
zipfile.ZipFile("numpy.whl").extractall()
import dataclasses, html, json, numpy.random

imported_paths = {getattr(module, "__file__", None) for module in sys.modules.values()}


def repack_archive(source_path, import_root, output_path, get_bytecode_name):
    """The entries are not deflated: the file is gzipped as a whole, which the browser inflates faster."""
    with zipfile.ZipFile(source_path) as source, zipfile.ZipFile(output_path, "w") as output:
        for name in source.namelist():
            if UNUSED_FILES.match(name):
                continue
            output.writestr(zipfile.ZipInfo(name), source.read(name))
            if name.endswith(".py") and (path := f"{import_root}/{name}") in imported_paths:
                mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile(source.extract(name, "/tmp"), "module.pyc", path, True, invalidation_mode=mode)
                output.writestr(zipfile.ZipInfo(get_bytecode_name(name)), pathlib.Path("module.pyc").read_bytes())


stdlib_path = next(path for path in sys.path if path.endswith(".zip"))
repack_archive(stdlib_path, stdlib_path, "python_stdlib.zip", lambda name: name + "c")
repack_archive("numpy.whl", pathlib.Path.cwd(), "numpy.zip", importlib.util.cache_from_source)
`);
for (const name of ["python_stdlib.zip", "numpy.zip"]) writeFileSync(name, pyodide.FS.readFile(name));
