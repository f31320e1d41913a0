"""Labelled pictures of dropped meshes, in the BOP layout and as COCO annotations: on this machine, or on Dask."""

import pickle
from collections.abc import Callable, Iterator
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING

from clatter._core import begin_dataset, finish_dataset, make_dataset_scene, store_dataset_scene
from clatter.definitions import Backend, DatasetDef

if TYPE_CHECKING:
    from distributed import Client

_Scene = tuple[int, dict[str, bytes]]


def _make(dataset: DatasetDef, number: int, backend: Backend, threads: int) -> _Scene:
    return number, make_dataset_scene(dataset, number, backend=backend, threads=threads)


def _made_on(
    client: "Client", dataset: DatasetDef, numbers: list[int], backend: Backend, threads: int
) -> Iterator[_Scene]:
    """Only a few scenes for each worker are under way, so that finished ones do not fill the workers' memory."""
    from distributed import as_completed

    # As a task and not scattered data, it outlasts the loss of a worker. In bytes, Dask does not look inside it.
    shared = client.submit(pickle.loads, pickle.dumps(dataset), pure=False)
    tasks = (client.submit(_make, shared, number, backend, threads, pure=False) for number in numbers)
    running = as_completed(islice(tasks, 2 * max(sum(client.nthreads().values()), 1)))
    for finished in running:
        yield finished.result()
        running.update(islice(tasks, max(2 * sum(client.nthreads().values()) - running.count(), 1)))


def write_dataset(
    dataset: DatasetDef,
    folder: str | PathLike[str],
    *,
    client: "Client | None" = None,
    backend: Backend = "auto",
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Writes what the folder still lacks of the data set.

    With a Dask client its workers make the scenes, by default on one thread each. They need neither the meshes' files
    nor the folder. `progress` is called with the scenes that are done and their whole number.
    """
    lacking = begin_dataset(dataset, folder)
    if client is None:
        scenes: Iterator[_Scene] = (_make(dataset, number, backend, threads or 0) for number in lacking)
    else:
        scenes = _made_on(client, dataset, lacking, backend, 1 if threads is None else threads)
    for done, (number, files) in enumerate(scenes, dataset.scenes - len(lacking) + 1):
        store_dataset_scene(folder, number, files)
        if progress is not None:
            progress(done, dataset.scenes)
    finish_dataset(dataset, folder)
