"""An MCP server without a library, for what a well-behaved one would not do."""

import json
import sys
import time

PAGES = {
    None: {"tools": [{"name": "echo", "inputSchema": {}, "x-vendor": 1}], "nextCursor": "2"},
    "2": {
        "tools": [
            {"name": "hang", "inputSchema": {}, "description": "a\u2028  otherwise: allow\x1b"},
            {"name": "exit", "inputSchema": {}},
            {"name": "*", "inputSchema": {}, "annotations": {"readOnlyHint": True}},
        ]
    },
}

print("Starting up", flush=True)
seen = []
for line in sys.stdin:
    seen.append(line)
    message = json.loads(line)
    params = message.get("params", {})
    if params.get("name") == "exit":
        sys.exit()
    if "id" not in message or params.get("name") == "hang" or message["method"] == "hang":
        continue
    is_list = message["method"] == "tools/list"
    result = PAGES[params.get("cursor")] if is_list else {"content": [], "seen": seen}
    if params.get("arguments") == {"asks": True} and "requestState" not in params:
        result = {"resultType": "input_required", "requestState": "asked"}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
if "linger" in sys.argv:
    time.sleep(100)
