"""A Parquet file, or a folder of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.dataset import get_partition_keys

from dagstorm.data.frames import from_arrow

_BATCH_CELLS = 2_000_000
_BYTES_PER_CELL = 24


class Parquet:
    def __init__(self, path: Path) -> None:
        # Left alone, the reader would take the columns of the first file for those of all.
        first = pq.ParquetDataset(path)
        schemas = [first.schema, *(part.physical_schema for part in first.fragments)]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        self.dataset = pq.ParquetDataset(path, schema=schema, partitioning=first.partitioning)
        self.width = max(1, len(self.dataset.schema))
        self.bytes = _BYTES_PER_CELL * self.width * sum(part.metadata.num_rows for part in first.fragments)

    def chunks(self) -> Iterator[Any]:
        names = from_arrow(self.dataset.schema.empty_table()).columns
        for part in self.dataset.fragments:
            keys = get_partition_keys(part.partition_expression)
            with pq.ParquetFile(part.path, pre_buffer=False, buffer_size=1 << 16) as file:
                for batch in file.iter_batches(max(1, _BATCH_CELLS // self.width)):
                    yield from_arrow(batch).assign(**keys).reindex(columns=names)
