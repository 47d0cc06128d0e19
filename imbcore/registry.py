"""From a name to what a plugin offers under it. Listing names imports no plugin."""

import importlib
import inspect
import operator
import sys
import threading
import traceback
from collections import defaultdict
from types import ModuleType
from typing import Any

import pluggy

from imbcore import hookspecs
from imbcore.distributions import Distributions, package_of
from imbcore.errors import ImbcoreError, notice, suggestion, with_article
from imbcore.lazy import lazy

API_VERSION = 1
"""A plugin may name the version that it was built for, as `IMBCORE_API` in its module."""
COMPONENT_KINDS = ("sampler", "selector", "encoder", "learner", "metric")
OFFERED_KINDS = (*COMPONENT_KINDS, "format", "report", "command")
GROUPS = {f"imbcore.{kind}s": kind for kind in (*OFFERED_KINDS, "listener", "reader", "explainer", "display")}


class Registry:
    """The names that entry points and registered plugins claim, and the plugins loaded so far."""

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("imbcore")
        self.manager.add_hookspecs(hookspecs)
        self._lock = threading.RLock()
        self._offers: dict[str, dict[tuple[str, str], Any]] = {}

    @lazy
    def distributions(self) -> Distributions:
        return Distributions(GROUPS)

    @lazy
    def claims(self) -> dict[str, dict[str, set[str]]]:
        """By kind and name, the providers that claim it: `module` or `module:Class`."""
        claims: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for entry in self.distributions.entry_points:
            claims[GROUPS[entry.group]].setdefault(entry.name, set()).add(entry.value)
        return claims

    def names(self, kind: str) -> list[str]:
        """The installed names of one kind.

        Parameters
        ----------
        kind
            "sampler", "selector", "encoder", "learner", "metric", "format", "report" or "command".

        Examples
        --------
        >>> "smote" in imbcore.names("sampler")
        True
        """
        return sorted(self.claims[kind])

    def kind_of(self, name: str) -> str | None:
        """The kind of the component that has this name, if any has."""
        return next((kind for kind in COMPONENT_KINDS if name in self.claims[kind]), None)

    def require_kind(self, name: str) -> str:
        if kind := self.kind_of(name):
            return kind
        known = [known for kind in COMPONENT_KINDS for known in self.names(kind)]
        raise ImbcoreError(f"There is no component named {name!r}. {suggestion(name, known)}")

    def get(self, kind: str, name: str) -> Any:
        """What is offered under this name. Only the plugin that claims it is imported."""
        module, _, attribute = self._provider(kind, name).partition(":")
        offers = self._load(module)
        if attribute and (kind, name) not in offers:
            return _named_offer(module, attribute, kind, name)
        if (kind, name) not in offers:
            raise ImbcoreError(
                f"The plugin {module} has an entry point for the {kind} {name!r}, "
                f"but its hook imbcore_{kind}s does not return it. Mend or reinstall the plugin."
            )
        return offers[kind, name]

    def _provider(self, kind: str, name: str) -> str:
        if name not in self.claims[kind]:
            if kind in COMPONENT_KINDS and (actual := self.kind_of(name)):
                raise ImbcoreError(
                    f"{name!r} is {with_article(actual)}, not {with_article(kind)}. `imbcore list {kind}s` shows those."
                )
            raise ImbcoreError(f"There is no {kind} named {name!r}. {suggestion(name, self.names(kind))}")
        namespace = COMPONENT_KINDS if kind in COMPONENT_KINDS else (kind,)
        providers = {provider for other in namespace for provider in self.claims[other].get(name, ())}
        if len(providers) > 1 and len(packages := sorted(set(map(package_of, providers)))) > 1:
            raise ImbcoreError(f"The plugins {' and '.join(packages)} both use the name {name!r}. Uninstall one.")
        return max(self.claims[kind][name])

    def register(self, plugin: object) -> None:
        """Add a plugin that has no package. One of the same name is replaced, so a notebook cell can run again.

        Parameters
        ----------
        plugin
            A module, a class or an object with hook implementations.

        Examples
        --------
        >>> class Printer:
        ...     @imbcore.hookimpl
        ...     def imbcore_run_started(self, method, total):
        ...         print(method, total)
        >>> imbcore.register(Printer)
        >>> result = imbcore.evaluate(imbcore.Pipeline(sampler="smote", learner="tree"), X, y, cv=2)
        smote + tree 2
        >>> imbcore.unregister(Printer)
        """
        label = _label(plugin)
        with self._lock:
            self.unregister(plugin)
            for kind, name in self._add(plugin() if isinstance(plugin, type) else plugin, label):
                self.claims[kind].setdefault(name, set()).add(label)

    def unregister(self, plugin: object) -> None:
        """Undo `register`, for the same `plugin`."""
        label = _label(plugin)
        with self._lock:
            for kind, name in self._offers.pop(label, {}):
                self.claims[kind][name].discard(label)
                if not self.claims[kind][name]:
                    del self.claims[kind][name]
            if self.manager.has_plugin(label):
                self.manager.unregister(name=label)

    @lazy
    def readers(self) -> Any:
        """The hooks, once the plugins that know how people write tables are loaded."""
        return self.hooks("reader")

    def hooks(self, kind: str) -> Any:
        """The hooks, once the plugins of one entry-point group are loaded."""
        for module in self._modules(kind):
            self._load(module)
        return self.manager.hook

    def load_listeners(self) -> None:
        """No run names a listener, so a broken one fails none."""
        for module in self._modules("listener"):
            try:
                self._load(module)
            except ImbcoreError as error:
                notice(str(error))

    def _modules(self, kind: str) -> list[str]:
        return sorted({provider.partition(":")[0] for claimed in self.claims[kind].values() for provider in claimed})

    def _load(self, module: str) -> dict[tuple[str, str], Any]:
        if module in self._offers:
            return self._offers[module]
        plugin = self._import(module)  # Outside the lock, which must not be held while waiting for Python's own.
        with self._lock:
            if module not in self._offers:
                for kind, name in self._add(plugin, module):
                    if package_of(module) not in map(package_of, self.claims[kind].get(name, ())):
                        notice(
                            f"The plugin {module} offers the {kind} {name!r} with no entry point. "
                            f"Add one and reinstall."
                        )
            return self._offers[module]

    def _import(self, module: str) -> object:
        self.distributions.check([package_of(module)])
        try:
            plugin = importlib.import_module(module)
        except ImbcoreError:
            raise
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            culprits = [*(frame.f_globals.get("__name__") for frame, _ in frames), getattr(error, "name", None)]
            self.distributions.check(package_of(culprit) for culprit in culprits if culprit)
            raise ImbcoreError(f"The plugin {module} failed to import: {error!r}. Mend or uninstall it.") from error
        self.distributions.check(package for package in self.distributions.installed_twice if package in sys.modules)
        return plugin

    def _add(self, plugin: object, label: str) -> dict[tuple[str, str], Any]:
        if (built_for := getattr(plugin, "IMBCORE_API", API_VERSION)) != API_VERSION:
            raise ImbcoreError(
                f"The plugin {label} was built for version {built_for} of imbcore's plugin API, and this is version "
                f"{API_VERSION}. Upgrade whichever of the two is older."
            )
        others = self.manager.get_plugins()
        try:
            self.manager.register(_hooks_of(plugin), label)
            self.manager.check_pending()
            self._offers[label] = {
                (kind, offer.name): offer
                for kind in OFFERED_KINDS
                for offers in self.manager.subset_hook_caller(f"imbcore_{kind}s", others)()
                for offer in offers
            }
        except Exception as error:
            if self.manager.has_plugin(label):
                self.manager.unregister(name=label)
            raise ImbcoreError(f"The plugin {label} is broken: {error}. Mend or uninstall it.") from error
        return self._offers[label]


def _hooks_of(plugin: object) -> object:
    """pluggy reads every attribute, which would import all that a lazy module lists."""
    if not isinstance(plugin, ModuleType):
        return plugin
    hooks = ModuleType(plugin.__name__)
    vars(hooks).update({name: value for name, value in vars(plugin).items() if inspect.isfunction(value)})
    return hooks


def _named_offer(module: str, attribute: str, kind: str, name: str) -> Any:
    """What an entry point names. A class that has no name of its own takes the entry point's."""
    try:
        offer = operator.attrgetter(attribute)(sys.modules[module])
    except AttributeError as error:
        raise ImbcoreError(
            f"The plugin {module} has no {attribute}, which its entry point for the {kind} {name!r} names. "
            f"Mend or reinstall the plugin."
        ) from error
    if getattr(offer, "name", None) == "":
        offer.name = name
    if getattr(offer, "name", name) != name:
        raise ImbcoreError(f"The entry point {name!r} of {module} names {attribute}, which is called {offer.name!r}.")
    return offer


def _label(plugin: object) -> str:
    return str(getattr(plugin, "__name__", type(plugin).__name__))


registry = Registry()
register = registry.register
unregister = registry.unregister
names = registry.names
