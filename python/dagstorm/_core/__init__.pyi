# One stub for each file of rust/bindings.
from ._budget import *
from ._dataset import *
from ._discrete import *
from ._effect import *
from ._graph import *
from ._independence import *
from ._k2 import *
from ._knowledge import *
from ._local import *
from ._mcfhh import *
from ._model import *
from ._moments import *
from ._orientation import *
from ._picture import *
from ._score import *
from ._search import *
from ._table import *

VERSION: str
