"""Variables, hooks and advice that make the chosen tools work."""

from autodev.core.notice import Notice
from autodev.flake import hook
from autodev.resolve.draft import Draft


def toolchains(draft: Draft) -> None:
    """Keep each package manager on the shell's toolchain, unless nixpkgs lacks the version that the project needs."""
    env = draft.shell.env
    if (go := draft.tool("go")) and go.version == go.versions.firm:
        env["GOTOOLCHAIN"] = '"local"'
    if java := draft.tool("java"):
        env["JAVA_HOME"] = java.text if java.text.endswith("WithLibraries") else f"{java.operand}.home"
    if dotnet := draft.tool("dotnet"):
        at_top = (release := draft.release(dotnet)) and release.number < "24.11"
        env["DOTNET_ROOT"] = f'"${{{dotnet.text}}}{"" if at_top else "/share/dotnet"}"'
    if draft.tool("R"):
        draft.shell.hook.append(hook.folder("R_LIBS_USER", ".r-library"))
        draft.notes.append(Notice("resolve.r-library"))
    if "npm-link" in draft.wants.features and draft.tool("node"):
        draft.shell.hook += [
            hook.folder("NPM_CONFIG_PREFIX", ".npm-global"),
            'export PATH="$PATH:$NPM_CONFIG_PREFIX/bin"',
        ]
    if draft.tool("ruby"):
        draft.shell.hook += [hook.folder("GEM_HOME", ".gems"), 'export PATH="$PATH:$GEM_HOME/bin"']
        draft.notes.append(Notice("resolve.gems"))


RECIPES = (toolchains,)
