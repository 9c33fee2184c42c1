#!/usr/bin/env python3
"""Builds dagstorm into .venv and runs one task on it. Needs only Python and Rust."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
WHEELS = ROOT / "dist"
OLDEST_PYTHON = (3, 11)
LEAN_ON_DEPENDENCIES = ("cli", "data", "io", "report/test_pictures.py", "resampling", "result/test_result.py")


def demo() -> None:
    """print the graph of the Sachs protein data"""
    install()
    python("-m", "dagstorm", "discover", "--example", "sachs")


def test() -> None:
    """run every Rust and Python test, and the examples in the manual"""
    install("dev")
    # The bindings need a running interpreter, so pytest covers them.
    run("cargo", "test", "--locked", "--no-fail-fast", "--workspace", "--exclude", "dagstorm-bindings")
    # A background job ignores Ctrl-C, and the tests that press it would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    python("-m", "pytest", "-ra")


def lint() -> None:
    """check formatting, lints, types and the extension's stubs"""
    install("dev")
    run("cargo", "fmt", "--all", "--check")
    run("cargo", "clippy", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings")
    python("-m", "ruff", "check")
    python("-m", "ruff", "format", "--check")
    python("-m", "mypy")
    options = "--mypy-config-file=pyproject.toml", "--allowlist=tests/python/stubtest-allowlist.txt"
    python("-m", "mypy.stubtest", *options, "dagstorm._core")


def oldest() -> None:
    """run the tests that lean on dependencies, with the oldest versions that pyproject.toml allows"""
    import tomllib

    install()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [
        *project["dependencies"],
        *(need for extra in project["optional-dependencies"].values() for need in extra),
    ]
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        program = Path(folder, PROGRAMS.name, "python")
        wanted = [*WHEELS.glob("dagstorm-*.whl"), *(need.replace(">=", "==") for need in needs)]
        # This also fails if some dependency has no wheel.
        pip("--python", program, "install", "--only-binary=:all:", "--no-compile", "--group=oldest", *wanted)
        run(program, "-m", "pytest", *(f"tests/python/{part}" for part in LEAN_ON_DEPENDENCIES))


def peers() -> None:
    """race FLOP and bnlearn, and redraw docs/images/speed.svg"""
    install("peers")
    python("benches/peers.py")


TASKS = {task.__name__: task for task in (demo, test, oldest, lint, peers)}


def install(*groups: str) -> None:
    """Builds the wheel and installs it, with these dependency groups of pyproject.toml."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("dev.py: dagstorm needs Python {}.{} or later".format(*OLDEST_PYTHON))
    if not shutil.which("cargo"):
        sys.exit("dev.py: cargo was not found. Install Rust, for example from https://rustup.rs")
    if not shutil.which("pip", path=PROGRAMS):
        run(sys.executable, "-m", "venv", VENV)
    pip("install", "pip>=25.1")  # the first that knows --group
    pip("install", "--group", "build")

    for old in WHEELS.glob("dagstorm-*.whl"):
        old.unlink()
    python("-m", "maturin", "build", "--release", "--locked", "--out", WHEELS)
    (wheel,) = WHEELS.glob("dagstorm-*.whl")
    # pip would keep an older build of the same version.
    pip("uninstall", "--quiet", "--yes", "dagstorm")
    pip("install", "--no-compile", wheel, *(f"--group={group}" for group in groups))


def pip(*arguments: str | Path) -> None:
    python("-m", "pip", "--quiet", *arguments)


def python(*arguments: str | Path) -> None:
    run(PROGRAMS / "python", *arguments)


def run(*command: str | Path) -> None:
    print("+", *(str(word).removeprefix(f"{ROOT}{os.sep}") for word in command), file=sys.stderr, flush=True)
    activated = {"VIRTUAL_ENV": str(VENV), "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    if status := subprocess.run(command, cwd=ROOT, env=os.environ | activated).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    for name, task in TASKS.items():
        tasks.add_parser(name, help=task.__doc__)
    TASKS[parser.parse_args().task]()


if __name__ == "__main__":
    main()
