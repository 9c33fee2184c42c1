"""The package as it is installed: its files, its dependencies, and life without the extras."""

import ast
import subprocess
import sys
import tarfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import dagstorm

ROOT = Path(__file__).resolve().parents[3]
SOURCE = ROOT / "python" / "dagstorm"
# All that the extras and the tests bring, and that the package could come to lean on unnoticed.
NOT_IN_THE_BASE = ["dask", "distributed", "matplotlib", "networkx", "openpyxl", "PIL", "polars", "sklearn"]
NOT_IN_THE_BASE += ["scipy"]


@pytest.fixture
def distribution():
    try:
        return metadata.distribution("dagstorm")
    except metadata.PackageNotFoundError:
        pytest.skip("dagstorm is imported from its source tree")


def sources(folder):
    """Relative paths, without what a build leaves behind."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {
        path.relative_to(folder).as_posix() for path in files if path.suffix not in (".pyc", ".so", ".pyd")
    }


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def without_extras(code, folder):
    hide = f"import sys; sys.modules.update(dict.fromkeys({NOT_IN_THE_BASE}))\nimport dagstorm\n"
    done = subprocess.run([sys.executable, "-c", hide + code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_source_file_is_installed(distribution):
    installed = {file.as_posix() for file in distribution.files}
    assert {f"dagstorm/{name}" for name in sources(SOURCE)} - installed == set()


def test_the_sdist_has_all_that_a_build_reads(tmp_path):
    subprocess.run([sys.executable, "-m", "maturin", "sdist", "--out", tmp_path], cwd=ROOT, check=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    needed = {f"{folder}/{name}" for folder in ("python", "rust") for name in sources(ROOT / folder)}
    assert (needed | {"Cargo.toml", "Cargo.lock", "pyproject.toml", "LICENSE", "README.md"}) - packed == set()


def test_the_versions_agree(distribution):
    assert distribution.version == dagstorm.__version__
    assert f"## {dagstorm.__version__}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_the_command_is_installed(distribution):
    (command,) = distribution.entry_points.select(group="console_scripts", name="dagstorm")
    assert command.load()(["simulate", "asia", "--rows", "5"]) == 0


def test_every_import_is_declared(distribution):
    declared = {canonicalize_name(Requirement(line).name) for line in distribution.requires}
    modules = {name.partition(".")[0] for path in SOURCE.rglob("*.py") for name in imported_by(path)}
    providers = metadata.packages_distributions()
    for module in modules - sys.stdlib_module_names - {"dagstorm"}:
        assert declared & set(map(canonicalize_name, providers.get(module, [module]))), module


def test_every_public_name_loads():
    assert [name for name in dagstorm.__all__ if getattr(dagstorm, name).__name__ != name] == []


def test_the_base_install_goes_from_file_to_report(tmp_path):
    code = """
dagstorm.example("sachs").table.to_csv("sachs.csv", index=False)
result = dagstorm.bootstrap("sachs.csv", resamples=2, threads=1)
result.plot("graph.png"), result.report("report.html"), result.save("run.json")
"""
    without_extras(code, tmp_path)
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert dagstorm.load(tmp_path / "run.json").resamples == 2


def test_a_missing_extra_says_how_to_get_it(tmp_path):
    code = """
try:
    dagstorm.Graph(["a"]).to_networkx()
except ImportError as error:
    print(error)
"""
    assert 'pip install "path/to/dagstorm[networkx]"' in without_extras(code, tmp_path)
