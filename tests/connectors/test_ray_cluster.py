"""Ray's API server asks clouds for their metadata, so Paravent disables it through a private method."""

import inspect

import pytest

from paravent.connectors import ray_cluster

node = pytest.importorskip("ray._private.node")


def test_ray_still_starts_its_api_server_through_that_one_method():
    launch = "services.start_api_server("
    assert launch in inspect.getsource(node.Node.start_api_server)
    assert inspect.getsource(node).count(launch) == 1
    assert "self.start_api_server(" in inspect.getsource(node.Node.start_head_processes)


def test_that_method_is_disabled_while_ray_starts_and_only_then():
    real, seen = node.Node.start_api_server, []

    class Ray:
        def init(self, *arguments, **options):
            seen.append(node.Node.start_api_server is real)

    ray_cluster._start(Ray(), ray_cluster.LOCAL)
    assert seen == [False]
    assert node.Node.start_api_server is real
