"""Running a model over rows: in chunks that suit the CPU's cache, or the GPU's free memory."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import numpy as np
import torch

from ...core.errors import OutsideError
from .context import Context
from .kernels import FASTER, FastKernels

GPU_SHARE = 0.5


@contextmanager
def inference(context: Context) -> Iterator[None]:
    on_gpu = context.device != "cpu"
    autocast = torch.autocast("cuda", torch.float16) if on_gpu and context.float_type == "float16" else nullcontext()
    with torch.no_grad(), FastKernels() if FASTER and not on_gpu else autocast:
        yield


def side_by_side[T](context: Context, work: Callable[[T], object], items: list[T]) -> list:
    """Map `work` over `items`. On a CPU each runs in one thread, so results do not depend on the number of cores."""

    def run_one(item: T) -> object:
        with inference(context):
            return work(item)

    if context.device != "cpu":
        return [run_one(item) for item in items]
    cores = torch.get_num_threads()
    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return list(pool.map(run_one, items))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def in_chunks(
    context: Context, work: Callable[[slice], np.ndarray], rows: int, *, cpu_rows: int, row_bytes: int
) -> np.ndarray:
    """Concatenate `work` over chunks of rows. On a GPU a chunk is sized from free memory, and halved if it runs out."""
    size = cpu_rows
    if context.device != "cpu":
        size = int(np.clip(GPU_SHARE * torch.cuda.mem_get_info()[0] // row_bytes, 1, rows))
    while True:
        try:
            return np.concatenate(side_by_side(context, work, [slice(at, at + size) for at in range(0, rows, size)]))
        except Exception as error:
            if not any(
                isinstance(each, torch.OutOfMemoryError) for each in (error, error.__context__)
            ):  # TabPFN wraps it
                raise
            if size == 1:
                raise OutsideError(
                    "The GPU has no memory for even one row. Lower `members` or `context_rows`."
                ) from error
            size //= 2
        finally:
            torch.cuda.empty_cache()  # CuPy and XGBoost cannot use what torch keeps in reserve
