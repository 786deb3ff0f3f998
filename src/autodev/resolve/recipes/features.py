"""What the rows of the table of features put into a shell."""

from autodev.core.notice import Notice
from autodev.core.version import parse_version
from autodev.resolve.draft import Draft
from autodev.resolve.tables import table
from autodev.resolve.wants import Wants

PLAYWRIGHT = "playwright-driver"


def attrs_for(wants: Wants) -> list[str]:
    return [PLAYWRIGHT] if "playwright" in wants.features else []


def features(draft: Draft) -> None:
    for name in draft.wants.features:
        feature = table("features")["feature"][name]
        draft.shell.hardening_disable += feature.get("hardening_disable", [])
        draft.shell.hook += feature.get("hook", [])


def playwright(draft: Draft) -> None:
    need, driver = draft.wants.features.get("playwright"), draft.known.get(PLAYWRIGHT)
    if not need or not driver:
        return
    draft.shell.env["PLAYWRIGHT_BROWSERS_PATH"] = f"pkgs.{PLAYWRIGHT}.browsers"
    draft.shell.env["PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS"] = '"true"'
    if need.version and (need.version.pin or need.version.spans[0].low)[:2] != parse_version(driver.version)[:2]:
        draft.warnings.append(
            Notice("resolve.playwright", place=need.evidence.place, wanted=need.version.text, found=driver.version)
        )


RECIPES = (features, playwright)
