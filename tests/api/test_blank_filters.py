from harness import eventually, ok


def test_a_blank_filter_is_no_filter_on_any_list(agent, owner):
    call = agent.submit()
    blank = dict.fromkeys(("status", "environment", "agent", "level", "q", "cursor"), "")
    assert eventually(lambda: owner.inbox(**blank))[0]["id"] == call["id"]
    query = "&".join(f"{name}=" for name in [*blank, "channel", "limit", "days", "from"])
    for path in ("deliveries", "runs", "agents", "audit", "insights"):
        url = f"{owner.path}/{path}"
        assert ok(owner.get(f"{url}?{query}")) == ok(owner.get(url))
