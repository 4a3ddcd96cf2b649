import json
from pathlib import Path

import pytest

from tests.support import exams

OWN = [{"question": "谁签字？", "expected": "张三"}, {"question": "Who is Zed?", "expected": []}]


def test_an_exam_is_made_run_compared_and_its_misses_exported(run, company, chat):
    exams.on_the_records(company)
    lines = "\r\n\r\n".join(json.dumps(question, ensure_ascii=False) for question in OWN)
    Path("own.jsonl").write_text(lines, encoding="utf-8-sig")
    assert "5 questions" in run("exam", "create", "Autumn", "--size", 3, "--questions", "own.jsonl").stdout
    first = run("exam", "run", "Autumn", "--model", "untuned", "--json").data
    chat.converse = lambda _: "张三"
    second = run("exam", "run", first["examId"], "--model", "tuned")
    assert "OWN            50% (95%: 9% to 91%), 1 right of 2, 1 wrong" in second.stdout
    assert "may be chance" in run("exam", "compare", first["id"], first["id"] + 1).stdout
    assert "Expected: 张三" in run("exam", "show", first["id"], "--wrong").stdout
    assert f"Run {first['id']}, untuned" in run("exam", "list").stdout
    assert run("export", "--failed-in-run", first["id"], "-o", "again", "--json").data["sampleCount"] >= 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"question,expected", "Line 1"), (b"\n", "no questions"), ("张三".encode("gbk"), "not UTF-8")],
)
def test_a_file_of_questions_that_cannot_be_read_is_named(run, content, cause):
    Path("own.jsonl").write_bytes(content)
    assert cause in run("exam", "create", "Own", "--questions", "own.jsonl", exit_code=2).stderr


def test_train_refuses_before_it_needs_its_extra(run, company):
    company.finished()
    batch = company.export()["id"]
    Path("full").mkdir()
    Path("full/notes.txt").touch()
    assert "not empty" in run("train", batch, "--base", "any", "-o", "full", exit_code=2).stderr
    assert "make install-train" in run("train", batch, "--base", "any", "-o", "new", exit_code=2).stderr
    company.admin.post(f"training/samples/{company.samples()[0]['id']}/withdraw", reason="Wrong")
    assert "1 sample withdrawn" in run("train", batch, "--base", "any", "-o", "new", exit_code=1).stderr
    assert not Path("new").exists()


def test_a_fine_tune_is_cancelled_and_a_model_recorded(run, company, chat):
    company.finished()
    batch, chat.polls_needed = company.export()["id"], 99
    company.tuned(batch)
    assert run("finetune", batch, "--cancel").stdout == "The fine-tune was cancelled.\n"
    assert run("finetune", batch, "--record", "ours", "--json").data["recordedModels"] == ["ours"]


def test_with_no_model_and_so_no_samples_each_command_names_the_cause(company, run):
    company.task()
    assert "The server has no model to suggest facts" in run("status").stdout
    assert "nothing to ask about" in run("exam", "create", "First", exit_code=1).stderr
    assert "nothing to ask about" in run("exam", "run", "First", "--local", "tuned", exit_code=1).stderr
