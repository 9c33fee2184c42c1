"""The default search."""

from dataclasses import dataclass

from dagstorm.native import core
from dagstorm.search.model import Method, Problem


@dataclass(frozen=True)
class Storm(Method):
    name = "storm"

    def search(self, problem: Problem) -> core.Found:
        return core.storm(problem.scoring.native, problem.knowledge, problem.effort, problem.budget)
