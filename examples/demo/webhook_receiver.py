"""Receives Sayso's webhooks on loopback, and checks their Standard Webhooks signature."""

from __future__ import annotations

import base64
import hmac
import json
import secrets
import time
from collections.abc import Callable
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

TOLERANCE_S = 300


class WebhookReceiver(ThreadingHTTPServer):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.say = say
        self.key = secrets.token_bytes(32)
        self.secret = "whsec_" + base64.b64encode(self.key).decode()
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def is_genuine(self, headers: Message, body: bytes) -> bool:
        sent_at = headers.get("webhook-timestamp", "")
        if not sent_at.isdecimal() or abs(time.time() - int(sent_at)) > TOLERANCE_S:
            return False
        signed = f"{headers.get('webhook-id')}.{sent_at}.".encode() + body
        expected = b"v1," + base64.b64encode(hmac.digest(self.key, signed, "sha256"))
        offered = headers.get("webhook-signature", "").encode().split()
        return any(hmac.compare_digest(expected, signature) for signature in offered)


class Handler(BaseHTTPRequestHandler):
    server: WebhookReceiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        genuine = self.server.is_genuine(self.headers, body)
        if genuine:
            event = json.loads(body)
            about = event["run_id"] or "a call without a run"
            self.server.say(f"{event['type']} for {about}, signature verified")
        else:
            self.server.say("refused a request with a wrong signature")
        self.send_response(204 if genuine else 401)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
