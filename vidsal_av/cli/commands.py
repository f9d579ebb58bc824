"""Commands are made from the jobs' own declarations, so that no option is declared twice."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import click
from click.shell_completion import get_completion_class

from vidsal_av.core.declarations import Parameter, from_flat, parameters_of
from vidsal_av.core.errors import OptionError, suggestion
from vidsal_av.jobs.catalogue import LEARNING_JOBS, VIDEO_JOBS, job_class

from .running import run

_JOBS = VIDEO_JOBS | {"batch": "Run a command on many files."} | LEARNING_JOBS
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
_PATH = click.Path(allow_dash=True, readable=False)


def _options(job: Any) -> list[click.Parameter]:
    return [_option(each) for each in parameters_of(job).values() if not each.python_only]


def _option(parameter: Parameter) -> click.Option:
    flag = f"--{parameter.name.replace('_', '-')}"
    text = parameter.help
    if parameter.type is bool:
        return click.Option([flag], is_flag=True, help=text)
    if parameter.default not in (None, ()):
        text += f"  [default: {parameter.default}]"
    once = None if get_origin(parameter.type) is Sequence else _once
    if get_origin(parameter.type) is Literal:
        choices = click.Choice(get_args(parameter.type), case_sensitive=False)
        return click.Option([flag], type=choices, multiple=True, callback=once, help=text)
    kind = _PATH if parameter.file else click.STRING
    return click.Option([flag], type=kind, multiple=True, callback=once, metavar=parameter.metavar or "N", help=text)


def _once(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[-1]} is given {len(values)} times, but takes one value")
    return values[0] if values else None


def _output(metavar: str, text: str) -> click.Option:
    return click.Option(
        ["-o", "--output"], type=_PATH, required=True, multiple=True, callback=_once, metavar=metavar, help=text
    )


def _command(name: str, job: Any, parameters: list[click.Parameter], make: Any) -> click.Command:
    def callback(quiet: bool, json: bool, **given: Any) -> int:
        return run(make(**{key: value for key, value in given.items() if value not in (None, ())}), quiet, json)

    parameters += [
        click.Option(["-q", "--quiet"], is_flag=True, help="No progress bar or notes; warnings and errors still show."),
        click.Option(["--json"], is_flag=True, help="Print the result as JSON."),
    ]
    return click.Command(name, _SETTINGS, callback, parameters, inspect.getdoc(job))


def _job_command(name: str) -> click.Command:
    job = job_class(name)
    parameters: list[click.Parameter] = [click.Argument(["input" if name in VIDEO_JOBS else "data"], type=_PATH)]
    if name != "evaluate":
        parameters.append(_output("FILE", "Where to write" + "; - is standard output" * (name in VIDEO_JOBS) + "."))
    return _command(name, job, parameters + _options(job), lambda **given: from_flat(job, given))


def _batch_command(name: str) -> click.Command:
    batch = job_class("batch")
    own = {parameter.name for parameter in _options(batch)}

    def make(inputs: tuple[str, ...], output: str, **given: Any) -> Any:
        options = {key: value for key, value in given.items() if key not in own}
        arguments = {"command": name, "inputs": inputs, "folder": output, "options": options}
        return from_flat(batch, {key: given[key] for key in own & given.keys()} | arguments)

    inputs = click.Argument(["inputs"], type=_PATH, nargs=-1, required=True)
    others = [option for option in _options(job_class(name)) if option.name not in own]
    parameters = [inputs, _output("FOLDER", "The folder to write into."), *_options(batch), *others]
    return _command(name, batch, parameters, make)


class _LazyGroup(click.Group):
    """Lists its commands without importing them."""

    def __init__(self, name: str, text: str, summaries: dict[str, str], build: Any) -> None:
        super().__init__(name, help=text, context_settings=_SETTINGS)
        self._summaries, self._build = summaries, build

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._summaries and not ctx.resilient_parsing:
            raise OptionError(f"there is no command '{cmd_name}': {suggestion(cmd_name, self._summaries)}")
        return self.commands.get(cmd_name) or (self._build(cmd_name) if cmd_name in self._summaries else None)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))


vidsal = _LazyGroup(
    "vidsal",
    "Find what matters in a video, and draw, crop, cut out or encode for it.\n\n"
    "Example: vidsal overlay clip.mp4 -o out.mp4",
    _JOBS | {"completion": "Print a shell's completion script."},
    _job_command,
)
click.version_option(package_name="vidsal-av")(vidsal)
vidsal.add_command(
    _LazyGroup(
        "batch",
        "Run a command on many files and folders, with that command's own options.\n\n"
        "Example: vidsal batch crop clips/ -o shorts/ --aspect 9:16",
        VIDEO_JOBS,
        _batch_command,
    )
)


@vidsal.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    Example: eval "$(vidsal completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(vidsal, {}, "vidsal", "_VIDSAL_COMPLETE").source())
