"""The `label-backend` command."""

import click

from label_backend import __version__
from label_infra.client.commands import COMMANDS


class _Commands(click.Group):
    """An operator's commands import most of the product, which a client's need not wait for."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or _of_operators().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *_of_operators().commands]


def _of_operators() -> click.Group:
    from label_infra.operator_commands import commands

    return commands


@click.group(cls=_Commands, commands=COMMANDS)
@click.version_option(__version__, prog_name="label-backend")
def main() -> None:
    """From documents to reviewed facts, question-answer pairs and GLM training data."""
