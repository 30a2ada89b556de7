"""Running tasks on a Ray cluster. Only bytes go in and come out."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from unittest.mock import patch

from paravent.errors import ConfigurationError, UnavailableError

LOCAL = "local"
_LOOPBACK = (LOCAL, "localhost", "127.0.0.1")
_RETRIES = 3
_STORE_BYTES = 80 * 2**20  # Ray's least. Tasks and results are small.


class Cluster:
    def __init__(self, ray: Any) -> None:
        self._ray = ray

    @property
    def machines(self) -> int:
        return len({node["NodeManagerHostname"] for node in self._ray.nodes() if node["Alive"]})

    def run(self, work: Callable[[bytes], bytes], tasks: Iterable[bytes], *, here: bool) -> Iterator[bytes]:
        """Results come as they finish. The task of a worker that dies is run again, so it must bear that.
        `here` keeps the work on this machine, whichever others join."""
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        ray, waiting = self._ray, iter(tasks)
        node = ray.get_runtime_context().get_node_id()
        strategy = NodeAffinitySchedulingStrategy(node, soft=False) if here else "DEFAULT"
        remote = ray.remote(max_retries=_RETRIES, scheduling_strategy=strategy)(_call)
        running: list[Any] = []
        while True:
            room = 2 * int(ray.cluster_resources().get("CPU", 1)) - len(running)
            running += [remote.remote(work, task) for task in islice(waiting, max(room, 1))]
            if not running:
                return
            [done], running = ray.wait(running)
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                cause = type(error).__name__
                break
            yield result
        raise UnavailableError(
            f"A Ray task failed ({cause}). Check the workers' memory and that they run this Paravent, then "
            "run the command again: it resumes."
        )


def _call(work: Callable[[bytes], bytes], task: bytes) -> bytes:
    return work(task)


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """To a running cluster or, given "local", to one that lives on the loopback until the end."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address.partition(":")[0] in _LOOPBACK:
        # Despite its name, on every system: Ray then takes the loopback, and seeks no outside address.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        raise ConfigurationError('--ray needs an extra: pip install ".[ray]".') from None
    if ray.is_initialized():  # By the application, which will also end it.
        yield Cluster(ray)
        return
    try:
        _start(ray, address)
        yield Cluster(ray)
    finally:
        ray.shutdown()


def _start(ray: Any, address: str) -> None:
    local = {"include_dashboard": False, "object_store_memory": _STORE_BYTES} if address == LOCAL else {}
    try:
        # With the dashboard and statistics both off, this server still asks three clouds' metadata addresses
        # where it is running. Nothing here needs it.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(address, logging_level="error", log_to_driver=False, **local)
        return
    except Exception as error:  # noqa: BLE001 - Ray raises bare Exception, for a slow start among others
        cause = type(error).__name__
    raise UnavailableError(
        f'Ray cannot be reached or started ({cause}). Give --ray a cluster\'s HOST:PORT, or "local".'
    )
