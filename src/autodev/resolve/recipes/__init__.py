"""What a toolchain takes beyond its attribute: overrides, wrappers, variables. Each recipe changes a `Draft`."""

from autodev.resolve.draft import Draft
from autodev.resolve.recipes import (
    android,
    bundles,
    environment,
    exact,
    features,
    loader,
    matching,
    python,
    runtimes,
    rust,
    services,
)
from autodev.resolve.recipes.runtimes import launcher
from autodev.resolve.wants import Wants

__all__ = ["apply", "attrs_for", "launcher"]


def attrs_for(wants: Wants) -> list[str]:
    """The further attributes that recipes will ask about, so that one evaluation can answer everything."""
    return [attr for module in (bundles, runtimes, rust) for attr in module.attrs_for(wants)]


def apply(draft: Draft, *, plain: bool) -> None:
    matching.apply(draft)
    rust.toolchain(draft, overlay=not plain)
    for recipe in exact.RECIPES:
        recipe(draft)
    if plain:
        bundles.without_modules(draft)
    else:
        for recipe in (*runtimes.RECIPES, *bundles.RECIPES, services.with_extensions, loader.wrap):
            recipe(draft)
        features.cross_prefixes(draft)
    for recipe in (python.apply, *environment.RECIPES, services.command):
        recipe(draft)
    android.compose(draft, plain=plain)
    features.apply(draft, plain=plain)
