"""From a password to a token."""

from math import ceil

from label_backend.accounts import passwords, store, tokens
from label_backend.accounts.models import AccountStatus, Credentials, Session, User
from label_backend.config import keys
from label_backend.config import service as config
from label_backend.plumbing.audit_trail import Entry
from label_backend.plumbing.database import Row, Tx, transaction
from label_backend.plumbing.errors import Code, Refusal

FAILURES_BEFORE_HOLD = 10
HOLD_SECONDS = 60


def log_in(credentials: Credentials, entry: Entry) -> Session:
    """Opens its own transaction: the count of failures must commit although the login is refused."""
    name = credentials.company_code, credentials.username
    with transaction(None) as tx:
        past = store.begin_login(tx, *name)
        user = store.find_by_name(tx, credentials.username)
        entry.company_id = past["company_id"]
        if user:  # An unknown name is not recorded, since it may be a password typed into the wrong field.
            entry.operator_id = entry.target_id = user["id"]
            entry.operator_name = user["username"]
        _check_not_held(past)
        correct = passwords.matches(credentials.password, user["password_hash"] if user else None)
        failures = 0 if correct else _one_more(past)
        if failures != past["failures"]:
            store.set_login_failures(tx, *name, failures)
        ttl_seconds = int(config.value(tx, keys.TOKEN_TTL))
    if not (user and correct):
        raise Refusal(
            Code.USER_NOT_FOUND,
            "The company code, username or password is wrong. Check all three.",
            "公司代码、用户名或密码有误，请逐项检查。",
        )
    _check_active(user)
    return Session(token=tokens.issue(user, ttl_seconds), expires_in=ttl_seconds, user=User.model_validate(user))


def confirm_password(tx: Tx, user: Row, password: str) -> bool:
    """A wrong one counts towards the login hold, or a stolen token would allow endless guesses."""
    name = user["company_code"], user["username"]
    _check_not_held(store.begin_login(tx, *name))
    if passwords.matches(password, user["password_hash"]):
        return True

    def count_failure() -> None:
        with transaction(None) as counting:
            store.set_login_failures(counting, *name, _one_more(store.begin_login(counting, *name)))

    tx.after_rollback.append(count_failure)
    return False


def _one_more(past: Row) -> int:
    """The count starts again after a hold is over."""
    failures: int = past["failures"]
    return 1 if failures >= FAILURES_BEFORE_HOLD and past["seconds_ago"] >= HOLD_SECONDS else failures + 1


def _check_not_held(past: Row) -> None:
    if past["failures"] >= FAILURES_BEFORE_HOLD and past["seconds_ago"] < HOLD_SECONDS:
        wait = ceil(HOLD_SECONDS - past["seconds_ago"])
        raise Refusal(
            Code.TOO_MANY_ATTEMPTS,
            f"{FAILURES_BEFORE_HOLD} wrong passwords in a row. Try again in {wait} s.",
            f"已连续 {FAILURES_BEFORE_HOLD} 次输错密码，请在 {wait} 秒后重试。",
        )


def _check_active(user: Row) -> None:
    if user["company_status"] != AccountStatus.ACTIVE:
        raise Refusal(
            Code.USER_DISABLED, "This company is disabled. Ask the operator.", "该公司已停用，请联系运维人员。"
        )
    if user["status"] != AccountStatus.ACTIVE:
        raise Refusal(
            Code.USER_DISABLED, "This user is disabled. Ask an administrator.", "该用户已停用，请联系管理员。"
        )
