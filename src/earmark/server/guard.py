"""Keep other sites and other people out.

A page on any site can make a browser send requests to loopback, and can point a name of its own at it.
So a request must be addressed to loopback or carry the token, and must not come from another origin.
"""

import hmac
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.server.rendering import page, problem, wants_page

_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if self._token is None and not _LOOPBACK.fullmatch(host):
            return problem(request, 403, "this server answers only as localhost or 127.0.0.1")
        if origin is not None and origin.lower().partition("://")[2] != host.lower():
            return problem(request, 403, "requests from other sites are refused")
        return None if self._token is None else self._challenge(request, self._token)

    def _challenge(self, request: Request, token: str) -> Response | None:
        # Browsers send a cookie to every port of a host, so it holds no token, and each token has its own.
        proof = hmac.new(token.encode(), b"earmark", "sha256").hexdigest()
        cookie, ticket = f"earmark-{proof[:8]}", proof[8:]
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = request.query_params.get("token")
        if _matches(offered, token):
            if not wants_page(request):
                return None
            # The token leaves the address, so that it is not shared with a link.
            rest = request.url.remove_query_params("token")
            response = RedirectResponse(f"/{rest.path.lstrip('/')}{'?' * bool(rest.query)}{rest.query}", 303)
            response.set_cookie(cookie, ticket, httponly=True, secure=request.url.scheme == "https")
            return response
        if _matches(request.cookies.get(cookie), ticket) or (
            scheme.lower() == "bearer" and _matches(bearer, token)
        ):
            return None
        headers = {"WWW-Authenticate": "Bearer"}
        if wants_page(request):
            return page("token.html", 401, headers, wrong=offered is not None)
        return problem(request, 401, "send the server's token as 'Authorization: Bearer TOKEN'", headers)


def _matches(offered: str | None, secret: str) -> bool:
    return offered is not None and hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
