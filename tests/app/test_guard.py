"""Every request here goes to the app that the test started, on 127.0.0.1. Only its headers claim otherwise."""

import http.client

import psutil
import pytest

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}  # fmt: skip
FOREIGN = [
    {"Host": "elsewhere.invalid"}, {"Origin": "http://elsewhere.invalid"}, {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"},
]  # fmt: skip


def ask(app, path, headers, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


def test_its_own_pages_are_served(app):
    for host in (f"127.0.0.1:{app.port}", f"localhost:{app.port}"):
        own = {"Host": host, "Origin": f"http://{host}"}
        page = ask(app, "/", own)
        assert page.status == 200
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
        assert ask(app, SOCKET, own | UPGRADE).status == 101


@pytest.mark.parametrize("headers", FOREIGN, ids=str)
def test_other_hosts_and_origins_are_refused(app, headers):
    assert ask(app, "/", headers).status == 403
    assert ask(app, "/_nicegui/client/any/upload/1", headers, "POST").status == 403
    assert ask(app, SOCKET, headers | UPGRADE).status == 403


def test_it_listens_on_loopback_alone(app):
    server = psutil.Process(app.process.pid)
    sockets = [own for process in (server, *server.children()) for own in process.net_connections()]
    assert [tuple(own.laddr) for own in sockets if own.status == psutil.CONN_LISTEN] == [("127.0.0.1", app.port)]


def test_a_port_that_is_taken_gets_a_message(app, cli):
    done = cli("app", "--port", app.port, "--no-browser")
    assert done.status == 2
    assert f"Port {app.port} cannot be used" in done.err
