"""One text, through every step, to train.jsonl.

With `make run` going:  .venv/bin/python examples/text_to_jsonl.py DEMO_PASSWORD [URL]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

TEXT = "敦煌莫高窟位于甘肃省。它始建于公元366年。"
TRIPLES = [
    {"subject": "莫高窟", "predicate": "位于", "object": "甘肃省", "sourceSnippet": "敦煌莫高窟位于甘肃省。"},
    {"subject": "莫高窟", "predicate": "始建于", "object": "366年", "sourceOffset": {"start": 11, "end": 22}},
]

if len(sys.argv) < 2:
    sys.exit(__doc__)
password, url = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "http://127.0.0.1:8080"


def log_in(username: str) -> Callable[..., Any]:
    http = httpx.Client(base_url=f"{url}/api/", trust_env=False)

    def call(method: str, path: str, **request: Any) -> Any:
        reply = http.request(method, path, **request).json()
        if reply["code"] != "SUCCESS":
            sys.exit(f"{method} {path}: {reply['message']}")
        return reply["data"]

    session = call("POST", "auth/login", json={"companyCode": "default", "username": username, "password": password})
    http.headers["Authorization"] = f"Bearer {session['token']}"
    return call


def wait_for(path: str, is_ready: Callable[[Any], object]) -> Any:
    for _ in range(300):
        if is_ready(data := admin("GET", path)):
            return data
        time.sleep(0.1)
    sys.exit(f"Gave up waiting: {data}")


admin, annotator, reviewer = log_in("demo-admin"), log_in("demo-annotator"), log_in("demo-reviewer")

# Upload the text. A worker cuts it into units, and each unit gets a task.
source_id = admin("POST", "source/upload", files={"file": ("莫高窟.txt", TEXT.encode())})["id"]
wait_for(f"source/{source_id}", lambda source: source["ingestStatus"] == "COMPLETED")
admin("POST", "tasks", json={"sourceId": source_id})

# One person marks the facts, each with its evidence. Another approves them.
task_id = annotator("POST", "tasks/next", json={"sourceId": source_id})["task"]["id"]
annotator("POST", f"extraction/{task_id}/submit", json={"items": TRIPLES})
reviewer("POST", f"extraction/{task_id}/approve")

# A worker drafts question-answer pairs. They are edited and approved in the same way.
wait_for(f"extraction/{task_id}", lambda workspace: workspace["qaGeneration"]["status"] == "DONE")
qa = annotator("POST", "tasks/next", json={"sourceId": source_id, "phase": "QA_GENERATION"})
qa["items"][1]["answer"] = "莫高窟始建于公元366年。"
annotator("POST", f"qa/{qa['task']['id']}/submit", json={"items": qa["items"], "revision": qa["revision"]})
reviewer("POST", f"qa/{qa['task']['id']}/approve")

# Each approved pair is a sample. Export this source's, and download the file.
batch = admin("POST", "export/batch", json={"filter": {"sourceId": source_id}})
batch = wait_for(f"export/{batch['id']}/status", lambda built: built["status"] == "READY")
Path("train.jsonl").write_bytes(httpx.get(batch["files"][0]["url"], trust_env=False).content)
print(Path("train.jsonl").read_text(encoding="utf-8"), end="")
