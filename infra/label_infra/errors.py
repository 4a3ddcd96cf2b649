import click


class CommandError(click.ClickException):
    """Shown without a traceback. The message names the cause and the remedy."""
