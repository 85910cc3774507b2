"""The `mcn` command. Heavy libraries are imported inside the commands, so that a mistake is reported at once."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from mcn_lib import logs
from mcn_lib.cli.disks import disk_fault
from mcn_lib.collector import collector_paused
from mcn_lib.errors import InputError
from mcn_lib.version import __version__

_MODULES = ("models", "training", "scoring", "reporting", "exports", "settings")


class _Commands(click.Group):
    """Imports its modules only until one has the command, so that `mcn normalize` starts soon."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._import_up_to(cmd_name)
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._import_up_to(None)
        return super().list_commands(ctx)

    @collector_paused()
    def _import_up_to(self, wanted: str | None) -> None:
        for module in _MODULES:
            if wanted not in self.commands:
                for command in importlib.import_module(f"{__name__}.{module}").COMMANDS:
                    self.add_command(command)


@click.group(cls=_Commands)
@click.version_option(__version__)
def mcn() -> None:
    """Map what patients write to the concepts of a medical terminology."""
    logs.show_progress()


@contextmanager
def exit_on_input_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        click.echo(f"mcn: {error}", err=True)
        sys.exit(2)
    except Exception as error:
        if not (fault := disk_fault(error)):
            raise
        click.echo(f"mcn: {fault}", err=True)
        sys.exit(2)


def main(arguments: Sequence[str] | None = None) -> None:
    with exit_on_input_error():
        mcn(arguments, prog_name="mcn")
