import json

import pytest

from tests.support.api import refused
from tests.support.company import Company
from tests.support.up import command

pytestmark = pytest.mark.whole_stack


def test_creating_and_listing_companies(live):
    created = live.operate(
        "company",
        "create",
        "acme",
        "--name",
        "艾克米",
        "--admin",
        "boss",
        typed="typed twice\n" * 2,
        LABEL_ADMIN_PASSWORD="",
    )
    assert created.returncode == 0, created.stderr
    boss = live.log_in("boss", "typed twice", "acme")
    assert [project["isDefault"] for project in boss.every("projects")] == [True]
    assert boss.ids("source/list") == []
    assert ["acme", "ACTIVE", "艾克米"] in [
        line.split() for line in live.operate("company", "list").stdout.splitlines()
    ]
    assert json.loads(live.operate("company", "list", "--json").stdout.splitlines()[0])["companyCode"] == "default"
    for code, name, cause in (
        ("ACME", "Other", "code 'ACME' is taken"),
        ("other", "艾克米", "name '艾克米' is taken"),
        ("a b", "X", "code"),
    ):
        again = live.operate("company", "create", code, "--name", name, "--admin", "boss")
        assert (again.returncode, cause in again.stderr) == (1, True), again.stderr


def test_disabling_a_company_holds_at_once_and_its_tokens_stay_ended(live):
    company, bystander = Company(live, live.url), live.log_in()
    assert company.admin.get("auth/me")
    assert live.operate("company", "disable", company.code).returncode == 0
    with refused(401, "UNAUTHORIZED"):
        company.admin.get("auth/me")
    with refused(403, "USER_DISABLED", saying="company"):
        company.log_in("admin")
    with refused(401, "USER_NOT_FOUND"):
        company.log_in("admin", "wrong password")
    assert bystander.get("auth/me")
    live.operate("company", "enable", company.code)
    with refused(401, "UNAUTHORIZED"):
        company.admin.get("auth/me")
    changes = company.log_in("admin").every("audit", operationType="COMPANY_STATUS_CHANGE")
    assert [row["detail"] for row in changes] == [{"status": "DISABLED"}, {"status": "ACTIVE"}]


def test_resetting_an_admin(live):
    company = Company(live, live.url)
    old = company.admin
    company.admin.put(f"users/{company.annotator.id}/status", status="DISABLED")
    for _ in range(10):
        with refused(401, "USER_NOT_FOUND"):
            company.log_in("admin", "forgotten")
    live.operate("company", "reset-admin", company.code, LABEL_ADMIN_PASSWORD="a new password")
    assert company.log_in("admin", "a new password").id == old.id
    with refused(401, "UNAUTHORIZED"):
        old.get("auth/me")
    live.operate("company", "reset-admin", company.code, "--admin", "annotator")
    assert company.log_in("annotator").get("auth/me")["role"] == "ADMIN"
    assert "no user 'amdin'" in live.operate("company", "reset-admin", company.code, "--admin", "amdin").stderr


def test_global_defaults(live):
    def value():
        return next(item for item in live.log_in().get("config")["items"] if item["key"] == "video_frame_interval")

    assert "whole number" in live.operate("config", "set", "video_frame_interval", "often").stderr
    live.operate("config", "set", "video_frame_interval", "12")
    assert (value()["value"], value()["scope"]) == ("12", "GLOBAL")
    live.operate("config", "unset", "video_frame_interval")
    assert value()["value"] == "30"


def test_migrate_on_a_running_stack_and_on_none(live, tmp_path):
    assert live.operate("migrate").stdout == "The database is up to date.\n"
    assert live.log_in().get("auth/me")
    stopped = command("migrate", "--data-dir", tmp_path)
    assert (stopped.returncode, "No stack is running" in stopped.stderr) == (1, True)
