"""Which of our methods to score, and with which options."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, get_type_hints

from wenmai.core.errors import UsageError
from wenmai.graph.solvers import SolverOptions

# Each written as "textrank,damping=0.9", or a dict from a name of your choice to keyword options.
Methods: TypeAlias = Iterable[str] | Mapping[str, Mapping[str, Any]]

EVERY_METHOD = "all"
SOLVER_SETTINGS: dict[str, Callable[[str], object]] = get_type_hints(SolverOptions)


@dataclass(frozen=True, slots=True)
class MethodTable:
    """A job's methods and their settings."""

    methods: Sequence[str]
    settings: Mapping[str, Callable[[str], object]]  # each with the function that reads its value
    only_for: Mapping[str, Collection[str]]  # the methods that take a setting, where not all do

    def choose(self, methods: Methods, shared: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Each row's name and options. A shared option goes to the rows that take it and do not set it."""
        if isinstance(methods, Mapping):
            rows = {name: dict(options) for name, options in methods.items()}
        else:
            rows = {name: self._parsed(name) for name in self.listed(methods)}
        for setting, value in shared.items():
            self._check_setting(setting)
            allowed = self.only_for.get(setting, self.methods)
            takers = [options for options in rows.values() if self._method_of(options) in allowed]
            if not takers:
                raise UsageError("evaluation.setting_needs_method", name=setting, methods=list(allowed))
            for options in takers:
                options.setdefault(setting, value)
        return rows

    def listed(self, methods: Iterable[str]) -> list[str]:
        given = [methods] if isinstance(methods, str) else methods
        return [name for entry in given for name in (self.methods if entry == EVERY_METHOD else [entry])]

    def _check_setting(self, setting: str) -> None:
        if setting not in self.settings:
            raise UsageError("evaluation.unknown_setting", name=setting, choices=list(self.settings))

    def _method_of(self, options: Mapping[str, Any]) -> object:
        return options.get("method", "textrank" if options.keys() & self.only_for.keys() else "default")

    def _parsed(self, written: str) -> dict[str, Any]:
        method, *pieces = written.split(",")
        if (method := method.strip()) not in self.methods:
            raise UsageError("evaluation.unknown_method", name=method, choices=list(self.methods))
        texts: dict[str, str] = {}
        setting = None
        for piece in pieces:
            if "=" in piece:
                name, text = piece.split("=", 1)
                setting = name.strip().lstrip("-").replace("-", "_")
                self._check_setting(setting)
                texts[setting] = text.strip()
            elif setting in ("pos", "query"):  # their values may hold commas
                texts[setting] += f",{piece}"
            else:
                raise UsageError("evaluation.not_a_setting", method=written, piece=piece)
        options: dict[str, Any] = {"method": method}
        for setting, text in texts.items():
            try:
                options[setting] = self.settings[setting](text)
            except ValueError:
                raise UsageError("evaluation.bad_setting", method=written, value=text, name=setting) from None
        return options
