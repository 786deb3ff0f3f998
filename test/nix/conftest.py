import pytest

from autodev.needs import Evidence, Naming, Need
from autodev.resolve.plan import Requirement
from autodev.shell import Package
from autodev.versions import Constraint


@pytest.fixture
def require():
    """`require("node", "nodejs", "22")` asks for a command from a package; with no command, for a library."""

    def make(command, pname, pin=None, systems=None):
        version = Constraint.pinned(pin) if pin else None
        naming = Naming.COMMAND if command else Naming.PKG_CONFIG
        need = Need(naming, command or pname, Evidence("manifest", 3, "asks for it"), version)
        return Requirement(need, Package(pname, "", "", systems=systems), frozenset({pname}), command, version)

    return make
