"""Keep other websites away from the app. NiceGUI itself answers any host name and any origin."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class OwnPagesOnly:
    """Refuses requests and websockets that name another host (DNS rebinding) or come from another site's page."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = [name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")]
        # The browser then contacts nothing but the app, and shows it in no other site's frame. Vue needs eval.
        self.policy = (
            "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'; form-action 'none'; "
            f"connect-src 'self' {' '.join(f'ws://{host}' for host in self.hosts)}"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = self.policy
            await send(message)

        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            refusal = f"Solvus answers only its own pages. Type http://{self.hosts[0]} in the address bar."
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host")
        return (
            host in self.hosts
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and headers.get("sec-fetch-site", "none") in ("none", "same-origin")  # images and links send no origin
        )
