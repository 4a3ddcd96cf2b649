from label_backend.companies.models import Company, NewCompany
from label_backend.plumbing.database import Tx


def all_companies(tx: Tx) -> list[Company]:
    return [Company.model_validate(row) for row in tx.all("SELECT * FROM sys_company ORDER BY id")]


def find(tx: Tx, code: str) -> Company | None:
    row = tx.first("SELECT * FROM sys_company WHERE lower(company_code) = lower(%(code)s)", code=code)
    return Company.model_validate(row) if row else None


def insert(tx: Tx, company: NewCompany) -> Company | None:
    row = tx.first(
        """INSERT INTO sys_company (company_code, company_name) VALUES (%(code)s, %(name)s)
           ON CONFLICT DO NOTHING RETURNING *""",
        **company.model_dump(),
    )
    return Company.model_validate(row) if row else None


def set_status(tx: Tx, company_id: int, status: str) -> Company:
    return Company.model_validate(
        tx.one("UPDATE sys_company SET status = %(status)s WHERE id = %(id)s RETURNING *", id=company_id, status=status)
    )


def first_admin_name(tx: Tx) -> str:
    """The first user who is still an ADMIN."""
    name: str = tx.value(
        "SELECT username FROM sys_user WHERE company_id = current_company() ORDER BY role <> 'ADMIN', id LIMIT 1"
    )
    return name
