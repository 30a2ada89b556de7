"""Signing a browser in and out, and what a credential may do."""

import hmac
from functools import partial

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from paravent.connectors.oidc_login import Attempt, Provider, SignInError
from paravent.errors import ParaventError
from paravent.server.credentials import Authenticator, Credential, Presented
from paravent.server.errors import Refusal
from paravent.server.gate import ANY_CREDENTIAL, PUBLIC, AsCaller, context_for, gated_router, needs
from paravent.server.observation import LOG, reported
from paravent.server.sessions import BrowserSession, Sessions
from paravent.server.threads import in_thread
from paravent.services import Context

router = gated_router("", "Sign-in")

_ATTEMPT, _ATTEMPT_SECONDS = "paravent_attempt", 600
# On a shared computer, the provider would otherwise sign the last person in again without a question.
_USED_BEFORE = "paravent_used"


class SessionReply(BaseModel):
    name: str = Field(description="As the audit log records it.")
    display_name: str
    permissions: list[str]
    limited: bool = Field(description="Whether the credential reaches only some subjects.")
    units: list[str] | None = Field(description="The care units that it is limited to.")
    policy: str
    policies: list[str] = Field(description="Those that `anonymize` can try, the server's own first.")
    reversible: bool
    entities: list[str]
    llm: bool = Field(description="Whether an LLM is configured.")
    csrf: str | None = Field(description="With the cookie, send it in X-CSRF-Token on every call but a GET.")
    idle_seconds: int | None = Field(description="How long the cookie may go unused.")
    expires_in: int | None = Field(description="The seconds that it has left, if it stays unused.")


@router.get("/api/v1/session", openapi_extra=needs(ANY_CREDENTIAL, is_passive=True))
async def session(context: AsCaller, request: Request) -> SessionReply:
    """Who this credential is, and under which policy. Asking does not put off a cookie's idle limit."""
    return _described(context, request, request.state.session)


@router.post("/api/v1/session", openapi_extra=needs(ANY_CREDENTIAL))
async def sign_in(context: AsCaller, request: Request, response: Response) -> SessionReply:
    """Trades a key or a token for an HttpOnly cookie. Called with the cookie, it puts off the idle limit."""
    server, opened = request.app.state, request.state.session
    if opened is None:
        await in_thread(partial(context.log, "sign_in"))
        check = partial(server.authenticator.credential, Presented.of(request.headers))
        opened = server.sessions.open(request, response, request.state.credential, check)
    return _described(context, request, opened)


@router.delete("/api/v1/session", status_code=204, openapi_extra=needs(ANY_CREDENTIAL))
async def sign_out(request: Request, response: Response) -> None:
    """Ends the cookie's sign-in."""
    request.app.state.sessions.close(request, response)


@router.get("/auth/methods", openapi_extra=needs(PUBLIC))
async def methods(request: Request) -> dict[str, bool]:
    """Whether a browser can sign in at `/auth/login`."""
    return {"oidc": request.app.state.authenticator.provider is not None}


@router.get("/auth/login", status_code=303, openapi_extra=needs(PUBLIC, lane="provider"))
async def login(request: Request) -> Response:
    """Sends the browser to the OIDC provider."""
    sessions: Sessions = request.app.state.sessions
    provider, attempt = _provider(request), Attempt.new()
    ask_again = bool(sessions.cookie(request, _USED_BEFORE))
    try:
        url = await in_thread(partial(provider.login_url, attempt, _callback(request), ask_again=ask_again))
    except ParaventError as error:
        return _failed(request, error)
    response = RedirectResponse(url, 303)
    sessions.set_cookie(request, response, _ATTEMPT, ".".join(attempt), _ATTEMPT_SECONDS)
    return response


@router.get("/auth/callback", status_code=303, openapi_extra=needs(PUBLIC, lane="provider"))
async def callback(request: Request) -> Response:
    """Where the provider sends the browser back. It goes on to the console, signed in or not."""
    server, provider = request.app.state, _provider(request)
    authenticator: Authenticator = server.authenticator
    sessions: Sessions = server.sessions
    try:
        attempt, code = _answer(request, provider)
        with server.failure_limit.attempt(request.client.host if request.client else "", code):
            signed_in = await in_thread(partial(provider.finish, attempt, code, _callback(request)))

        def check() -> Credential:
            return authenticator.of_claims(signed_in.claims())

        credential = await in_thread(check)
        await in_thread(partial(context_for(request, credential).log, "sign_in"))
    except ParaventError as error:
        response = _failed(request, error)
    else:
        response = RedirectResponse("../", 303)
        sessions.open(request, response, credential, check)
        sessions.set_cookie(request, response, _USED_BEFORE, "1")
    sessions.set_cookie(request, response, _ATTEMPT, "", seconds=0)
    return response


def _described(context: Context, request: Request, session: BrowserSession | None) -> SessionReply:
    caller, policy = context.caller, context.policy
    return SessionReply(
        name=caller.name,
        display_name=request.state.credential.display_name or caller.name,
        permissions=sorted(caller.permissions),
        limited=caller.subjects is not None,
        units=None if caller.units is None else sorted(caller.units),
        policy=policy.name,
        policies=request.app.state.policies.names,
        reversible=policy.reversible,
        entities=list(policy.entities),
        llm=request.app.state.llm is not None,
        csrf=session.csrf if session else None,
        idle_seconds=round(session.idle_seconds) if session else None,
        expires_in=round(session.seconds_left) if session else None,
    )


def _provider(request: Request) -> Provider:
    authenticator: Authenticator = request.app.state.authenticator
    if authenticator.provider is None:
        raise Refusal(404, "not_found", "No OIDC client is configured. Sign in with a key.")
    return authenticator.provider


def _callback(request: Request) -> str:
    base = request.app.state.context.settings.public_url or str(request.base_url)
    return f"{base.rstrip('/')}/auth/callback"


def _answer(request: Request, provider: Provider) -> tuple[Attempt, str]:
    """Returns the provider's code, if it answers the attempt that this same browser began."""
    query, kept = request.query_params, request.app.state.sessions.cookie(request, _ATTEMPT).split(".")
    if query.get("error") == "access_denied":
        raise SignInError("The person or the provider declined the sign-in.", code="denied")
    is_whole = len(kept) == len(Attempt._fields) and all(kept)
    if not is_whole or not hmac.compare_digest(kept[0].encode(), query.get("state", "").encode()):
        raise SignInError("The browser began no such sign-in. Check PARAVENT_PUBLIC_URL.", code="expired")
    if not query.get("code") or query.get("iss", provider.issuer.url) != provider.issuer.url:
        raise SignInError("The provider sent no code of its own. Check the client and its scopes there.")
    return Attempt(*kept), query["code"]


def _failed(request: Request, error: ParaventError) -> Response:
    """Tells the console the kind of failure, and the log its cause."""
    if reported(error, request.scope).status >= 500:
        kind = "unavailable"
    else:
        LOG.warning("sign-in failed", extra={"fields": {"request": request.state.id, "cause": str(error)}})
        kind = error.code if error.code in ("denied", "expired") else "refused"
    return RedirectResponse(f"../#sign-in-failed={kind}", 303)
