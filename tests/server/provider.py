"""A server in front of oidc-provider-mock, an OpenID provider that we did not write, on loopback."""

import os
import warnings
from contextlib import contextmanager
from unittest.mock import patch

import httpx

from tests.server.serving import serving

CLIENT = {"oidc_client_id": "paravent", "oidc_client_secret": "secret"}


@contextmanager
def provider(**options):
    """Yields a client of the provider. `PUT /users/NAME` gives a user their claims."""
    with warnings.catch_warnings(record=True):
        from oidc_provider_mock import run_server_in_thread

    # The variable lets the provider itself speak plain HTTP.
    with (
        patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"),
        run_server_in_thread(**options) as running,
        httpx.Client(base_url=f"http://localhost:{running.server_port}", trust_env=False) as client,
    ):
        yield client


def serving_with(provider, data, **settings):
    return serving(data, oidc_issuer=str(provider.base_url), **CLIENT | settings)


def authorize(browser, **form):
    """Begins a sign-in and fills in the provider's form. Returns the address that it sends back to."""
    form_url = browser.get("/auth/login").headers["location"]
    return httpx.post(form_url, data=form, trust_env=False).headers["location"]
