"""Managing channels, and where they may point. Nothing here names an address beyond loopback."""

import pytest

from harness import Answer, eventually, ok, refused

from .channel import SECRET, Channel, create

APP = {"bot_token": "xoxb-test", "conversation": "C1"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"secret": ""}, "secret"),
        ({"secret": "whsec_"}, "16 bytes"),
        ({"secret": "whsec_c2hvcnQ="}, "16 bytes"),
        ({"secret": "whsec_not base64, though long enough"}, "base64"),
        ({"secret": " " * 32}, "secret"),
        ({"kind": "feishu", "secret": ""}, "secret"),
        ({"url": None}, "url"),
        ({"url": "no address"}, "url"),
        ({"url": "ftp://127.0.0.1/"}, "https://"),
        ({"url": "http://127.0.0.1/" + "x" * 3000}, "2048"),
        ({"name": "two\nlines"}, "name"),
        ({"kind": "pigeon"}, "kind"),
        ({"events": []}, "events"),
        ({"events": ["test"]}, "test"),
        ({"kind": "slack", "events": ["audit_entry"]}, "audit_entry"),
        ({"environments": ["staging"]}, "staging"),
        ({"agents": ["no name"]}, "agent"),
        ({"slack_app": APP, "secret": SECRET}, "kind slack"),
        ({"kind": "slack", "slack_app": APP}, "signing secret"),
    ],
)
def test_bad_settings_name_their_cause_and_store_nothing(project, receiver, fields, cause):
    assert cause in refused(create(project, **{"url": receiver.url, **fields}), 422)["detail"]
    assert project.owner.items(f"{project.path}/channels") == []


@pytest.mark.parametrize("secret", ["", "whsec_"])
def test_a_secret_cannot_be_rotated_to_a_weak_one(project, receiver, secret):
    channel = Channel(project, receiver.url, secret=SECRET)
    assert "secret" in refused(channel.change(secret=secret), 422)["detail"]


def test_a_project_has_at_most_25_channels_and_all_are_served(project, agent, receiver):
    for _ in range(25):
        Channel(project, receiver.url, events=["approval_requested", "audit_entry"])
    assert "25" in refused(create(project, url=receiver.url), 422)["detail"]
    agent.submit()
    assert len(receiver.wait_for(25, type="approval_requested")) == 25


def test_channels_need_the_permission_and_stay_in_their_project(project, receiver):
    channel = Channel(project, receiver.url)
    delivery = f"deliveries/{channel.try_out()['id']}"
    reviewer, stranger = project.member(), project.sibling().owner
    for method, path in [
        ("GET", f"channels/{channel.id}"),
        ("PATCH", f"channels/{channel.id}"),
        ("DELETE", f"channels/{channel.id}"),
        ("POST", f"channels/{channel.id}/test"),
        ("POST", f"{delivery}/replay"),
    ]:
        refused(reviewer.request(method, f"{project.path}/{path}"), 403)
        refused(stranger.request(method, f"{stranger.path}/{path}"), 404)
    for method, path in [("GET", "channels"), ("POST", "channels"), ("GET", "deliveries")]:
        refused(reviewer.request(method, f"{project.path}/{path}"), 403)
    ok(project.owner.delete(channel.path), 204)
    refused(project.owner.get(channel.path), 404)


def test_neither_the_secret_nor_the_url_is_ever_read_back(start_server, receiver):
    server = start_server("--allow-private-webhooks", env={"SAYSO_LOG": "info"})
    project = server.project
    Channel(project, receiver.url, events=["audit_entry"])
    # The server's own port, where no TLS handshake can succeed.
    url = f"https://user:s3cret@127.0.0.1:{server.port}/s3cret?token=s3cret"
    channel = Channel(project, url, secret="s3cret-of-some-length")
    ok(channel.change(secret="s3cret-that-follows-it"))
    call = project.agent().submit()
    assert "cannot reach" in channel.attempted()["attempts"][0]["error"]
    eventually(lambda: any(b"notification_failed" in r.body for r in receiver.requests))

    assert channel.read()["origin"] == f"https://127.0.0.1:{server.port}"
    shown = [channel.read(), channel.log(), project.owner.timeline(call), receiver.requests]
    assert "s3cret" not in repr(shown) + server.log
    assert not [f for f in server.data.iterdir() if f.is_file() and b"s3cret" in f.read_bytes()]


def test_loopback_needs_the_flag_when_saved_and_when_sent(start_server, receiver):
    server = start_server("--allow-private-webhooks")
    channel = Channel(server.project, receiver.url)
    server.args.clear()
    server.restart()
    port = receiver.url.rpartition(":")[2]
    hosts = ["127.0.0.1", "localhost", "[::1]", "[::ffff:127.0.0.1]", "2130706433"]
    for url in [receiver.url, *(f"https://{host}:{port}" for host in hosts)]:
        for reply in (create(server.project, url=url), channel.change(url=url)):
            assert "--allow-private-webhooks" in refused(reply, 422)["detail"]
    assert "--allow-private-webhooks" in channel.try_out()["attempts"][0]["error"]
    assert receiver.requests == []


def test_neither_a_redirect_nor_a_proxy_is_followed(start_server, receiver):
    proxy = {"HTTP_PROXY": receiver.url, "ALL_PROXY": receiver.url, "NO_PROXY": "", "no_proxy": ""}
    project = start_server("--allow-private-webhooks", env=proxy).project
    receiver.script(Answer(307, headers={"Location": f"{receiver.url}/elsewhere"}))
    assert Channel(project, f"{receiver.url}/hook").try_out()["status"] == "failed"
    # A request through a proxy would have the whole URL as its path.
    assert [request.path for request in receiver.requests] == ["/hook"]
