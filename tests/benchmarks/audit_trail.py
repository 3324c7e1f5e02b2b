"""Times audit queries, insights, export and verification on a trail of a given size.

    export SAYSO_BIN=target/release/sayso PYTHONPATH=tests
    python tests/benchmarks/audit_trail.py 10000 100000

One server grows from each size to the next. Of five calls, policy allows two, a person approves
two and rejects one. They come from 5 agents, 20 tools and 1,000 invokers, in runs of 10 calls, and
each has an `audit_trail_id` of its own.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from harness import BINARY, Agent, Json, Person, Server, child_environment, ok

POLICY = "approval: {tools: [{'shop.*': param.amount > 1}], on_rejection: continue}"
CLIENTS = 4
SAMPLES = 40


def load(server: Server, agents: list[Agent], numbers: range) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    owner = server.project.owner

    def post(path: str, key: str | None, once: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": once}
        connection.request("POST", path, json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        assert reply.status in (200, 201), reply.read()
        answer: Json = json.load(reply)
        return answer

    for n in numbers:
        call = {
            "tool_name": f"shop.tool{n // 5 % 20}",
            "tool_params": {"amount": n % 5, "order": n, "note": "A refund for a damaged parcel."},
            "run_id": f"run-{n // 10}",
            "invoker_id": f"user{n % 1000}@example.com",
            "audit_trail_id": f"trace-{n}",
        }
        made = post("/v1/approvals", agents[n // 10 % len(agents)].key, str(n), call)
        if made["status"] == "pending":
            decision = {"status": "rejected" if n % 5 == 4 else "approved", "reason": "Checked."}
            post(f"{owner.path}/approvals/{made['id']}/decide", owner.key, "-", decision)


def milliseconds(owner: Person, path: str) -> float:
    began = time.perf_counter()
    reply = owner.get(f"{owner.path}/{path}")
    elapsed = time.perf_counter() - began
    ok(reply)
    return elapsed * 1000


def time_command(owner: Person, *args: str) -> str:
    env = child_environment({"SAYSO_URL": owner.url, "SAYSO_PERSONAL_KEY": owner.key or ""})
    began = time.perf_counter()
    process = subprocess.Popen([BINARY, *args], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{time.perf_counter() - began:.2f} s, {usage.ru_utime + usage.ru_stime:.2f} s of CPU"


def measure(owner: Person, size: int, middle: str, folder: Path) -> None:
    before = ok(owner.get(f"{owner.path}/insights"))["total"]["calls"]
    while before < size:
        before = ok(owner.get(f"{owner.path}/insights"))["total"]["calls"]
    for path in [
        "audit",
        "audit?limit=200",
        f"audit?to={middle}",
        "audit?agent=agent1",
        "audit?tool=shop.tool7",
        "audit?person=user7@example.com",
        "audit?decision=rejected",
        "audit?run_id=run-7",
        "audit?audit_trail_id=trace-7",
        "audit?agent=agent3&tool=shop.tool7&decision=rejected",
        "audit?agent=agent1&tool=shop.tool7",
        "insights",
    ]:
        times = sorted(milliseconds(owner, path) for _ in range(SAMPLES))
        p95 = times[SAMPLES * 95 // 100 - 1]
        print(f"  {path:55} median {statistics.median(times):5.1f} ms, p95 {p95:5.1f} ms")
    file = folder / "export.jsonl"
    print("  export:", time_command(owner, "audit", "export", "-o", str(file)))
    print("  verify:", time_command(owner, "audit", "verify", str(file)))
    print(f"  file: {file.stat().st_size / 1e6:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+", help="numbers of approvals, ascending")
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(CLIENTS) as clients:
        server = Server(Path(folder))
        server.init()
        server.start()
        try:
            owner = server.project.owner
            agents = [server.project.agent(POLICY, name=f"agent{n}") for n in range(5)]
            for start, size in zip([0, *sizes], sizes, strict=False):
                began = time.time()
                shares = [range(start + n, size, CLIENTS) for n in range(CLIENTS)]
                list(clients.map(lambda share: load(server, agents, share), shares))
                middle = datetime.fromtimestamp((began + time.time()) / 2, UTC)
                print(f"{size:,} approvals, the new ones made in {time.time() - began:.0f} s")
                print(f"  first query, which seals the rest: {milliseconds(owner, 'audit'):.0f} ms")
                measure(owner, size, f"{middle:%Y-%m-%dT%H:%M:%SZ}", Path(folder))
                stored = sum(file.stat().st_size for file in server.data.iterdir())
                print(f"  data directory: {stored / 1e6:.0f} MB")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
