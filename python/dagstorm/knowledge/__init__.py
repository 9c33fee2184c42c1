"""What the user knows beforehand: by name, from a file, and numbered for a table."""

from dagstorm.knowledge.constraints import Constraints, resolve_knowledge
from dagstorm.knowledge.model import Knowledge
from dagstorm.knowledge.tier import Tier

__all__ = ["Constraints", "Knowledge", "Tier", "resolve_knowledge"]
