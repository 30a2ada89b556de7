"""One contract for embedded Qdrant, qdrant-client's local mode and, when one is named, a server."""

import uuid
from contextlib import closing

import pytest
from qdrant_client import QdrantClient

from paravent.connectors.qdrant_embedded import EmbeddedIndex
from paravent.connectors.qdrant_server import ServerIndex, connect
from paravent.errors import UnavailableError
from tests.store.servers import drop_collection, qdrant_settings

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
IDS = [str(uuid.UUID(int=number + 1)) for number in range(600)]


@pytest.fixture(params=["embedded", "local mode", "server"])
def index(request, tmp_path):
    server = qdrant_settings() if request.param == "server" else {}
    if request.param == "embedded":
        index = EmbeddedIndex(tmp_path / "index")
    elif request.param == "local mode":
        index = ServerIndex(QdrantClient(":memory:"), "paravent")
    elif server:
        client = connect(server["qdrant_url"], server["qdrant_api_key"], server["ca_file"])
        index = ServerIndex(client, server["qdrant_collection"])
    else:
        pytest.skip("Set PARAVENT_TEST_QDRANT_URL to run against a Qdrant server.")
    with closing(index):
        yield index
    drop_collection(server)


def test_points_come_back_and_go_by_id_or_by_tag(index):
    hers = {id: bytes(range(256)) + id.encode() for id in IDS[2:]}
    index.put("hers", hers)
    index.put("his", {IDS[0]: b"old"})
    index.put("his", {IDS[0]: b"new"})
    assert index.fetch(IDS) == hers | {IDS[0]: b"new"}
    index.delete(IDS[1:4])
    index.delete([]), index.delete_tags([])
    assert (index.count(["hers"]), index.count(["hers", "his"]), index.fetch([])) == (596, 597, {})
    index.delete_tags(["hers", "nobody"])
    assert (index.count(["hers"]), index.fetch(IDS)) == (0, {IDS[0]: b"new"})


def test_two_users_of_one_embedded_index_take_turns(tmp_path):
    with (
        closing(EmbeddedIndex(tmp_path / "index")) as one,
        closing(EmbeddedIndex(tmp_path / "index")) as other,
    ):
        for number, id in enumerate(IDS[:4]):
            (one, other)[number % 2].put("tag", {id: b"x"})
        assert one.count(["tag"]) == other.count(["tag"]) == 4


def test_a_damaged_embedded_index_gives_one_line(tmp_path):
    with closing(EmbeddedIndex(tmp_path / "index")) as index:
        index.put("tag", {IDS[0]: b"x"})
    for path in (tmp_path / "index").rglob("*.json"):
        path.write_text("{")
    with pytest.raises(UnavailableError, match=r"^The index in .* restore a backup\.$"):
        index.fetch(IDS[:1])


def test_a_long_read_lets_go_of_the_pages_that_it_has_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr("paravent.connectors.qdrant_embedded._MAPPED_BYTES", 2500)
    monkeypatch.setattr("paravent.connectors.qdrant_embedded._LOADING_SHARE", 2)
    with closing(EmbeddedIndex(tmp_path / "index")) as index:
        index.put("tag", dict.fromkeys(IDS[:6], bytes(1000)))
        is_open = [index.fetch([id]) == {id: bytes(1000)} and index._shard is not None for id in IDS[:6]]
    assert is_open == [True, True, False, True, True, False]
