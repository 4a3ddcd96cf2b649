from typing import Annotated

from pydantic import StringConstraints

from label_backend.accounts.models import AccountStatus
from label_backend.plumbing.models import Model, Time


class NewCompany(Model):
    code: Annotated[str, StringConstraints(pattern=r"^[\w.-]+$", max_length=50)]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Company(Model):
    id: int
    company_code: str
    company_name: str
    status: AccountStatus
    created_at: Time
