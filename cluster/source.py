"""A Ray dataset that goes on for as long as the driver has rows for it. It imports little, to start quickly."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.data._internal import output_buffer
from ray.data.block import BlockMetadata
from ray.util.queue import Queue

warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated", module=__name__)  # nothing else sets the retries


class OpenSource(ray.data.Datasource):
    """Ray Data reads only through tasks, so the rows reach its one read task through Ray's queue. None ends them."""

    def __init__(self) -> None:
        super().__init__()
        # Beside the driver, so that losing a worker's node loses no row.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        self._placement: dict[str, Any] = {"num_cpus": 0, "label_selector": here}
        self.blocks = Queue(actor_options=self._placement)

    def dataset(self) -> ray.data.Dataset:
        # A read that began again would skip as many blocks as it had passed on, so its death must be an error.
        once = {"max_retries": 0}
        dataset = ray.data.read_datasource(
            self, override_num_blocks=1, max_calls=1, ray_remote_args=once, **self._placement
        )
        context = dataset.context
        context.target_max_block_size = 1  # with `keep_blocks_whole`, each block is passed on at once, as it is
        context._max_num_blocks_in_streaming_gen_buffer = None  # or else only 20 blocks a second would be
        context.execution_no_progress_timeout_s = -1  # a pool may wait hours for its next task
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        return dataset

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *args: Any, **kwargs: Any) -> list[ray.data.ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(partial(_drain, self.blocks), unknown)]


def keep_blocks_whole() -> None:
    """In this process. Ray holds back a block that is below its target size, and cuts up one that is well above.

    The last rows of an open stream would wait for ever, and so they would for a `batch_size`. Ray has no setting for
    this, and pyproject.toml pins its version.
    """
    output_buffer.MAX_SAFE_BLOCK_SIZE_FACTOR = math.inf


def _drain(blocks: Queue) -> Iterator[pa.Table]:
    keep_blocks_whole()
    while (block := blocks.get()) is not None:
        yield block
