"""Imports run one way, also those inside functions and those for type checkers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3] / "python" / "dagstorm"
LAYERS = [
    *("_core", "native", "errors", "text", "names", "checks", "extras", "files", "memory", "progress"),
    *("data", "io", "report", "graph", "knowledge", "scores", "search", "imputation"),
    *("orientation", "options", "pipeline", "codec", "model", "diagnostics", "resampling", "result"),
    *("api", "simulation", "__init__", "cli", "__main__"),
]


def module_of(path):
    return ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_of(path): path for path in SOURCE.rglob("*.py")}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ("__init__" for alias in node.names if alias.name == "dagstorm")
        elif isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "dagstorm":
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("dagstorm.")
                yield name if name in (*MODULES, "_core") else name.rpartition(".")[0] or "__init__"


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_a_module_imports_only_from_earlier_layers():
    pairs = [(module, other) for module, path in MODULES.items() for other in imports(path)]
    assert len(pairs) > 200
    assert [pair for pair in pairs if layer(pair[1]) > layer(pair[0])] == []


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: set(imports(path)) for module, path in MODULES.items()}).static_order()
    assert set(order) >= set(MODULES)
