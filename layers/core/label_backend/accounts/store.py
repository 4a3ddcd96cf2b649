"""Operators use these too, outside row-level security, so each query names its company."""

from label_backend.accounts.models import AccountStatus, NewUser, User
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.paging import Listing

USERS = Listing(User, "sys_user", "u", "u.id, u.username, u.real_name, u.role, u.status, u.company_id")

_ACCOUNT = """SELECT u.*, c.status AS company_status, c.company_code
              FROM sys_user u JOIN sys_company c ON c.id = u.company_id WHERE u.company_id = current_company()"""


def find(tx: Tx, user_id: int) -> Row | None:
    return tx.first(f"{_ACCOUNT} AND u.id = %(id)s", id=user_id)


def find_for_share(tx: Tx, user_id: int) -> Row | None:
    # Two statements: one that had waited for the lock would still see the company as it was before.
    tx.run("SELECT FROM sys_user WHERE id = %(id)s FOR SHARE", id=user_id)
    return find(tx, user_id)


def find_by_name(tx: Tx, username: str) -> Row | None:
    return tx.first(f"{_ACCOUNT} AND lower(u.username) = lower(%(username)s)", username=username)


def insert(tx: Tx, user: NewUser, password_hash: str, created_by: int | None) -> Row | None:
    return tx.first(
        """INSERT INTO sys_user (username, real_name, role, password_hash, created_by)
           VALUES (%(username)s, %(real_name)s, %(role)s, %(password_hash)s, %(created_by)s)
           ON CONFLICT DO NOTHING RETURNING *""",
        username=user.username,
        real_name=user.real_name or None,
        role=user.role,
        password_hash=password_hash,
        created_by=created_by,
    )


def update(tx: Tx, user_id: int, *, end_tokens: bool = False, **columns: object) -> Row:
    assignments = "".join(f", {column} = %({column})s" for column in columns)
    return tx.one(
        f"""UPDATE sys_user SET token_epoch = token_epoch + %(step)s{assignments}
            WHERE company_id = current_company() AND id = %(id)s RETURNING *""",
        id=user_id,
        step=int(end_tokens),
        **columns,
    )


def end_all_tokens(tx: Tx) -> None:
    tx.run("UPDATE sys_user SET token_epoch = token_epoch + 1 WHERE company_id = current_company()")


def active_admin_ids(tx: Tx) -> list[int]:
    return tx.column(
        "SELECT id FROM sys_user WHERE company_id = current_company() AND role = %(role)s AND status = %(status)s",
        role=Role.ADMIN,
        status=AccountStatus.ACTIVE,
    )


def begin_login(tx: Tx, company_code: str, username: str) -> Row:
    """Enter the named company, if there is one, and read how this name's last logins went."""
    return tx.one(
        """SELECT coalesce(failures, 0) AS failures, seconds_ago, company_id, enter_company(company_id)
           FROM begin_login(%(code)s, %(name)s), company_by_code(%(code)s) company_id""",
        code=company_code,
        name=username,
    )


def set_login_failures(tx: Tx, company_code: str, username: str, total: int) -> None:
    tx.run("SELECT set_login_failures(%(code)s, %(name)s, %(total)s)", code=company_code, name=username, total=total)
