"""A step of the main job, and the options that it depends on."""

import inspect
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from earmark.pipeline.options import Options

_Outcome = TypeVar("_Outcome")


class Stage(Generic[_Outcome]):
    """Wraps a function whose keyword-only parameters are options. It is given those, and can see no others.

    The cache's keys, a result's settings and what a library must redo all follow from these declarations.
    """

    def __init__(self, function: Callable[..., _Outcome]) -> None:
        self._function = function
        parameters = inspect.signature(function).parameters.values()
        self.options = frozenset(one.name for one in parameters if one.kind is one.KEYWORD_ONLY)

    def settings(self, options: Options) -> dict[str, Any]:
        return {name: getattr(options, name) for name in sorted(self.options)}

    def __call__(self, options: Options, *inputs: object) -> _Outcome:
        return self._function(*inputs, **self.settings(options))
