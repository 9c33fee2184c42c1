import inspect
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import dagstorm
from dagstorm import scores, search, simulation
from dagstorm.cli import main
from models import draw

COMMAND = [sys.executable, "-m", "dagstorm"]


@pytest.fixture
def run(garden, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds garden.csv, and gives its exit code and both streams."""
    monkeypatch.chdir(tmp_path)
    garden.to_csv("garden.csv", index=False)
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_the_example_prints_a_summary(run):
    code, out, err = run("discover --example sachs")
    assert (code, err) == (0, "")
    assert "853 rows" in out
    assert "Raf" in out


def test_csv_is_the_edge_table_alone(run, garden):
    garden.assign(same=1).to_csv("more.csv", index=False)
    code, out, err = run("discover more.csv --format csv --progress --fit")
    assert code == 0
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), dagstorm.discover(garden).edges)
    assert all(part in err for part in ("'same'", "converged", "contradict none"))


def test_every_output_holds_the_same_graph(run, garden, tmp_path):
    table = garden.assign(same=1).rename(columns={"rain": "=rain()", "wet": 'a,"b"'})
    table.to_csv("odd.csv", index=False)
    graphs = ["g.dot", "g.csv", "g.json", "g.graphml", "g.txt", "g.dagitty"]
    flags = " ".join(f"-o {name}" for name in (*graphs, "g.bnlearn", "g.html", "g.svg", "g.png"))
    assert run(f"discover odd.csv --bootstrap 4 {flags}")[0] == 0
    result = dagstorm.load("g.json")
    assert result.resamples == 4
    assert all(dagstorm.Graph.read(name) == dagstorm.discover(table).graph for name in graphs)
    assert dagstorm.Graph.read("g.bnlearn") == result.dag
    assert '"\'=rain()"' in (tmp_path / "g.csv").read_text()
    assert "<svg" in (tmp_path / "g.html").read_text(encoding="utf-8")
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")


def test_flags_reach_the_search(run, garden, tmp_path):
    garden.assign(a=garden.index % 3, b=garden.index % 7).to_csv("more.csv", index=False)
    (tmp_path / "known.txt").write_text("/knowledge\nrequiredirect\nmud rain\n")
    flags = "--knowledge known.txt --categorical a,b --no-orient --penalty 2 --max-parents 3 --seed 4"
    _, out, _ = run(f"discover more.csv {flags} --format json")
    result = json.loads(out)
    assert ["mud", "rain"] in result["directed"]
    expected = {"categorical": ["a", "b"], "orient": False, "penalty": 2, "max_parents": 3, "seed": 4}
    assert expected.items() <= result["settings"].items()


def test_roles_combine_with_a_knowledge_file(run, tmp_path):
    (tmp_path / "known.txt").write_text("/knowledge\nforbiddirect\nwet hose\n")
    flags = "--roots mud,hose --outcomes wet --exclude growth --keep rain --certainty 0.9"
    assert run(f"discover garden.csv --knowledge known.txt {flags} -o found.json")[0] == 0
    result = dagstorm.load("found.json")
    knowledge = dagstorm.Knowledge(forbidden=[("wet", "hose")], roots=["mud", "hose"], outcomes=["wet"])
    assert {"knowledge": knowledge, "keep": ["rain"], "certainty": 0.9}.items() <= result.settings.items()
    assert ("mud", "rain") in result.graph.directed and "growth" not in result.graph.nodes


def test_text_and_csv_have_the_probabilities(run):
    assert "probability  reverse" in run("discover garden.csv --roots rain")[1]
    assert "probability,reverse_probability,edge_probability" in run("discover garden.csv --format csv")[1]


def test_dag_and_effects(run):
    assert not dagstorm.Graph.from_text(run("discover garden.csv --dag --format dot")[1]).undirected
    out = run("discover garden.csv --effect mud wet --effect hose growth -o report.html")[1]
    assert "before mud and what after: rain." in out
    line = next(line for line in out.splitlines() if line.startswith("Effect of hose on growth: "))
    assert "95% interval" in line
    assert line in Path("report.html").read_text(encoding="utf-8")


def test_file_options_reach_the_reader(run, garden):
    garden.rename(columns={"mud": "boué"}).to_csv(
        "odd.txt", sep="\t", decimal=",", encoding="cp850", index=False
    )
    flags = r"--separator \t --decimal , --encoding cp850 --header 1 --missing ? --not-missing NA"
    _, out, _ = run(f"discover odd.txt {flags}")
    assert "boué" in out
    assert "4 edges" in out


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.parquet"])
def test_simulate_discover_compare(run, name):
    assert run(f"simulate random --nodes 6 --rows 3000 --seed 1 -o {name} --truth truth.dot")[0] == 0
    assert run(f"discover {name} -o found.json")[0] == 0
    assert json.loads(run("compare found.json truth.dot --format json")[1])["adjacency_f1"] == 1


def test_a_standard_network_serves_as_the_truth(run):
    assert pd.read_csv(io.StringIO(run("simulate alarm --rows 7 --truth alarm.dot")[1])).shape == (7, 37)
    assert run("compare alarm.dot alarm")[1].startswith("SHD 0")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("", "command"),
        ("discover", "TABLE"),
        ("discover absent.csv", "absent.csv"),
        ("discover garden.csv --example sachs", "--example"),
        ("discover --example sax", "sax"),
        ("discover garden.csv --seed x", "--seed"),
        ("discover garden.csv --method best", "best"),
        ("discover garden.csv --effort inf", "time_limit"),
        ("discover garden.csv --bootstrap 0", "resamples"),
        ("discover garden.csv --categorical snow", "snow"),
        ("discover garden.csv --roots rian", "--roots: there is no column 'rian' (did you mean 'rain'?)"),
        ("discover garden.csv --outcomes snow", "--outcomes: there is no column 'snow'"),
        ("discover garden.csv --exclude snow", "--exclude: there is no column 'snow'"),
        ("discover garden.csv --keep snow", "--keep: there is no column 'snow'"),
        ("discover absent.csv --roots rain --outcomes rain", "both a root and an outcome"),
        ("discover garden.csv --exclude mud --effect mud wet", "--exclude leaves out"),
        ("discover absent.csv --certainty 75", "certainty"),
        ("discover garden.csv --interventions snow", "snow"),
        ("discover garden.csv --effect rain wett -o graph.dot", "did you mean 'wet'"),
        ("discover garden.csv --effect rain rain -o graph.dot", "twice"),
        ("discover garden.csv --knowledge absent.txt", "absent.txt"),
        ("discover garden.csv --encoding morse", "morse"),
        ("discover garden.csv --format pdf", "pdf"),
        ("discover absent.csv -o graph.pdf", "graph.pdf"),
        ("discover absent.csv -o nowhere/graph.dot", "nowhere"),
        ("discover garden.csv -o graph.dot -o ./garden.csv", "input"),
        ("compare absent.dot alarm", "absent.dot"),
        ("simulate alarm --rows 0", "rows"),
        ("simulate alarm -o table.csv --truth nowhere/graph.dot", "nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, line, named, tmp_path):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert [file.name for file in tmp_path.iterdir()] == ["garden.csv"]


def test_help_keeps_up_with_the_library(capsys):
    def help_of(command):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        return "".join(capsys.readouterr().out.split())

    def flags(function):
        parameters = inspect.signature(function).parameters.values()
        return [f"--{each.name.replace('_', '-')}" for each in parameters if each.kind is each.KEYWORD_ONLY]

    for command, expected in (
        (
            "discover",
            [*flags(dagstorm.discover), *flags(dagstorm.read_table), *search.METHODS, *scores.SCORES],
        ),
        ("simulate", [*flags(dagstorm.simulate), *simulation.MODELS]),
    ):
        text = help_of(command)
        assert [word for word in expected if word not in text] == []


def test_standard_input_and_a_terminal_without_unicode(garden):
    text = garden.rename(columns={"mud": "泥"}).to_csv(index=False).encode()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    line = "discover - --fit --effect rain 泥"
    done = subprocess.run([*COMMAND, *line.split()], input=text, capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Effect of rain on \\u6ce5" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_writes_the_best_graph(tmp_path):
    draw("gaussian", 30, 200, seed=0)[0].to_csv(tmp_path / "table.csv", index=False)
    line = "discover table.csv --effort inf --time-limit 100 --threads 1 --progress -o best.json"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("searching, score" in shown for shown in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in err
    assert "interrupted" in out
    assert len(dagstorm.load(tmp_path / "best.json").edges) > 10
