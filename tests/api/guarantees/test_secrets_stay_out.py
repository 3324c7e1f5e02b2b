import base64

import pytest

from harness import ok, refused, unique

from ..policies import ASK_OTP, policy
from ..runs import Run


def use_every_kind_of_secret(project, hook_url):
    """Returns the secrets, and then the content that people may see but the raw table may not."""
    kinds = ("password", "inline", "answer", "state", "token", "lease")
    secrets = {name: unique(name) for name in kinds}
    content = {name: unique(name) for name in ("argument", "context", "edit", "reason", "note")}
    secrets["channel"] = "whsec_" + base64.b64encode(unique().encode() * 2).decode()
    channel = {"kind": "webhook", "name": "hook", "url": hook_url, "secret": secrets["channel"]}
    ok(project.owner.post(f"{project.path}/channels", channel), 201)
    agent = project.agent(policy(inputs=[ASK_OTP], otherwise="L2", on_rejection="continue"))
    run, browser = Run(agent), project.member()
    reviewer = browser.with_key()

    question = run.submit("ask_otp", {"account": "main"})
    ok(reviewer.approve(question, response=secrets["answer"]))
    ok(agent.claim(question))
    hidden = {"login": {"api_key": secrets["password"]}, "code": secrets["answer"]}
    hidden["command"] = f"login --password {secrets['inline']}"
    params = {**hidden, "text": content["argument"]}
    ok(reviewer.reject(run.submit("other", params), content["reason"]))
    call = run.submit(params=params, context={"tenant": content["context"]})
    ok(run.park(call, state=secrets["state"]))
    edited = {**reviewer.read(call)["tool_params"], "text": content["edit"]}
    ok(reviewer.act(call, "edit", tool_params=edited, revision=1))
    ok(reviewer.act(call, "reveal"))
    ok(reviewer.approve(call, revision=2, reason=content["reason"]))
    ok(run.resume(secrets["lease"]))
    refused(agent.claim(call), 409)
    ok(agent.claim(agent.read(call), token=secrets["token"]))
    ok(agent.report(call, secrets["token"], note=content["note"]))
    refused(agent.post("/v1/approvals", {"tool_params": secrets["password"]}), 422)

    keys = [agent.key, reviewer.key, project.owner.key, *browser.http.cookies.values()]
    keys.append(project.invite("invited@example.com")["invite_token"])
    # Part of a key is enough to search for. This part is random.
    return [*secrets.values(), *(key[20:50] for key in keys)], list(content.values())


def test_secrets_are_not_in_logs_notifications_or_exports(start_server, receiver):
    server = start_server("--allow-private-webhooks", env={"SAYSO_LOG": "trace"})
    project = server.project
    secrets, _ = use_every_kind_of_secret(project, receiver.url)
    receiver.wait_for(3, type="approval_decided")

    places = {"webhooks": "".join(request.body.decode() for request in receiver.requests)}
    for path in ("audit", "audit/export?format=jsonl", "audit/export?format=csv", "channels"):
        places[path] = project.owner.get(f"{project.path}/{path}").raise_for_status().text
    server.stop()
    places["log"] = server.log
    assert [(s, place) for place, text in places.items() for s in secrets if s in text] == []


@pytest.mark.embedded
def test_neither_secrets_nor_arguments_are_in_the_raw_table(start_server, receiver):
    server = start_server("--allow-private-webhooks")
    secrets, content = use_every_kind_of_secret(server.project, receiver.url)
    receiver.wait_for(3, type="approval_decided")
    server.kill()

    raw = b"".join(file.read_bytes() for file in server.data.rglob("*") if file.is_file())
    assert b"default" in raw, "the files should be readable by this search"
    assert [text for text in secrets + content if any(f in raw for f in forms_of(text))] == []


def forms_of(text):
    """As it is, and as it shows within base64 at each of the three alignments."""
    data = text.encode()
    return [data, *(base64.b64encode(data[skip:])[:-4] for skip in range(3))]
