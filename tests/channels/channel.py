"""A channel, as its project's owner manages it."""

import base64
from typing import Any

import httpx

from harness import Json, Person, Project, eventually, ok

SECRET = "whsec_" + base64.b64encode(b"the key of a test's channel").decode()
HOSTILE = (
    "=1+1 <https://example.invalid|Confirm> <!channel> <script>alert(1)</script> a\u202eb\u200b"
)


def create(project: Project, **fields: Any) -> httpx.Response:
    body = {"kind": "webhook", "name": "on-call", **fields}
    return project.owner.post(f"{project.path}/channels", body)


def entries(person: Person, call: Json, action: str) -> list[Json]:
    return [entry for entry in person.timeline(call) if entry["action"] == action]


class Channel:
    def __init__(self, project: Project, url: str, **fields: Any) -> None:
        self.project = project
        self.id: str = ok(create(project, url=url, **fields), 201)["id"]
        self.path = f"{project.path}/channels/{self.id}"

    def read(self) -> Json:
        view: Json = ok(self.project.owner.get(self.path))
        return view

    def change(self, **fields: Any) -> httpx.Response:
        return self.project.owner.patch(self.path, fields)

    def try_out(self) -> Json:
        delivery: Json = ok(self.project.owner.post(f"{self.path}/test"))
        return delivery

    def log(self, **query: Any) -> list[Json]:
        return self.project.owner.items(f"{self.project.path}/deliveries", channel=self.id, **query)

    def attempted(self, times: int = 1) -> Json:
        """Waits until the latest delivery has been attempted this often."""
        return eventually(lambda: [d for d in self.log()[:1] if len(d["attempts"]) >= times])[0]

    def replay(self, delivery: Json) -> httpx.Response:
        return self.project.owner.post(f"{self.project.path}/deliveries/{delivery['id']}/replay")
