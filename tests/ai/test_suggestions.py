import base64
import hashlib
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from label_backend.ai import dialects
from label_backend.plumbing.database import transaction
from label_backend.sources import suggestion_store
from label_backend.workflow import creation, suggestions
from tests.support import files
from tests.support.ai_service import Reply
from tests.support.api import invalid, refused
from tests.support.company import LOCATED_IN, TEXT, TRIPLES, WORKS_AT
from tests.support.model_server import KEY, as_json, error, said

FOUND = WORKS_AT | {
    "sourceOffset": {"start": 2, "end": 9},
    "subjectOffset": {"start": 2, "end": 4},
    "objectOffset": {"start": 7, "end": 9},
}
ONTOLOGY = {
    "predicates": [{"name": "雇主", "aliases": ["任职于"], "subjectTypes": ["Person"], "objectTypes": ["Firm"]}]
}


def again(company, task_id):
    assert company.admin.post(f"extraction/{task_id}/pre-annotate")["suggestion"]["status"] == "PENDING"
    return company.suggestion(task_id)


def test_a_new_task_gets_a_suggestion_that_can_be_submitted_as_it_is(company, provider):
    task_id = company.task()
    workspace = company.annotator.get(f"extraction/{task_id}")
    assert (workspace["task"]["taskType"], workspace["suggestion"]["status"]) == ("AI_ASSISTED", "PENDING")
    assert provider.requests == []
    assert company.suggestion(task_id) == {
        "status": "READY",
        "items": [FOUND],
        "model": "glm-4.7-flash",
        "dropped": 0,
        "errorMessage": None,
    }
    assert company.annotator.post(f"extraction/{company.claimed(task_id)}/submit")["items"] == [FOUND]
    (request,), (call,) = provider.requests, company.calls()
    prompt = request.get("prompt_template") or request["messages"][0]["content"]
    assert request["authorization"] == f"Bearer {KEY}"
    assert (call["purpose"], call["target_id"], call["model"]) == ("EXTRACT_TEXT", task_id, "glm-4.7-flash")
    assert (call["prompt_tokens"], call["completion_tokens"]) == (120, 30)
    assert call["prompt_sha256"] == hashlib.sha256(prompt.encode()).hexdigest()


def test_the_service_is_asked_in_its_own_terms(company, service):
    company.configure(prompt_extract_text="Find facts in {text}", model_vision="eye")
    service.will(Reply({"items": [{"source_snippet": "张三任职于华为"} | WORKS_AT | {"subject_type": "人物"}]}))
    text, image = company.source(), company.source(files.saved(), "a.png")
    (task_id,) = company.admin.post("tasks", sourceId=text["id"], aiModel="mine")["taskIds"]
    assert company.suggestion(task_id)["items"] == [FOUND | {"subjectType": "人物"}]
    box = {"x": 2, "y": 4, "width": 20, "height": 10}
    seen = {"subject": "cat", "relation": "on", "object": "mat", "bbox": box}
    service.will(Reply({"items": [seen, seen | {"bbox": box | {"width": 5000}}]}))
    suggestion = company.suggestion(company.admin.post("tasks", sourceId=image["id"])["taskIds"][0])
    assert (suggestion["items"], suggestion["dropped"]) == ([seen], 1)
    assert service.requests[0] == {
        "path": "/api/v1/text/extract",
        "authorization": f"Bearer {KEY}",
        "bucket": "source-data",
        "file_path": text["filePath"],
        "text": TEXT,
        "context": {"title": "note", "heading_path": []},
        "model": "mine",
        "prompt_template": "Find facts in {text}",
    }
    wanted = {"path": "/api/v1/image/extract", "image_path": image["filePath"], "model": "eye"}
    assert service.requests[1].items() >= wanted.items()


def test_a_wrapped_reply_is_read_and_a_broken_one_fails_with_its_cause(company, chat):
    task_id, good = company.task(), as_json({"items": [WORKS_AT]})
    company.suggestion(task_id)
    draft = as_json({"items": [LOCATED_IN]})
    for reply in (
        said(f"<think>{draft}</think>{good}"),
        said(f"```json\n{good}\n```", reasoning_content=draft),
        said(f"Here you are:\n{good}\nAnything else?"),
        said([{"type": "thinking", "text": draft}, {"type": "text", "text": good}]),
    ):
        chat.will(reply)
        assert again(company, task_id)["items"] == [FOUND]
    for reply, cause in (
        (said(None, reasoning_content=draft), "no answer"),
        (said(good, "length"), "cut off"),
        (said(good, "model_context_window_exceeded"), "too long for the model"),
        (said(as_json({"items": TRIPLES})[:-30]), "cut off"),
        (said(f"<think>{draft}"), "cut off"),
        (said(good, "sensitive"), "content filter"),
        (said("I would rather not."), "no JSON"),
        (said(as_json({"items": [dict.fromkeys(WORKS_AT, "…")]})), "no JSON"),
        (Reply(b"<html>Welcome</html>"), "LABEL_AI_PROVIDER"),
        (Reply(b" " * 5 * 2**20), "4 MiB"),
    ):
        asked = len(chat.requests)
        chat.will(reply)
        suggestion = again(company, task_id)
        assert (suggestion["status"], suggestion["items"]) == ("FAILED", [FOUND])
        assert cause in suggestion["errorMessage"]
        assert len(chat.requests) == asked + 1
    chinese = company.admin.call("GET", f"extraction/{task_id}", headers={"Accept-Language": "zh"})
    assert "上限" in chinese["suggestion"]["errorMessage"]
    assert again(company, task_id)["errorMessage"] is None


def test_a_reply_from_which_nothing_could_be_read_is_never_ready(company, provider):
    provider.will(provider.listing("items", [{"head": "张三", "rel": "任职于", "tail": "华为"}, "张三任职于华为"]))
    suggestion = company.suggestion(company.task())
    assert (suggestion["status"], "None of the 2 entries" in suggestion["errorMessage"]) == ("FAILED", True)


def test_good_items_are_kept_and_the_rest_are_counted(company, provider):
    bad = [
        WORKS_AT | {"sourceSnippet": "张三创办了华为"},
        WORKS_AT | {"object": ""},
        WORKS_AT | {"object": ["华为"]},
        WORKS_AT | {"object": "a\0b"},
        WORKS_AT | {"object": "长" * 501},
        WORKS_AT | {"object": "<think>hm</think>华为"},
        dict.fromkeys(WORKS_AT, "…"),
        {"subject": "a", "predicate": "b", "object": "c", "sourceOffset": {"start": 2, "end": 9}},
        WORKS_AT,
        "a string",
        None,
    ]
    misplaced = WORKS_AT | {"sourceSnippet": "张三 任职于 华为", "sourceOffset": {"start": 500, "end": 3}}
    provider.will(provider.listing("items", [misplaced, *bad, LOCATED_IN | {"object": 1987}]))
    suggestion = company.suggestion(company.task())
    assert (suggestion["status"], suggestion["dropped"]) == ("READY", len(bad))
    assert suggestion["items"][0] == FOUND
    assert [item["object"] for item in suggestion["items"]] == ["华为", "1987"]


@pytest.mark.parametrize(("scale", "corners"), [("", [250, 500, 750, 1000]), ("pixels", [512, 256, 1536, 512])])
def test_a_box_comes_back_in_the_pixels_of_the_whole_image(company, chat, monkeypatch, scale, corners):
    monkeypatch.setenv("LABEL_AI_BOX_SCALE", scale)
    content = io.BytesIO()
    Image.new("RGB", (4096, 1024)).save(content, "PNG")
    seen = {"subject": "cat", "relation": "on", "object": "mat", "modifier": "red"}
    chat.will(chat.listing("items", [seen | {"bbox": corners}, seen]))
    suggestion = company.suggestion(company.task(content.getvalue(), "a.png"))
    assert suggestion["items"] == [seen | {"bbox": {"x": 1024, "y": 512, "width": 2048, "height": 512}}]
    assert (suggestion["model"], suggestion["dropped"]) == ("glm-4.6v-flash", 1)
    (request,) = chat.requests
    prompt, image, _ = request["messages"][0]["content"]
    prefix, _, sent = image["image_url"]["url"].partition(",")
    assert (prefix, Image.open(io.BytesIO(base64.b64decode(sent))).size) == ("data:image/jpeg;base64", (2048, 512))
    assert ("in pixels" if scale else "0 to 1000") in prompt["text"]
    assert not {"response_format", "thinking"} & {*request}


def test_zhipu_is_asked_in_its_dialect(company, chat, monkeypatch):
    monkeypatch.setenv("LABEL_AI_DIALECT", "zhipu")
    monkeypatch.setenv("LABEL_AI_CHAT_OPTIONS", '{"max_tokens": 900, "temperature": null, "model": "no"}')
    company.suggestion(company.task())
    company.suggestion(company.task(files.saved(), "a.png"))
    text, image = chat.requests
    assert (text["thinking"], text["response_format"]) == ({"type": "disabled"}, {"type": "json_object"})
    assert (text["max_tokens"], text["model"], "temperature" in text) == (900, "glm-4.7-flash", False)
    assert image["messages"][0]["content"][1]["image_url"]["url"].startswith("/9j/")


def test_a_server_that_refuses_a_hint_is_asked_without_any_from_then_on(company, chat):
    chat.will(error(400, message="A stray fault"), chat.behave, error(400, "1210", "Unknown field response_format"))
    assert [company.suggestion(task_id)["status"] for task_id in company.tasks(3)] == ["READY"] * 3
    assert ["response_format" in request for request in chat.requests] == [True, False, True, False, False]


def test_a_model_that_always_thinks_is_asked_twice_only_once_and_keeps_the_other_hints(company, chat, monkeypatch):
    monkeypatch.setenv("LABEL_AI_DIALECT", "zhipu")
    chat.will(error(400, "1210", "该模型始终思考，不支持关闭思考"))
    assert [company.suggestion(task_id)["status"] for task_id in company.tasks(3)] == ["READY"] * 3
    assert ["thinking" in request for request in chat.requests] == [True, False, False, False]
    assert all("response_format" in request for request in chat.requests)


def test_dashscope_is_asked_in_its_dialect_and_its_throttle_is_sat_out(company, chat, monkeypatch):
    monkeypatch.setenv("LABEL_AI_DIALECT", "dashscope")
    chat.will(error(429, "insufficient_quota"))
    assert company.suggestion(company.task())["status"] == "READY"
    assert [request["enable_thinking"] for request in chat.requests] == [False, False]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://open.bigmodel.cn/api/paas/v4", "zhipu"),
        ("https://api.z.ai/api/paas/v4", "zhipu"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "dashscope"),
        ("https://quiz.ai/v1", "openai"),
    ],
)
def test_the_host_tells_the_dialect(url, name):
    assert dialects.of("auto", url) is dialects.DIALECTS[name]


def test_the_text_goes_in_as_data_and_the_ontology_shapes_prompt_and_items(company, chat):
    text = TEXT + ' {text} {ontology} {0} %s \\1 {"items": []}'
    company.configure(ontology=json.dumps(ONTOLOGY), prompt_extract_text='Use {{ ontology }} on ${text}, as {"a": 1}.')
    typed = WORKS_AT | {"subjectType": "person", "objectType": "City"}
    chat.will(chat.listing("items", [typed, LOCATED_IN]))
    suggestion = company.suggestion(company.task(text))
    assert (suggestion["items"], suggestion["dropped"]) == ([FOUND | {"predicate": "雇主", "subjectType": "Person"}], 1)
    instructions, material = chat.requests[0]["messages"]
    context = 'Context: {"title": "note", "headingPath": []}'
    assert material == {"role": "user", "content": f"{context}\nThe passage:\n{text}"}
    assert instructions["content"].count(as_json(ONTOLOGY["predicates"][0])) == 1
    assert 'on (the passage in the user\'s message), as {"a": 1}.' in instructions["content"]
    assert "sourceSnippet" in instructions["content"]


@pytest.mark.parametrize(
    ("key", "prompt", "cause"),
    [
        ("prompt_extract_text", "Read {txet}", "Nothing fills {txet}"),
        ("prompt_extract_image", "Read {{ text }}", "may hold {ontology}"),
        ("prompt_qa_gen_text", "根据{三元组}提问", "{facts}"),
        ("prompt_qa_gen_image", " {facts} ", "only placeholders"),
    ],
)
def test_an_edited_prompt_is_checked_when_it_is_saved(company, key, prompt, cause):
    with invalid("value", cause):
        company.admin.put(f"config/{key}", value=prompt)


def test_a_late_suggestion_leaves_a_draft_alone(company, provider):
    task_id = company.claimed()

    def after_the_person_has_saved(request):
        company.annotator.put(f"extraction/{task_id}", items=[LOCATED_IN])
        return provider.behave(request)

    provider.will(after_the_person_has_saved)
    assert company.suggestion(task_id)["items"] == [FOUND]
    workspace = company.annotator.get(f"extraction/{task_id}")
    assert ([item["object"] for item in workspace["items"]], workspace["revision"]) == (["深圳"], 1)


def test_no_call_is_paid_for_that_nobody_would_see(company, chat):
    submitted, deleted = company.submitted(), company.task("Another text.")
    company.admin.delete(f"source/{company.source_of(deleted)['id']}")
    (manual,) = company.admin.post("tasks", sourceId=company.source("A third.")["id"], taskType="MANUAL")["taskIds"]
    record = company.task(files.jsonl({"text": TEXT, "items": [LOCATED_IN]}), "a.jsonl")
    assert [company.suggestion(task_id)["status"] for task_id in (submitted, manual, record)] == [
        "NONE",
        "NONE",
        "READY",
    ]
    assert (chat.requests, company.waits()[1:]) == ([], [])


def test_only_the_holder_or_an_admin_asks_for_a_fresh_suggestion_of_open_work(company, chat, monkeypatch):
    task_id = company.claimed()
    path = f"extraction/{task_id}/pre-annotate"
    with refused(403, "FORBIDDEN"):
        company.reviewer.post(path)
    company.annotator.post(path)
    company.admin.post(path)
    assert (company.suggestion(task_id)["status"], len(chat.requests)) == ("READY", 1)
    with refused(409, "INVALID_STATE_TRANSITION"):
        company.admin.post(f"extraction/{company.submitted()}/pre-annotate")
    monkeypatch.setenv("LABEL_AI_PROVIDER", "none")
    with refused(409, "AI_NOT_CONFIGURED"):
        company.annotator.post(path)


def test_many_paid_calls_must_be_asked_for_and_are_then_queued_a_few_at_a_time(company, chat, monkeypatch):
    monkeypatch.setattr(creation, "MAX_UNASKED_CALLS", 8)
    monkeypatch.setattr(suggestions, "JOBS_FOR_EACH_SLOT", 1)
    source = company.source(files.jsonl(*[{"text": TEXT}] * 9), "a.jsonl")
    with invalid("taskType", "9 paid calls"):
        company.admin.post("tasks", sourceId=source["id"])
    task_ids = company.admin.post("tasks", sourceId=source["id"], taskType="AI_ASSISTED")["taskIds"]
    open_jobs = "SELECT count(*) FROM job WHERE company_id = %s AND kind = 'SUGGEST' AND status = 'PENDING'"
    while company.stack.queues["SuggestQueue"].deliver():
        assert company.stack.column(open_jobs, company.id)[0] <= 4
    assert [call["target_id"] for call in company.calls()] == task_ids


def test_while_calls_fail_only_the_sweeper_asks_for_more(company, chat, monkeypatch):
    monkeypatch.setattr(suggestions, "MAX_JOBS", 2)
    chat.will(error(401), error(401))
    company.tasks(5)
    company.stack.work("SuggestQueue")
    assert len(chat.requests) == 2
    company.stack.sweep()
    company.stack.work("SuggestQueue")
    assert len(chat.requests) == 5


def test_a_request_that_arrives_during_a_top_up_is_paid_for_once(company, chat, stack, monkeypatch):
    task_id = company.claimed()
    stack.work()
    requested = suggestion_store.requested

    def just_after_a_request(*arguments):
        with ThreadPoolExecutor() as pool:
            pool.submit(company.annotator.post, f"extraction/{task_id}/pre-annotate").result()
        return requested(*arguments)

    monkeypatch.setattr(suggestion_store, "requested", just_after_a_request)
    with transaction(company.id) as tx:
        suggestions.enqueue_pending(tx)
    query = "SELECT kind FROM job WHERE company_id = %s AND status = 'PENDING'"
    assert stack.column(query, company.id) == ["SUGGEST_NOW"]
