"""The first ADMIN of a company, as an operator names them."""

import os

import click
from pydantic import TypeAdapter

from label_backend.accounts.models import NewPassword, NewUser
from label_backend.plumbing.identity import Role
from label_backend.plumbing.validation import validate

VARIABLE = "LABEL_ADMIN_PASSWORD"


def checked(username: str, password: str) -> NewUser:
    return validate(TypeAdapter(NewUser), {"username": username, "password": password, "role": Role.ADMIN})


def password_from_environment() -> str | None:
    password = os.environ.get(VARIABLE)
    return validate(TypeAdapter(NewPassword), password, VARIABLE) if password else None


def asked_for(username: str) -> NewUser:
    password = password_from_environment() or click.prompt(
        f"Password for {username}", hide_input=True, confirmation_prompt=True
    )
    return checked(username, password)
