"""The first ADMIN of a company, as an operator names them."""

import os

import click
from pydantic import TypeAdapter

from label_backend.accounts.models import NewUser
from label_backend.plumbing.identity import Role
from label_backend.plumbing.validation import validate

VARIABLE = "LABEL_ADMIN_PASSWORD"


def checked(username: str, password: str) -> NewUser:
    return validate(TypeAdapter(NewUser), {"username": username, "password": password, "role": Role.ADMIN})


def asked_for(username: str) -> NewUser:
    password = os.environ.get(VARIABLE) or click.prompt(
        f"Password for {username}", hide_input=True, confirmation_prompt=True
    )
    return checked(username, password)
