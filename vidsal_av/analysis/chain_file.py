"""Chain files: TOML that names filters and their parameters."""

import inspect
import pkgutil
import tomllib
from functools import cache
from importlib import import_module, resources
from pathlib import Path
from typing import Any, get_type_hints

from vidsal_av.core.errors import OptionError, suggestion
from vidsal_av.core.options import FileName, checked
from vidsal_av.core.text_file import check_version, folded, read_text

from . import filters as built_in
from .order import OrderError, check_order
from .step import Filter

VERSION = 1
ENTRY_POINTS = "vidsal_av.filters"
MOST_FILTERS = 64
_MOST_BYTES = 1 << 20
Table = dict[str, Any]


def built_in_chains() -> dict[str, Path]:
    files = (Path(str(file)) for file in resources.files("vidsal_av_chains").iterdir())
    return {file.stem: file for file in files if file.suffix == ".toml"}


def locate(name: FileName) -> Path:
    chains, path = built_in_chains(), Path(name)
    if isinstance(name, str) and name.strip().lower() in chains:
        return chains[name.strip().lower()]
    if not path.exists() and path.name == path.stem:
        raise OptionError(f"there is no chain or file '{name}': {suggestion(path.name.lower(), chains)}")
    return path


def read_tables(path: Path, model: FileName | None = None) -> list[Table]:
    """Each filter's table, with names in their plain spelling and the network's model as a full path."""
    try:
        document = folded(tomllib.loads(read_text(path, _MOST_BYTES)))
        check_version(document, VERSION)
    except (tomllib.TOMLDecodeError, RecursionError, OptionError) as error:
        raise OptionError(f"{path}: {error}") from None
    if key := next((key for key in document if key not in ("version", "filters")), None):
        raise OptionError(f"{path}: unknown key '{key}': {suggestion(key, ['version', 'filters'])}")
    tables = document.get("filters")
    if not isinstance(tables, list) or not 0 < len(tables) <= MOST_FILTERS:
        raise OptionError(f'{path}: list 1 to {MOST_FILTERS} filters, as in filters = [{{ name = "shots" }}, ...]')
    for place, table in enumerate(tables, 1):
        if not isinstance(table, dict) or not isinstance(table.get("name"), str):
            raise OptionError(f'{path}: filter {place} has no name: write it as {{ name = "shots" }}')
        table["name"] = table["name"].strip().lower().replace("-", "_").replace(" ", "_")
    networks = [table for table in tables if table["name"] == "network"]
    if model and not networks:
        raise OptionError(f"the chain {path.stem} has no network filter to give the model to")
    for table in networks:
        if model or isinstance(table.get("model"), str):
            table["model"] = str(Path(model or path.parent / table["model"]).absolute())
    return tables


def load_filters(name: FileName) -> list[Filter]:
    path = locate(name)
    return build_filters(read_tables(path), path)


def build_filters(tables: list[Table], path: Path) -> list[Filter]:
    filters = []
    for place, table in enumerate(tables, 1):
        try:
            filters.append(build_filter(table))
        except OptionError as error:
            raise OptionError(f"{path}: filter {place} ({table['name']}): {error}") from None
    try:
        check_order(filters)
    except OrderError as error:
        makers = [name for name in built_in_filters() if error.missing in map(str, _filter_class(name).adds)]
        mend = f": put {' or '.join(map(repr, makers))} ahead of that point" if makers else ""
        raise OptionError(f"{path}: {error}{mend}") from None
    return filters


def build_filter(table: Table) -> Filter:
    make = _filter_class(table["name"])
    parameters = inspect.signature(make).parameters
    hints = get_type_hints(make.__init__ if inspect.isclass(make) else make, include_extras=True)
    given = {key: value for key, value in table.items() if key != "name"}
    if key := next((key for key in given if key not in parameters), None):
        raise OptionError(f"unknown key '{key}': {suggestion(key, parameters)}")
    for key, parameter in parameters.items():
        if key not in given and parameter.default is parameter.empty:
            raise OptionError(f"'{key}' is missing")
    return make(**{key: checked(key, value, hints.get(key, Any)) for key, value in given.items()})


@cache
def built_in_filters() -> dict[str, str]:
    """Each one's module, by its name."""
    modules = pkgutil.walk_packages(built_in.__path__, f"{built_in.__name__}.")
    return {module.name.rpartition(".")[2]: module.name for module in modules if not module.ispkg}


def _filter_class(name: str) -> Any:
    """`saliency_flow` is the class SaliencyFlow in a file saliency_flow.py under filters/, or else an entry point."""
    if module := built_in_filters().get(name):
        return getattr(import_module(module), name.title().replace("_", ""))
    from importlib.metadata import entry_points  # Slow to import and to search, and seldom needed.

    registered = {point.name.lower().replace("-", "_"): point for point in entry_points(group=ENTRY_POINTS)}
    if name not in registered:
        raise OptionError(f"there is no such filter: {suggestion(name, [*built_in_filters(), *registered])}")
    return registered[name].load()
