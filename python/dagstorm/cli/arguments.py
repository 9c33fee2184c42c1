"""The commands' flags and help. A flag that is not given is left out, so defaults live in the library."""

import argparse
from typing import Any, NoReturn

import dagstorm

DISCOVER_EXAMPLES = """examples:
  dagstorm discover --example sachs
  dagstorm discover table.csv --format csv > edges.csv
  dagstorm discover table.csv --roots age sex --outcomes survived --exclude id
  dagstorm discover table.csv --knowledge tiers.txt --bootstrap 100 -o report.html -o graph.dot

Ctrl-C ends the search and writes the best graph so far."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **options,
        )

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        print(f"dagstorm {dagstorm.__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="dagstorm",
        description="Finds the graph of what causes what among the columns of a table.",
        epilog="Try: dagstorm discover --example sachs",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, add_flags, purpose in (
        ("discover", _discover, "find the causal graph of a table"),
        ("compare", _compare, "count the differences between a graph and the true one"),
        ("simulate", _simulate, "draw a table from a known graph"),
    ):
        add_flags(commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}."))
    return parser


def _discover(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (TABLE | --example NAME) [options]"
    parser.epilog = DISCOVER_EXAMPLES
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add(
        "table",
        nargs="?",
        default=None,
        metavar="TABLE",
        help="a CSV, text, Excel, Parquet or Tetrad covariance file; - is standard input",
    )
    add(
        "--example",
        metavar="NAME",
        help="a table that comes with dagstorm: sachs, or a network such as alarm",
    )

    add = parser.add_argument_group("output").add_argument
    add(
        "--format",
        metavar="NAME",
        help="of standard output: text (default), csv (the edge table), json (the whole result), "
        "or the graph as dot, dagitty, tetrad, graphml or bnlearn",
    )
    add(
        "-o",
        "--output",
        dest="outputs",
        action="append",
        metavar="FILE",
        help="also write .html (report), .svg or .png (picture), .csv (edge table), .json (whole result), "
        "or the graph as .dot, .dagitty, .txt (Tetrad), .graphml or .bnlearn; may be repeated",
    )
    add(
        "--dag", action="store_true", help="direct the open edges in graph formats, for tools that need a DAG"
    )
    add(
        "--bootstrap", "--resamples", type=int, metavar="N", help="rate each edge on N resamples, such as 100"
    )
    add("--fit", action="store_true", help="test the independences that the graph implies")
    add(
        "--effect",
        dest="effects",
        nargs=2,
        action="append",
        metavar=("CAUSE", "TARGET"),
        help="estimate an average effect, with its interval; may be repeated",
    )

    add = parser.add_argument_group("what you know").add_argument
    for flag, meaning in (
        ("--roots", "columns that no other column causes, such as age"),
        ("--outcomes", "columns that cause no column but another outcome"),
        ("--exclude", "columns to leave out"),
        ("--keep", "columns to search as they are, although they look like counters, totals or gap codes"),
        ("--categorical", "columns of numbers that are codes without an order"),
    ):
        add(flag, nargs="+", action="extend", metavar="NAME", help=meaning)
    add("--knowledge", metavar="FILE", help="tiers and required or forbidden arrows, in Tetrad's format")
    add("--max-parents", type=int, metavar="N", help="the most direct causes of any column")
    add("--interventions", metavar="NAME", help="a column that names the variable set in each row")

    add = parser.add_argument_group("search").add_argument
    add("--method", metavar="NAME", help="storm (default), mcfhh, k2-bso, k2-ga or k2-random")
    add(
        "--score",
        metavar="NAME",
        help="auto (default), bic, least-squares, additive, mixed, bdeu, bd-growing, k2 or qnml",
    )
    add("--penalty", type=float, metavar="X", help="multiplies BIC's charge for each parameter (default: 1)")
    add("--sparsity", type=float, metavar="X", help="each edge also costs X ln(columns) (default: 1)")
    add(
        "--orient",
        action=argparse.BooleanOptionalAction,
        help="give each direction a probability (default: on); off gives the plain equivalence class",
    )
    add("--certainty", type=float, metavar="P", help="the probability at which an arrow is drawn; above 0.5")
    add(
        "--effort",
        type=float,
        metavar="X",
        help="how long to go on without gain (default: 1); inf runs to the limit",
    )
    add("--time-limit", type=float, metavar="SECONDS", help="give the best graph found by then")
    add("--seed", type=int, metavar="N", help="the same seed gives the same graph (default: 0)")
    add("--threads", type=int, metavar="N", help="(default: every core)")
    add("--progress", action=argparse.BooleanOptionalAction, help="(default: in a terminal, after a second)")

    add = parser.add_argument_group("reading the file (by default all is detected)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add(
        "--separator",
        type=lambda text: text.replace(r"\t", "\t"),
        metavar="CHAR",
        help=r"between cells; \t is a tab",
    )
    add("--decimal", metavar="CHAR", help="the decimal mark")
    add("--thousands", metavar="CHAR", help="the mark between thousands")
    add(
        "--header", type=int, metavar="LINE", help="the line of the names, counted from 1; 0 if there is none"
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--missing", nargs="+", action="extend", metavar="TEXT", help="what stands for a missing cell")
    add(
        "--not-missing",
        nargs="+",
        action="extend",
        metavar="TEXT",
        help="a level that looks like a gap, such as NA",
    )


def _compare(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  dagstorm compare graph.dot truth.bif"
    add = parser.add_argument
    add(
        "graph",
        metavar="GRAPH",
        help="a saved result, or DOT, dagitty, Tetrad, GraphML, CSV, JSON, bnlearn or BIF",
    )
    add("truth", metavar="TRUTH", help="the same, or the name of a standard network such as alarm")
    add("--format", choices=("text", "json"), help="(default: text)")


def _simulate(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  dagstorm simulate alarm --rows 1000 -o alarm.csv --truth alarm.dot"
    add = parser.add_argument
    add(
        "graph", metavar="GRAPH", help="random, scale-free, a standard network such as alarm, or a graph file"
    )
    add("--rows", type=int, metavar="N", help="(default: 1000)")
    add(
        "--model",
        metavar="NAME",
        help="gaussian, uniform, nonlinear, mixed, categorical, sem1, sem2 or sem3 "
        "(default: a network's own probabilities, otherwise gaussian)",
    )
    add("--nodes", type=int, metavar="N", help="of a random or scale-free graph (default: 20)")
    add("--degree", type=float, metavar="X", help="its mean number of edges at a node (default: 2)")
    add("--seed", type=int, metavar="N", help="(default: 0)")
    add(
        "-o",
        "--output",
        metavar="FILE",
        help=".csv or .tsv, either with .gz, or .parquet (default: standard output)",
    )
    add("--truth", metavar="FILE", help="also write the true graph")
