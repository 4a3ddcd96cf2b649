"""Real documents over HTTP, with their published triples standing in for an annotator's work."""

from collections import defaultdict

import pytest

from label_backend.plumbing.folding import fold
from tests.corpus import documents
from tests.support.api import eventually
from tests.support.company import Company, lines_of


@pytest.mark.parametrize(("read", "count"), [(documents.duie, 300), (documents.redocred, 50)])
def test_every_triple_ends_behind_a_line_and_no_question_has_two_answers(corpus, live, read, count):
    company = Company(live, live.url)
    admin, annotator, reviewer = company.admin, company.annotator, company.reviewer
    company.configure(segment_chars=20_000)
    published = {
        admin.upload(text, "document.txt", title=title)["id"]: triples for title, text, triples in read(corpus, count)
    }
    eventually(lambda: admin.get("source/list", ingestStatus="COMPLETED", pageSize=1)["total"] == count)
    for source_id, triples in published.items():
        admin.post("tasks", sourceId=source_id)
        task_id = annotator.post("tasks/next")["task"]["id"]
        annotator.post(f"extraction/{task_id}/submit", items=triples, nothingToLabel=not triples)
        reviewer.post(f"extraction/{task_id}/approve")
    eventually(lambda: admin.get("source/list", status="EXTRACTING", pageSize=1)["total"] == 0)
    facts = {}
    for workspace in iter(lambda: annotator.post("tasks/next", phase="QA_GENERATION"), None):
        facts |= {fact["factId"]: fact for fact in workspace["facts"]}
        annotator.post(f"qa/{workspace['task']['id']}/submit")
        reviewer.post(f"qa/{workspace['task']['id']}/approve")
    assert admin.get("source/list", status="APPROVED")["total"] == count
    assert len(facts) == sum(map(len, published.values()))

    samples = admin.every("training/samples")
    assert lines_of(company.export()) == [
        {"messages": [{"role": "user", "content": s["question"]}, {"role": "assistant", "content": s["answer"]}]}
        for s in samples
    ]
    assert {fact_id for sample in samples for fact_id in sample["factIds"]} == set(facts)
    answers = defaultdict(list)
    for sample in samples:
        cited = [facts[fact_id] for fact_id in sample["factIds"]]
        assert all(fold(fact["subject"]) in fold(sample["question"]) for fact in cited)
        assert all(fold(fact["object"]) in fold(sample["answer"]) for fact in cited)
        answers[fold(sample["question"])].append((fold(sample["answer"]), {fold(fact["object"]) for fact in cited}))
    for question, given in answers.items():
        assert all(item in answer for answer, _ in given for _, objects in given for item in objects), question
