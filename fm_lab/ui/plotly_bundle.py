"""Plotly's JavaScript, without the trace types that FM Lab does not draw.

The plotly package ships only the complete 4.7 MB bundle, which executes all 48 trace types, WebGL and maps
included, before its first plot. Removing the modules that become unreachable leaves a quarter of it.
"""

import re
from importlib.resources import files

from fm_lab.ui.scene.charts import TRACE_TYPES

# The patterns below match this version's minified text. Any other version is served complete.
VERIFIED_VERSION = "plotly.js v4.4.0\n"
# esbuild wraps each CommonJS module in K(…) and each ES module in La(…). Calling a wrapper imports it.
_MODULE_BOUNDARY = re.compile(r"\}\);(?=var [\w$]+=K\()")
_DEFINITION = re.compile(r"[ ,]([\w$]+)=(?:K|La)\(")
_IMPORT = re.compile(r"(?<![\w$.])([\w$]+)\(\)")
_REGISTRATION = re.compile(r"(?<=register\(\[)[^\]]+")
_TRACE_TYPE = re.compile(r'moduleType:"trace",name:"(\w+)"')


def read_complete_bundle() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def remove_unused_traces(bundle: str) -> str:
    """Return `bundle` with only the trace types in TRACE_TYPES, and the modules that they import."""
    if VERIFIED_VERSION not in bundle[:100]:
        return bundle
    *modules, entry = _MODULE_BOUNDARY.split(bundle)
    indices_by_name = {
        name: index for index, module in enumerate(modules) for name in _DEFINITION.findall(module)
    }

    def list_imports(source: str) -> list[int]:
        return [indices_by_name[name] for name in _IMPORT.findall(source) if name in indices_by_name]

    def is_used_trace(call: str) -> bool:
        """A registered module only re-exports the module that declares the trace type."""
        exported = (modules[index] for outer in list_imports(call) for index in list_imports(modules[outer]))
        return any(name in TRACE_TYPES for module in exported for name in _TRACE_TYPE.findall(module))

    entry = _REGISTRATION.sub(
        lambda calls: ",".join(filter(is_used_trace, calls[0].split(","))), entry, count=1
    )
    reachable, pending = {0}, list_imports(entry)  # module 0 defines the wrappers
    while pending:
        if (index := pending.pop()) not in reachable:
            reachable.add(index)
            pending += list_imports(modules[index])
    return "});".join([*(modules[index] for index in sorted(reachable)), entry])
