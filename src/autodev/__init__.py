"""Write a checked Nix flake for a project.

The names in `__all__` are the public API, which docs/api.md describes. It lists the few others too.
"""

__version__ = "0.1.0"

__all__ = [
    "AutodevError",
    "Change",
    "CheckReport",
    "Drift",
    "EditReport",
    "Finding",
    "FoundPackage",
    "InputError",
    "Offer",
    "PlanReport",
    "ProveReport",
    "Result",
    "SearchReport",
    "Stale",
    "StepReport",
    "Suggestion",
    "UnavailableError",
    "UnmetNeed",
    "UpdateReport",
    "add",
    "check",
    "fix",
    "generate",
    "plan",
    "prove",
    "remove",
    "search",
    "update",
]

TYPE_CHECKING = False  # importing `typing` would slow every start

if TYPE_CHECKING:
    from autodev.api import add, check, fix, generate, plan, prove, remove, search, update
    from autodev.api.reports import CheckReport, EditReport, ProveReport, UpdateReport
    from autodev.commands.check import Drift, Stale
    from autodev.commands.generate import Result, Suggestion
    from autodev.commands.plan import Finding, PlanReport
    from autodev.commands.proving import StepReport
    from autodev.commands.search import FoundPackage, SearchReport
    from autodev.commands.unmet import UnmetNeed
    from autodev.commands.update import Change
    from autodev.core.errors import AutodevError, InputError, UnavailableError
    from autodev.resolve.offers import Offer
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'autodev' has no attribute {name!r}")
        from autodev import api

        return getattr(api, name)

    def __dir__():
        return [*__all__, "__version__"]
