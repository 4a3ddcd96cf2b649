"""`label-backend up`."""

import os
import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import click

from label_backend.accounts import service as accounts, store as users
from label_backend.ai import operator
from label_backend.companies import service as companies
from label_backend.plumbing import disk
from label_backend.plumbing.database import owner_transaction
from label_infra import admin_account
from label_infra.errors import CommandError
from label_infra.local import (
    caddy,
    emulator,
    garage,
    log_rotation,
    lossy_output,
    old_files,
    open_s3,
    running,
    services,
    workers,
)
from label_infra.local.address import Address, Options
from label_infra.local.folder import DataFolder, write_private
from label_infra.local.processes import Program, Supervisor
from label_infra.local.running import Services
from label_infra.local.store import Store
from label_infra.targets import Local

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# The functions get the application's role, never the owner's URL or a person's password.
_WITHHELD = ("LABEL_DATABASE_URL", "LABEL_ADMIN_PASSWORD")
_HAS_ROOM = "The disk has room again."


class _Stop(BaseException):
    pass


def run(data_dir: Path, options: Options, with_demo: bool) -> None:
    lossy_output.install()
    operator.settings()  # Reports a mistake in the model settings now, not in the first job.
    folder = DataFolder(data_dir.resolve())
    chosen_password = admin_account.password_from_environment()
    with (
        _until_signalled(),
        folder.locked(),
        _explaining_a_full_disk(folder),
        Supervisor(folder.path / "logs", folder.path / "processes.json") as supervisor,
    ):
        folder.check_is_whole()
        address = Address(options)
        base = _start_services(folder, supervisor, address)
        os.environ.update(base.environment, LABEL_DATA_DIR=str(folder.path))
        os.environ.setdefault("LABEL_API_URL", address.public_url)
        environment = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
        admin_account.create_first_company(Local(base.owner_url), chosen_password)
        supervisor.start(
            Program(
                "workers",
                lossy_output.command(workers.__name__),
                environment | {workers.HAS_OWN_DATABASE: "" if os.environ.get("LABEL_DATABASE_URL") else "true"},
                before=lambda: services.resume_jobs(base.owner_url),
            )
        )
        if with_demo and not folder.recall("demo_password"):
            _load_demo(folder, supervisor, base, environment, chosen_password)
        if operator.named_provider() == operator.ProviderName.SERVICE:
            _give_the_service_its_s3(folder, supervisor, address, Store.of(base.environment))
        with running.announced(folder.path, base):
            supervisor.start(_api(folder, address, environment))
            _print_ready(folder, address, with_demo)
            _keep_running(folder, supervisor)


def _start_services(folder: DataFolder, supervisor: Supervisor, address: Address) -> Services:
    emulator.keep_away_from_aws()
    folder.clear_run_folder()
    store_port, rpc_port, queue_port, *database_ports = services.free_ports(5)
    store, store_programs = services.choose_store(folder, store_port, rpc_port)
    if store.is_our_own:
        old_files.check_room(folder)
    queue_secret = secrets.token_hex(16)
    queues = emulator.queue_program(folder.run_folder, queue_port, queue_secret)
    with store.in_use():
        databases = services.start_databases(
            folder,
            supervisor,
            database_ports,
            *store_programs,
            queues,
            caddy.program(folder.run_folder, address, store),
        )
        variables = services.prepare(folder, databases, emulator.queue_endpoint(queue_port, queue_secret))
        services.claim_store(folder, store)
        old_files.move(folder, store)
    return Services(databases.owner_url, variables | store.variables | caddy.link_variables(address, store))


def _give_the_service_its_s3(folder: DataFolder, supervisor: Supervisor, address: Address, store: Store) -> None:
    if address.is_for_this_machine_only:
        (port,) = services.free_ports(1)
        supervisor.start(open_s3.program(folder.run_folder, port, store))
        click.echo(f"S3 for the AI service: http://127.0.0.1:{port} (key and secret: local)")
        click.echo("Warning: any program on this machine can use that address. --public-url closes it.", err=True)
    elif store.is_our_own:
        (key, secret), path = garage.service_key(folder), folder.path / "ai-service.env"
        settings = {"ENDPOINT_URL": address.public_url, "REGION": store.region, "DEFAULT_REGION": store.region}
        settings |= {"ACCESS_KEY_ID": key, "SECRET_ACCESS_KEY": secret}
        write_private(path, "".join(f"AWS_{name}={value}\n" for name, value in settings.items()))
        click.echo(f"S3 for the AI service: {address.public_url} (key and secret: in {path})")


def _keep_running(folder: DataFolder, supervisor: Supervisor) -> NoReturn:
    """Restarts what dies, rotates the logs, and says when the state of the disk changes."""
    said = _HAS_ROOM
    while True:
        time.sleep(0.2)
        if (news := _state_of_the_disk(folder)) != said:
            click.echo(said := news, err=True)
        log_rotation.rotate(folder.path / "logs")
        for name in supervisor.restart_the_dead():
            click.echo(f"{name} stopped, and was started again. See {folder.path}/logs/{name}.log", err=True)


def _state_of_the_disk(folder: DataFolder) -> str:
    if disk.is_full(folder.path):
        return f"{_disk_is_full(folder)} Changes are refused until you free some space."
    return f"The disk of {folder.path} is nearly full. Free some space." if disk.is_low(folder.path) else _HAS_ROOM


@contextmanager
def _explaining_a_full_disk(folder: DataFolder) -> Iterator[None]:
    """Refuses to start on a full disk. If the disk fills during the start, it reports that as the failure's cause."""
    explanation = f"{_disk_is_full(folder)} Free some space, and start again."
    if disk.is_full(folder.path):
        raise CommandError(explanation)
    try:
        yield
    except Exception as error:
        if disk.is_full(folder.path):
            raise CommandError(f"{explanation}\n{error}") from error
        raise


def _disk_is_full(folder: DataFolder) -> str:
    return f"The disk of {folder.path} is full: it has under {disk.MIN_FREE_BYTES // 2**20} MiB, or no inode, left."


@contextmanager
def _until_signalled() -> Iterator[None]:
    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:  # A second Ctrl+C must not cut the shutdown short.
            signal.signal(number, signal.SIG_IGN)
        raise _Stop

    for number in _STOP_SIGNALS:
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores it.
            signal.signal(number, stop)
    with suppress(_Stop):
        yield


def _load_demo(
    folder: DataFolder, supervisor: Supervisor, base: Services, environment: dict[str, str], chosen_password: str | None
) -> None:
    click.echo("Loading the demo …", err=True)
    password = chosen_password or secrets.token_hex(8)
    with owner_transaction(base.owner_url) as tx:
        companies.enter(tx, "default")
        demo_admin = admin_account.checked("demo-admin", password)
        if users.find_by_name(tx, demo_admin.username):  # The last load was interrupted.
            accounts.restore_admin(tx, demo_admin)
        else:
            accounts.create(tx, None, demo_admin)
    command = lossy_output.command("label_infra.local.demo", str(folder.path / "demo-train.jsonl"))
    # The demo loads without a model, so that it costs nothing and is always the same.
    supervisor.run(
        Program("demo", command, environment | {"LABEL_DEMO_PASSWORD": password, "LABEL_AI_PROVIDER": "none"})
    )
    # A password that a person chose is not written down.
    folder.remember("demo_password", f"${admin_account.VARIABLE}" if chosen_password else password)


def api_processes() -> int:
    return min(max(workers.cores(), 2), 8)


def _api(folder: DataFolder, address: Address, environment: dict[str, str]) -> Program:
    options = [
        f"--bind=unix:{caddy.API_SOCKET}",
        f"--workers={api_processes()}",
        "--threads=64",  # The threads read requests, and wait for their turn at an instance.
        "--keep-alive=75",
        "--graceful-timeout=3",
        "--limit-request-line=8190",
        "--preload",
        "--no-control-socket",
    ]
    return Program(
        "api",
        lossy_output.command("gunicorn", *options, f"label_infra.local.site:application({str(folder.path)!r})"),
        environment,
        popen_options={"cwd": folder.run_folder},
        probe=lambda: caddy.probe(address, "/api/health"),
    )


def _print_ready(folder: DataFolder, address: Address, with_demo: bool) -> None:
    url = address.public_url
    if with_demo:
        click.echo("Demo users of company default: demo-admin, demo-reviewer, demo-annotator, demo-uploader")
        click.echo(f"Demo password: {folder.recall('demo_password')}")
        click.echo(f"Demo export:   {folder.path / 'demo-train.jsonl'}")
    for warning in address.warnings():
        click.echo(f"Warning: {warning}", err=True)
    if url != address.own_url:
        click.echo(f"Listening on {address.options.host}, port {address.listener.getsockname()[1]}")
    click.echo(f"Data and logs: {folder.path}")
    click.echo(f"Ready at {url} (open it in a browser; routes: {url}/api/openapi.json). Ctrl+C stops it.")
