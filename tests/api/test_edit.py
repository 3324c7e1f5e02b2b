import pytest

from harness import ok, refused

from .policies import gate, policy

TIERS = policy(
    tools=[
        {"shop.refund": {"when": "param.amount > 50", "schema": {"required": ["amount"]}}},
        {"shop.refund": {"when": "param.amount > 1000", "level": "L3"}},
    ],
    deny=[{"shop.refund": "param.amount > 100000"}],
    otherwise="allow",
)


def edit(person, call, params, revision=1):
    return person.act(call, "edit", tool_params=params, revision=revision, reason="Corrected.")


def test_an_edit_needs_fresh_approval_and_only_it_can_run(agent, owner):
    call = agent.submit("email.send", {"to": "all@example.com", "subject": "Sale"})
    params = {"to": "team@example.com", "subject": "Sale"}
    edited = ok(edit(owner, call, params))
    assert (edited["status"], edited["revision"], edited["edited"]) == ("pending", 2, ["to"])
    ok(owner.approve(call, revision=2))

    told = agent.read(call)
    assert told["tool_params"] == params
    assert "team@example.com" in told["next_step"]["message"]
    refused(agent.claim(call), 409, "params_mismatch")
    assert ok(agent.claim(call, params))["claimed"] is True


def test_both_revisions_are_audited(agent, owner):
    call = agent.submit()
    ok(edit(owner, call, {"amount": 40}))
    entries = [(e["action"], e["revision"], e["tool_arguments"]) for e in owner.timeline(call)]
    assert entries == [("requested", 1, {"amount": 80}), ("edited", 2, {"amount": 40})]


def test_the_agents_first_request_still_replays(agent, owner):
    ok(edit(owner, agent.submit(key="c1"), {"amount": 40}))
    assert ok(agent.create(key="c1"), 200)["tool_params"] == {"amount": 40}
    refused(agent.create(params={"amount": 40}, key="c1"), 409, "idempotency_conflict")


def test_an_edit_of_a_stale_revision_is_refused(agent, owner):
    call = agent.submit()
    ok(edit(owner, call, {"amount": 40}))
    refused(edit(owner, call, {"amount": 60}), 409, "stale_revision")


def test_an_edit_into_a_two_person_rule_raises_the_level(project, owner):
    call = project.agent(TIERS).submit()
    edited = ok(edit(owner, call, {"amount": 5000}))
    assert (edited["level"], edited["required_votes"]) == ("L3", 2)
    assert ok(owner.approve(call, revision=2, reason="Mine."))["status"] == "pending"


def test_an_edit_into_a_two_person_rule_keeps_no_vote_from_before(project):
    rules = [{"approvers": ["finance"]}, {"approvers": ["legal"]}]
    rules.append({"when": "param.amount > 1000", "level": "L3"})
    call = project.agent(policy(tools=[{"shop.refund": rule} for rule in rules])).submit()
    voted = ok(project.member(groups=["finance"]).approve(call))
    assert (voted["level"], len(voted["votes"])) == ("L2", 1)
    edited = ok(edit(project.member(groups=["legal"]), call, {"amount": 5000}))
    assert (edited["level"], edited["votes"]) == ("L3", [])


@pytest.mark.parametrize("amount", [80, 5])
def test_an_edit_clears_votes_and_never_lowers_the_level(project, owner, amount):
    call = project.agent(TIERS).submit(params={"amount": 5000})
    ok(owner.approve(call, reason="Fine."))
    edited = ok(edit(project.member(), call, {"amount": amount}))
    assert (edited["status"], edited["level"], edited["votes"]) == ("pending", "L3", [])


def test_an_edit_never_sheds_approvers(project, owner):
    call = project.agent(gate(when="param.amount > 50", approvers=["finance"])).submit()
    ok(edit(project.member(groups=["finance"]), call, {"amount": 5}))
    refused(owner.approve(call, revision=2), 403, "not_an_approver")


@pytest.mark.parametrize("params", [{"amount": 200_000}, {"sum": 80}], ids=["deny", "schema"])
def test_an_edit_that_policy_denies_is_refused(project, owner, params):
    agent = project.agent(TIERS)
    call = agent.submit()
    refused(edit(owner, call, params), 422, "edit_denied")
    assert agent.read(call) == call


def test_the_tools_own_schema_holds_for_edits(agent, owner):
    call = agent.submit(input_schema={"properties": {"amount": {"type": "integer"}}})
    assert "amount" in refused(edit(owner, call, {"amount": "all"}), 422)["detail"]


def test_the_editor_must_be_able_to_approve(project, owner):
    invoker = project.member(groups=["finance"])
    call = project.agent(gate(approvers=["finance"])).submit(invoker_id=invoker.email)
    refused(edit(owner, call, {"amount": 40}), 403, "not_an_approver")
    refused(edit(invoker, call, {"amount": 40}), 403, "self_approval")


def test_masked_values_left_alone_keep_their_originals(agent, owner):
    call = agent.submit(params={"amount": 80, "auth": {"api_key": "original-value"}})
    ok(edit(owner, call, {**owner.read(call)["tool_params"], "amount": 40}))
    assert agent.read(call)["tool_params"] == {"amount": 40, "auth": {"api_key": "original-value"}}


def test_a_masked_value_cannot_be_moved_into_the_open(agent, owner):
    call = agent.submit(params={"api_key": "original-value"})
    refused(edit(owner, call, {"note": owner.read(call)["tool_params"]["api_key"]}), 422)


def test_a_client_that_cannot_apply_edits_gets_none(agent, owner):
    call = agent.submit(supports=["abort"])
    assert owner.read(call)["review"]["can_edit"] is False
    refused(edit(owner, call, {"amount": 40}), 409, "edit_not_supported")
