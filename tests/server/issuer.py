"""An OpenID Connect issuer on loopback."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


def new_key():
    return rsa.generate_private_key(65537, 2048)


class Issuer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/realm"
        self.keys = {"first": new_key()}
        self.readings = 0
        self.paths = []

    def token(self, key=None, kid="first", algorithm="RS256", **changes):
        """A claim set to None is left out."""
        claims = {"iss": self.url, "aud": "paravent", "sub": "u-17", "exp": time.time() + 300}
        claims |= {"scope": "openid paravent:search"} | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        key = None if algorithm == "none" else key or self.keys[kid]
        return jwt.encode(claims, key, algorithm, {"kid": kid})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        issuer.paths.append(self.path)
        if self.path.endswith("/keys"):
            issuer.readings += 1
            as_jwk = jwt.algorithms.RSAAlgorithm.to_jwk
            body = {"keys": [as_jwk(k.public_key(), True) | {"kid": kid} for kid, k in issuer.keys.items()]}
        else:
            body = {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_CONNECT(self):
        """Stands for a proxy, which notes the tunnel and opens none."""
        self.server.paths.append(self.path)
        self.send_error(502)

    def log_message(self, *_):
        pass
