"""The `label-backend` command."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic import TypeAdapter

from label_backend import __version__
from label_backend.accounts.models import AccountStatus
from label_backend.companies import service as companies
from label_backend.companies import store as company_store
from label_backend.companies.models import NewCompany
from label_backend.config import service as settings
from label_backend.migrations import runner
from label_backend.plumbing.database import Tx, owner_transaction
from label_backend.plumbing.errors import Refusal
from label_backend.plumbing.validation import validate
from label_infra import admin_account
from label_infra.errors import CommandError

if TYPE_CHECKING:
    from label_infra.local.running import Services

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".data",
    envvar="LABEL_DATA_DIR",
    show_default=True,
    show_envvar=True,
    help="The local stack's data folder.",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Refusal, runner.MigrationError, psycopg.OperationalError) as error:
            raise CommandError(str(error)) from error


@contextmanager
def _local_extra() -> Iterator[None]:
    if sys.platform != "linux":
        raise CommandError("The local stack runs on Linux. On another system, run it in a Linux virtual machine.")
    try:
        yield
    except ModuleNotFoundError as error:
        raise CommandError(
            f"The local stack needs {error.name}. Install label-backend with its [local] extra."
        ) from error


def _running_stack(data_dir: Path) -> "Services":
    with _local_extra():
        from label_infra.local import running
    return running.find(data_dir)


@contextmanager
def _as_operator(data_dir: Path) -> Iterator[Tx]:
    stack = _running_stack(data_dir)
    os.environ.update(stack.environment)
    with owner_transaction(stack.owner_url) as tx:
        yield tx


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="label-backend")
def main() -> None:
    """From documents to reviewed facts, question-answer pairs and GLM training data."""


@main.command()
@data_dir_option
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 picks a free one.")
@click.option("--demo", is_flag=True, help="Add a user for each role, and sample sources at every stage.")
def up(data_dir: Path, port: int, demo: bool) -> None:
    """Run everything on this machine, until Ctrl+C."""
    with _local_extra():
        from label_infra.local.up import run
    run(data_dir, port, demo)


@main.command()
@data_dir_option
def migrate(data_dir: Path) -> None:
    """Bring a running stack's database up to date. `up` does this at each start."""
    stack = _running_stack(data_dir)
    app = conninfo_to_dict(stack.environment["LABEL_APP_DATABASE_URL"])
    applied = runner.migrate(stack.owner_url, str(app["user"]), str(app["password"]))
    click.echo(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")


@main.group()
def company() -> None:
    """Manage the companies of a running stack."""


@company.command("create")
@click.argument("code")
@click.option("--name", required=True, help="The company's full name.")
@click.option("--admin", required=True, help="The first ADMIN's username.")
@data_dir_option
def create_company(code: str, name: str, admin: str, data_dir: Path) -> None:
    """Make a company and its first ADMIN, whose password is LABEL_ADMIN_PASSWORD or is asked for."""
    new = validate(TypeAdapter(NewCompany), {"code": code, "name": name})
    with _as_operator(data_dir) as tx:
        companies.create(tx, new, admin_account.asked_for(admin))
    click.echo(f"Created company {code}, with user {admin}.")


@company.command("list")
@data_dir_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
def list_companies(data_dir: Path, as_json: bool) -> None:
    """List the companies."""
    with _as_operator(data_dir) as tx:
        found = company_store.all_companies(tx)
    width = max((len(item.company_code) for item in found), default=0)
    for item in found:
        click.echo(
            item.model_dump_json() if as_json else f"{item.company_code:{width}}  {item.status:8}  {item.company_name}"
        )


@company.command()
@click.argument("code")
@data_dir_option
def enable(code: str, data_dir: Path) -> None:
    """Let a company's users log in again."""
    with _as_operator(data_dir) as tx:
        companies.set_status(tx, code, AccountStatus.ACTIVE)
    click.echo(f"Enabled company {code}.")


@company.command()
@click.argument("code")
@data_dir_option
def disable(code: str, data_dir: Path) -> None:
    """End all of a company's tokens, and refuse its logins. Its data stays."""
    with _as_operator(data_dir) as tx:
        companies.set_status(tx, code, AccountStatus.DISABLED)
    click.echo(f"Disabled company {code}.")


@company.command("reset-admin")
@click.argument("code")
@click.option("--admin", help="The username.  [default: the company's oldest ADMIN]")
@data_dir_option
def reset_admin(code: str, admin: str | None, data_dir: Path) -> None:
    """Make a user an active ADMIN with a new password, from LABEL_ADMIN_PASSWORD or asked for."""
    with _as_operator(data_dir) as tx:
        companies.enter(tx, code)
        user = companies.reset_admin(tx, code, admin_account.asked_for(admin or company_store.first_admin_name(tx)))
    click.echo(f"{user.username} is an active ADMIN of {code}, with the new password.")


@main.group()
def config() -> None:
    """Change the defaults of every company on a running stack."""


@config.command("set")
@click.argument("key")
@click.argument("value")
@data_dir_option
def set_default(key: str, value: str, data_dir: Path) -> None:
    """Replace a setting's built-in default."""
    with _as_operator(data_dir) as tx:
        settings.set_global(tx, key, value)
    click.echo(f"Set the default of {key}.")


@config.command("unset")
@click.argument("key")
@data_dir_option
def unset_default(key: str, data_dir: Path) -> None:
    """Go back to a setting's built-in default."""
    with _as_operator(data_dir) as tx:
        settings.set_global(tx, key, None)
    click.echo(f"{key} has its built-in default.")
