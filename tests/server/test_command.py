import json
import signal
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from paravent.server.listening import listen
from tests.server.serving import LETTERS, ODILE, Served, command, until


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    (tmp_path / "tls.crt").write_bytes(signed.public_bytes(Encoding.PEM))
    (tmp_path / "tls.key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return tmp_path / "tls.crt"


def test_a_first_start_with_no_llm_serves_tls_1_3_and_stops_cleanly(tmp_path, certificate):
    with command(tmp_path, "--tls-cert", certificate, "--tls-key", "tls.key") as (process, url, key):
        assert url.startswith("https://127.0.0.1:")
        trust, older = (ssl.create_default_context(cafile=certificate) for _ in range(2))
        older.maximum_version = ssl.TLSVersion.TLSv1_2
        with pytest.raises(httpx.TransportError):
            httpx.get(url, verify=older, trust_env=False)

        with Served(url, key, verify=trust) as server:
            assert "<title>Paravent</title>" in server.get("/").text
            server.ingest(ODILE, LETTERS[ODILE["id"]])
            body = {"messages": [{"role": "user", "content": "Quel traitement pour Mme Vasseur ?"}]}
            assert server.post("/v1/chat/completions", json=body).json()["error"]["code"] == "no_llm"
            for stream in (False, True):
                said = server.post(
                    "/v1/chat/completions", json=body | {"subject": ODILE["id"], "stream": stream}
                )
                assert "No LLM is configured" in said.text and "Eliquis" in said.text
                assert "Vasseur" not in said.text

            def stopping_midway():
                yield b'{"text": '
                with Served(url, key, verify=trust) as other:
                    until(lambda: "paravent_requests_in_flight 2.0" in other.get("/metrics").text)
                process.send_signal(signal.SIGTERM)
                yield b'"Toux."}'

            headers = {"Content-Type": "application/json"}
            assert server.post("/api/v1/anonymize", content=stopping_midway(), headers=headers).is_success
        assert process.wait(60) == 0

    log = (tmp_path / "serve.log").read_text()
    assert not any(secret in log for secret in (key, "Vasseur", ODILE["id"]))
    assert [json.loads(line) for line in log.splitlines() if line.startswith("{")][-1]["status"] == 200


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--host", "192.0.2.1"], "--behind-proxy"), (["--tls-cert", "absent.pem"], "PEM certificate")],
)
def test_an_unsafe_start_is_refused_before_anything_is_made(paravent, tmp_path, flags, message):
    ran = paravent("serve", *flags)
    assert ran.status == 1 and message in ran.err
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_named(paravent):
    with listen("127.0.0.1", 0) as taken:
        ran = paravent("serve", "--port", taken.getsockname()[1])
    assert ran.status == 1 and "Choose another --port" in ran.err
