"""Sphinx's settings for `make docs`. The pages are plain Markdown, so all that only a site needs is added here."""

import argparse
import inspect
import os
import pkgutil
import re
import typing
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext.autodoc.mock import mock

import cross_env
import cross_env.integrations
from cross_env.agents.agent import NetworkAgent
from cross_env.cli import _parser
from cross_env.envs.aec import CrossDominoesEnv
from cross_env.envs.parallel import CrossDominoesParallelEnv
from cross_env.single_seat import SingleSeatEnv, SingleSeatVectorEnv

project, release = "Cross Dominoes", cross_env.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "models/README.md"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions, myst_heading_anchors = ["html_image"], 4
python_use_unqualified_type_names = True
default_role, smartquotes, highlight_language = "literal", False, "none"

autodoc_mock_imports = ["ray", "tensordict", "tianshou", "torchrl"]
autodoc_member_order, autodoc_inherit_docstrings, autoclass_content = "bysource", False, "both"
python_maximum_signature_line_length, toc_object_entries_show_parents = 100, "hide"

html_theme = "furo"  # it fetches no font and no script from elsewhere
html_title = f"{project} {release}"
html_show_copyright = html_copy_source = False


def _contents(readme: str) -> Iterator[str]:
    """The sidebar is the README's table of the manual."""
    for purpose, links in re.findall(r"^\| (.*?) \| (.*\]\(.*) \|$", readme.partition("## Manual")[2], re.MULTILINE):
        pages = re.findall(r"\]\(([^)#]*\.md)\)", links)
        yield "\n".join(["```{toctree}", ":hidden:", f":caption: {purpose}", *pages, "```"])


def _ours(value: object) -> bool:
    return inspect.isclass(value) and value.__module__.startswith("cross_env.")


def _members(kind: type) -> list[str]:
    """Inherited ones too, unless they are another library's."""
    names = (name for base in filter(_ours, kind.__mro__) for name in (*inspect.get_annotations(base), *vars(base)))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def _entry(module: str, name: str, value: object, made_by_users: bool = True) -> str:
    name += "" if made_by_users and value is not cross_env.View else "()"  # which hides a private constructor
    directive = "autoclass" if inspect.isclass(value) else "autofunction"
    members = f"   :undoc-members:\n   :members: {', '.join(_members(value))}\n" if _ours(value) else ""
    return f"```{{eval-rst}}\n.. currentmodule:: {module}\n\n.. {directive}:: {name}\n{members}```"


def _classes_in(annotation: Any) -> Iterator[type]:
    if _ours(annotation):
        yield annotation
    for part in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from _classes_in(part)


def _api() -> Iterator[str]:
    adapters = pkgutil.iter_modules(cross_env.integrations.__path__, "cross_env.integrations.")
    with mock(autodoc_mock_imports):
        modules = [cross_env, *(import_module(adapter.name) for adapter in adapters)]
    for module in modules:
        if names := sorted(set(module.__all__) - {"__version__"}, key=str.lower):
            yield f"## {module.__name__}"
            yield from (_entry(module.__name__, name, getattr(module, name)) for name in names)

    yield "## Gymnasium\n\n`gymnasium.make` and `make_vec` pass their keywords to these."
    yield from (_entry(kind.__module__, kind.__name__, kind) for kind in (SingleSeatEnv, SingleSeatVectorEnv))

    yield "## What you are given\n\nCalls return these, or hand them to a callback. They are not made by hand."
    public = [getattr(cross_env, name) for name in cross_env.__all__ if name != "__version__"]
    found = [*public, NetworkAgent, CrossDominoesEnv, CrossDominoesParallelEnv]
    found += _classes_in(inspect.get_annotations(cross_env.train)["callback"])
    for value in found:
        methods = [getattr(value, name, None) for name in _members(value)] if _ours(value) else [value]
        returned = [inspect.get_annotations(method).get("return") for method in methods if inspect.isfunction(method)]
        fields = inspect.get_annotations(value).items() if _ours(value) else []
        kinds = [*returned, *(kind for name, kind in fields if not name.startswith("_"))]
        found += dict.fromkeys(one for kind in kinds for one in _classes_in(kind) if one not in found)
    yield from (_entry(kind.__module__, kind.__name__, kind, False) for kind in found[len(public) :])
    yield "## JavaScript\n\n```{literalinclude} ../clients/javascript/index.d.ts\n:language: typescript\n```"


def _commands() -> Iterator[str]:
    os.environ |= {"COLUMNS": "86", "NO_COLOR": "1"}
    (commands,) = (action for action in _parser()._actions if isinstance(action, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        yield f"## {name}\n\n```\n{parser.format_help()}```"


def _complete(_: Sphinx, page: str, source: list[str]) -> None:
    added = {"README": _contents(source[0]), "docs/api": _api(), "docs/commands": _commands()}
    source[0] = "\n\n".join([source[0], *added.get(page, [])])


def _write_index(app: Sphinx, error: Exception | None) -> None:
    if not error:
        (app.outdir / "index.html").write_bytes((app.outdir / f"{root_doc}.html").read_bytes())


def setup(app: Sphinx) -> None:
    app.connect("source-read", _complete)
    app.connect("build-finished", _write_index)
