"""Importing by name: the user's own code as `module:name`, and our own large modules."""

import gc
import importlib
import re
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

OBJECT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def describe(error: Exception) -> str:
    """An error in the user's code, with the place that a traceback would have ended on."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if frame.filename.startswith("<") else f" ({frame.filename}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}{place}"


def call_own(function: Callable[[Any], Any], argument: object, role: str) -> Any:
    try:
        return function(argument)
    except ValueError as error:  # the command shows these without a traceback
        error.add_note(f"(in {role}: {describe(error)})")
        raise


def import_for_good(module: str) -> None:
    """For a process of our own. The collector would spend a second on torch's objects, as they load and at exit."""
    if module not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(module)
            gc.freeze()
        finally:
            gc.enable()


def import_object(name: str) -> Any:
    module_name, attribute = name.split(":")
    # A console script, unlike `python`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:  # the user's code can raise anything
        raise ValueError(f"cannot import {module_name!r} for {name}: {describe(error)}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise ValueError(f"the module {module_name!r} has no {attribute!r}") from None
