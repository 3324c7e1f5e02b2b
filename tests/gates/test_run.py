import json
import os
import shlex
import signal
import subprocess

import pytest

from harness import BINARY, Answer, eventually, ok

from .clients import ALLOW_ALL, becomes, environment, outcome, pending, sayso


def test_the_command_runs_only_after_approval(agent, owner, spawn, tmp_path):
    file = tmp_path / "a b"
    process = spawn(agent, "run", "--tool", "deploy", "--summary", "Release", "--", "touch", file)
    call = pending(owner)
    assert (call["tool_name"], call["summary"]) == ("deploy", "Release")
    assert shlex.split(call["tool_params"]["command"]) == ["touch", str(file)]
    assert call["url"] in process.stderr.readline()
    assert not file.exists()
    ok(owner.approve(call))
    assert process.wait() == 0
    assert file.exists()
    assert outcome(owner, call)["status"] == "succeeded"


def test_input_output_and_exit_code_are_the_commands_own(project, owner):
    done = sayso(project.agent(ALLOW_ALL), "run", "--", "sh", "-c", "cat; exit 3", stdin="text")
    assert (done.returncode, done.stdout, done.stderr) == (3, "text", "")
    reported = outcome(owner, eventually(owner.inbox)[0])
    assert (reported["status"], reported["note"]) == ("failed", "exit code 3")


def test_a_rejection_gives_its_reason_without_escapes(agent, owner, spawn):
    process = spawn(agent, "run", "--", "echo", "ran")
    ok(owner.reject(pending(owner), "Frozen \x1b[2J today."))
    output, errors = process.communicate()
    assert (process.returncode, output) == (77, "")
    assert "today." in errors
    assert "\x1b" not in errors


@pytest.mark.parametrize(
    ("policy", "args", "env", "code"),
    [
        ("approval: {deny: [shell]}", ["--", "echo", "ran"], {}, 77),
        (None, ["--timeout", 1, "--", "echo", "ran"], {}, 124),
        (ALLOW_ALL, ["--", "echo", "ran"], {"SAYSO_AGENT_KEY": "wrong"}, 125),
        (ALLOW_ALL, ["--", "/missing"], {}, 127),
    ],
)
def test_each_way_not_to_run_has_its_exit_code(project, policy, args, env, code):
    done = sayso(project.agent(policy), "run", *args, **env)
    assert (done.returncode, done.stdout) == (code, "")
    assert done.stderr


def test_arguments_are_quoted_so_that_runs_only_sees_one_command(project):
    policy = "approval: {deny: [shell: \"not runs_only(param.command, ['echo'])\"]}"
    agent = project.agent(policy)
    assert sayso(agent, "run", "--", "echo", "a; b", "> c").stdout == "a; b > c\n"
    assert sayso(agent, "run", "--", "sh", "-c", "echo a").returncode == 77


def test_an_interrupted_wait_cancels_the_call(agent, owner, spawn):
    process = spawn(agent, "run", "--", "true")
    call = pending(owner)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    becomes(owner, call, "cancelled")


def test_an_interrupt_while_asking_stops_a_command_that_policy_allows(project, receiver, spawn):
    agent = project.agent(ALLOW_ALL)
    receiver.default = Answer(201, json.dumps(agent.submit(claim_token="t")), delay=3)
    process = spawn(agent, "run", "--", "echo", "ran", SAYSO_URL=receiver.url)
    receiver.wait_for()
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("", -signal.SIGINT)


@pytest.mark.parametrize("in_terminal", [True, False])
def test_an_interrupt_is_passed_on_unless_a_terminal_has_done_so(project, in_terminal):
    script = "trap 'echo interrupted' INT; echo up; read line; sleep 1; echo end"
    controller, terminal = os.openpty()
    with subprocess.Popen(
        [BINARY, "run", "--", "sh", "-c", script],
        env=environment(project.agent(ALLOW_ALL)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=terminal if in_terminal else subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout.readline() == "up\n"
        process.send_signal(signal.SIGINT)
        if in_terminal:
            process.stdin.close()
        assert process.stdout.readline() == ("end\n" if in_terminal else "interrupted\n")
    os.close(controller)
    os.close(terminal)


def test_termination_reaches_the_command(project, spawn):
    process = spawn(project.agent(ALLOW_ALL), "run", "--", "sh", "-c", "echo up; exec sleep 100")
    assert process.stdout.readline() == "up\n"
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
