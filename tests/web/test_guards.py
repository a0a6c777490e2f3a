import socket

import pytest
from support import CONTRACT

from garner.web.app import _pages
from garner.web.guards import LARGEST_BODY

ELSEWHERE = "http://elsewhere.invalid"  # only ever the value of a header


def test_the_link_becomes_a_cookie_and_nothing_else_gets_in(site, vault):
    vault.write("Kiln.md", CONTRACT + "The kiln fires on Fridays.\n")
    with site.stranger() as visitor:
        for address in ("/", "/search?q=kiln", "/nowhere", "/enter", "/enter?secret=", "/enter?secret=é"):
            refused = visitor.get(address)
            assert (refused.status_code, "Fridays" in refused.text) == (401, False)
            assert "garner serve" in refused.text and site.csrf not in refused.text
        assert visitor.get("/static/app.css").status_code == 200
        assert visitor.get("/static/%2e%2e/app.py").status_code == 404
        assert visitor.get("/enter", params={"secret": site.agent_token}).status_code == 401

        entered = visitor.get(site.link)
        cookie = entered.headers["set-cookie"]
        assert (entered.status_code, entered.headers["location"]) == (303, "/")
        assert "HttpOnly" in cookie and "SameSite=strict" in cookie and site.door.owner_token not in cookie
        assert "Fridays" in visitor.get("/search?q=kiln").text
        assert visitor.get(site.link, headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).headers[
            "refresh"
        ] == ("0; url=/")


def test_no_page_or_form_takes_a_token_or_a_post_without_csrf(site, vault):
    before = vault.snapshot()
    with site.stranger(headers={"Authorization": f"Bearer {site.agent_token}"}) as agent:
        for route in _pages():
            method = "POST" if "POST" in route.methods else "GET"
            assert agent.request(method, route.path, data={"csrf": site.csrf}).status_code == 403, route.path
            if method == "POST":
                assert site.client.post(route.path, data={"text": "planted"}).status_code == 403, route.path
    assert site.post("/capture", text="planted", csrf="wrong é").status_code == 403
    assert site.client.post("/api/v1/capture", json={"text": "planted"}).json()["error"] == "refused"
    assert vault.snapshot() == before
    assert site.client.post("/api/v1/capture", json={"text": "one"}, headers={"X-CSRF-Token": site.csrf}).is_success
    assert site.post("/capture", text="two").is_success
    assert len(vault.snapshot()) == len(before) + 2


def test_another_host_or_origin_is_refused(site, vault):
    before = vault.snapshot()
    for headers in (
        {"Host": "elsewhere.invalid"},
        {"Host": "127.0.0.1"},
        {"Origin": ELSEWHERE},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ):
        assert site.client.get("/", headers=headers).status_code == 403
        assert site.client.get(site.link, headers=headers).status_code == 403
        assert site.client.post("/capture", data={"csrf": site.csrf, "text": "x"}, headers=headers).status_code == 403
        with_token = {"Authorization": f"Bearer {site.agent_token}", **headers}
        assert site.client.post("/mcp", json={}, headers=with_token).status_code == 403
    assert vault.snapshot() == before


def test_every_response_carries_the_policy_even_a_fault(site, monkeypatch, caplog):
    monkeypatch.setattr("support.LiveBrain.status", lambda self: 1 / 0)
    with site.stranger() as visitor:
        responses = [site.client.get("/nowhere"), visitor.get("/"), visitor.post("/mcp"), visitor.get(site.link)]
    responses.append(fault := site.client.get("/"))
    for response in responses:
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert (response.headers["cache-control"], response.headers["x-content-type-options"]) == (
            "no-store",
            "nosniff",
        )
    assert fault.status_code == 500 and "a fault in Garner" in fault.text and "ZeroDivision" not in fault.text
    assert site.door.owner_token not in "".join(r.getMessage() for r in caplog.records if "uvicorn" in r.name)


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 9000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (LARGEST_BODY + 1, b"x" * (LARGEST_BODY + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_an_oversized_request_is_refused_before_it_ends(site, rest):
    address = site.client.base_url
    head = f"POST /api/v1/capture HTTP/1.1\r\nHost: {address.netloc.decode()}\r\n"
    with socket.create_connection((address.host, address.port), timeout=30) as connection:
        connection.sendall(f"{head}Authorization: Bearer {site.agent_token}\r\n".encode() + rest)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_an_oversized_form_is_told_the_limit(site):
    refused = site.post("/capture", text="x" * LARGEST_BODY)
    assert refused.status_code == 413 and "at most 4 MB" in refused.text
