"""`mcn settings`."""

import textwrap

import click

from mcn_lib.config import described_settings
from mcn_lib.errors import InputError


@click.command()
@click.argument("word", default="")
def settings(word: str) -> None:
    """Print every setting with its default and meaning, or only those with WORD in their name."""
    found = [setting for setting in described_settings() if word.casefold() in setting.key]
    if not found:
        raise InputError(f"No setting has {word!r} in its name. Run `mcn settings` to see them all.")
    for key, default, meaning in found:
        click.echo(f"{click.style(key, bold=True)} (default: {default})")
        click.echo(textwrap.indent(textwrap.fill(meaning, 76, break_on_hyphens=False), "    ") + "\n")


COMMANDS = (settings,)
