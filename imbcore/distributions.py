"""What is installed: the plugins' entry points, and the distributions that they come from."""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib import metadata

from imbcore.errors import ImbcoreError, notice

CORE = "imbcore"


def package_of(provider: str) -> str:
    """The top-level package of a module, or of an entry point's value."""
    return re.split(r"[.:]", provider, maxsplit=1)[0]


class Distributions:
    """A bundled plugin can also be installed alone. That copy is then the one which Python imports."""

    def __init__(self, groups: Iterable[str]) -> None:
        installed = metadata.entry_points()
        self.entry_points = [entry for group in groups for entry in installed.select(group=group)]
        self.by_package: dict[str, list[metadata.Distribution]] = defaultdict(list)
        for entry in self.entry_points:
            providers = self.by_package[package_of(entry.value)]
            if entry.dist is not None and entry.dist not in providers:
                providers.append(entry.dist)
        self._announced: set[str] = set()

    def version_of(self, package: str) -> str | None:
        """None for a plugin that has no distribution."""
        providers = self._installed_alone(package) or self.by_package.get(package)
        return providers[0].version if providers else None

    def check(self, imported: Iterable[str]) -> None:
        """Refuse those of these packages that hide a bundled plugin and are too old to stand in for it."""
        for package in imported:
            for alone in self._installed_alone(package):
                named, core_version = f"{alone.name} {alone.version}", metadata.version(CORE)
                if _series(alone.version) < _series(core_version):
                    raise ImbcoreError(
                        f"The plugin {named} ({package}) is too old for imbcore {core_version}, and hides the copy "
                        f"that comes with it. Upgrade it, or run: pip uninstall {alone.name}"
                    )
                if package not in self._announced:
                    self._announced.add(package)
                    notice(f"The plugin {named} is used in place of the copy that comes with imbcore.")

    @property
    def installed_twice(self) -> list[str]:
        return [package for package, providers in self.by_package.items() if len(providers) > 1]

    def _installed_alone(self, package: str) -> list[metadata.Distribution]:
        providers = self.by_package.get(package, [])
        if len(providers) < 2 or all(provider.name != CORE for provider in providers):
            return []
        return [provider for provider in providers if provider.name != CORE]


def _series(version: str) -> list[int]:
    """The major and the minor number. Bundled plugins use more of the core than the manual promises to keep."""
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
