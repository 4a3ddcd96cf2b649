import pytest
from playwright.sync_api import expect

from tests.support.api import PASSWORD
from tests.support.company import LOCATED_IN

pytestmark = pytest.mark.whole_stack


@pytest.fixture
def task_id(company):
    return company.claimed()


@pytest.fixture
def annotator(company, task_id, visit):
    person = visit(company.annotator)
    person.page.on("dialog", lambda warning: warning.accept())
    person.open_task(task_id)
    yield person
    # The browser logs each request that fails, and here some are meant to.
    person.errors[:] = [error for error in person.errors if not error.startswith("Failed to load resource")]


def annotate(person, subject, predicate, object):
    person.select(subject)
    person.select(object)
    person.type(predicate)
    person.press("Enter")


def stored(company, task_id):
    return [item["predicate"] for item in company.admin.get(f"extraction/{task_id}")["items"]]


def test_an_expired_token_asks_for_the_password_and_goes_on(company, task_id, annotator):
    annotator.select("张三")
    annotator.select("华为")
    company.annotator.post("auth/logout")
    annotator.page.keyboard.insert_text("任职于")
    annotator.sees("Your login has expired")
    annotator.confirm(password=PASSWORD)
    annotator.has_saved()
    assert stored(company, task_id) == ["任职于"]


def test_work_done_offline_is_saved_when_the_connection_returns(company, task_id, annotator):
    annotator.context.set_offline(True)
    annotate(annotator, "张三", "任职于", "华为")
    annotator.sees("No connection. Kept in this browser")
    annotator.press("Control+Enter")
    annotator.sees("The server did not answer")
    assert stored(company, task_id) == []
    annotator.context.set_offline(False)
    annotator.has_saved()
    assert stored(company, task_id) == ["任职于"]


def test_unsaved_and_unfinished_rows_outlast_a_reload(company, task_id, annotator):
    annotator.page.route("**/api/extraction/*", lambda route: route.abort())
    annotate(annotator, "张三", "任职于", "华为")
    annotator.select("深圳")
    annotator.sees("No connection")
    annotator.page.goto("about:blank")
    annotator.page.unroute_all()
    assert stored(company, task_id) == []
    annotator.open_task(task_id)
    annotator.has_rows("张三 任职于 华为", "深圳 … …")
    annotator.sees("Saved, except unfinished rows")
    assert stored(company, task_id) == ["任职于"]


def test_a_submission_whose_reply_is_lost_shows_as_submitted(company, task_id, annotator):
    annotator.page.route("**/submit", lambda route: route.fetch() and route.abort())
    annotate(annotator, "张三", "任职于", "华为")
    annotator.press("Control+Enter")
    expect(annotator.page.locator(".desk[data-mode=view] > header")).to_contain_text("In review")
    annotator.has_rows("张三 任职于 华为")
    expect(annotator.page.get_by_text("not saved")).to_have_count(0)


def test_a_revision_conflict_keeps_both_sides(company, task_id, annotator):
    company.annotator.put(f"extraction/{task_id}", items=[LOCATED_IN])
    annotate(annotator, "张三", "任职于", "华为")
    annotator.sees("also changed elsewhere")
    annotator.has_saved()
    assert stored(company, task_id) == ["任职于", "位于"]


def test_work_on_a_claim_that_has_ended_comes_back_with_the_task(company, task_id, annotator):
    company.annotator.post(f"tasks/{task_id}/unclaim")
    annotate(annotator, "张三", "任职于", "华为")
    expect(annotator.page.get_by_role("alert")).to_contain_text("张三 · 任职于 · 华为")
    annotator.click("Claim")
    annotator.has_rows("张三 任职于 华为")
    annotator.has_saved()
    assert stored(company, task_id) == ["任职于"]
