"""What goes over the wire, seen by a scripted server with a certificate of its own."""

import ipaddress
import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from paravent.connectors.endpoint import require_endpoint
from paravent.connectors.qdrant_server import ServerIndex, connect
from paravent.errors import ConfigurationError, UnavailableError

POINT = "00000000-0000-0000-0000-000000000001"


class Scripted(BaseHTTPRequestHandler):
    def do_PUT(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, json.loads(body or "null")))
        status, answer = self.server.answer if self.headers.get("api-key") == "secret" else (401, "")
        if self.server.mishaps and (status := self.server.mishaps.pop(0)) == "closed":
            return
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps({"result": answer}).encode())

    do_GET = do_POST = do_PUT

    def log_message(self, *_):
        pass


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path


@pytest.fixture
def server(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.ca_file, server.url = (
            write_certificate(tmp_path / "ca.pem"),
            f"https://127.0.0.1:{server.server_port}",
        )
        server.seen, server.mishaps, server.answer = [], [], (200, {"status": "completed"})
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(server.ca_file)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def index_on(server, api_key="secret", trusted=True):
    index = ServerIndex(connect(server.url, api_key, server.ca_file if trusted else None), "paravent")
    index._ready = True
    return index


def test_a_write_goes_over_tls_with_the_key_holds_no_vector_and_waits(server):
    index_on(server).put("hers", {POINT: b"sealed"})
    point = {"id": POINT, "vector": {}, "payload": {"tag": "hers", "sealed": "c2VhbGVk"}}
    assert server.seen == [("/collections/paravent/points?wait=true", {"points": [point]})]


def test_a_wrong_key_or_an_unknown_authority_is_named(server):
    with pytest.raises(ConfigurationError, match="refused the API key"):
        index_on(server, api_key="wrong").count(["hers"])
    with pytest.raises(ConfigurationError, match="certificate is not trusted"):
        index_on(server, trusted=False).count(["hers"])
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    "answer", [(200, {"status": "acknowledged"}), (200, "not Qdrant"), (200, None), (500, ""), (429, "")]
)
def test_a_deletion_that_is_not_confirmed_fails(server, answer):
    server.answer = answer
    with pytest.raises(UnavailableError, match=r"^Qdrant .*\.$"):
        index_on(server).delete_tags(["hers"])


@pytest.mark.parametrize("mishaps", [[429], ["closed"], [429, "closed"]])
def test_a_request_is_sent_again_after_a_rate_limit_or_a_closed_connection(server, mishaps):
    server.mishaps = list(mishaps)
    index_on(server).put("hers", {POINT: b"sealed"})
    assert server.seen == server.seen[:1] * (len(mishaps) + 1)


def test_a_lasting_rate_limit_is_named(server):
    server.answer = (429, "")
    with pytest.raises(UnavailableError, match="limiting the rate"):
        index_on(server).count(["hers"])
    assert len(server.seen) == 3


def test_no_secret_may_go_in_clear_to_another_machine():
    with pytest.raises(ConfigurationError, match="Use https"):
        require_endpoint("qdrant_url", "http://qdrant.invalid:6333", None, has_secret=True)
