import sys
import textwrap

import pytest

import imbcore
from imbcore.registry import COMPONENT_KINDS, OFFERED_KINDS, Registry, registry

SAMPLER = """
    import imbcore

    @imbcore.component("{name}")
    class Mine(imbcore.OverSampler):
        def grow(self, data, pool, rng):
            return imbcore.Plan.copy(pool.rows[pool.seeds(rng)])

    @imbcore.hookimpl
    def {hook}():
        return [Mine]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a distribution as pip would."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(module, entry_points, source=None, version="1.0"):
        info = tmp_path / f"dist_{len(modules)}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: dist_{len(modules)}\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(entry_points)
        if source:
            (tmp_path / f"{module}.py").write_text(textwrap.dedent(source))
        modules.append(module if source else "")
        return Registry()

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def sampler_plugin(install, name="mine", entry="mine", hook="imbcore_samplers", extra=""):
    return install("theirs", f"[imbcore.samplers]\n{entry} = theirs\n", SAMPLER.format(name=name, hook=hook) + extra)


def test_a_plugin_is_imported_only_when_named(install):
    fresh = sampler_plugin(install)
    assert "mine" in fresh.names("sampler")
    fresh.get("sampler", "smote")
    assert "theirs" not in sys.modules
    assert fresh.get("sampler", "mine").name == "mine"


def test_a_broken_plugin_fails_only_the_runs_that_name_it(install):
    fresh = install("theirs", "[imbcore.samplers]\nmine = theirs\n", "import no_such_library")
    with pytest.raises(imbcore.ImbcoreError, match=r"theirs failed to import.*no_such_library"):
        fresh.get("sampler", "mine")
    assert fresh.get("sampler", "smote").name == "smote"


def test_a_misspelt_hook_shows(install):
    fresh = sampler_plugin(install, hook="imbcore_sampler")
    with pytest.raises(imbcore.ImbcoreError, match="unknown hook 'imbcore_sampler'"):
        fresh.get("sampler", "mine")
    assert fresh.get("sampler", "smote").name == "smote"


def test_entry_points_and_hooks_must_agree(install):
    fresh = sampler_plugin(install, name="other")
    with pytest.warns(imbcore.Notice, match="no entry point"), pytest.raises(imbcore.ImbcoreError, match="not return"):
        fresh.get("sampler", "mine")


def test_a_clash_across_kinds_names_both_plugins(install):
    fresh = sampler_plugin(install, name="f1", entry="f1")
    with pytest.raises(imbcore.ImbcoreError, match="imbcore_metrics and theirs"):
        fresh.get("metric", "f1")


def test_an_entry_point_may_name_a_class_which_then_needs_neither_hook_nor_name(install):
    source = SAMPLER.format(name="", hook="unused").replace("@imbcore.hookimpl", "")
    fresh = install(
        "theirs", "[imbcore.samplers]\nmine = theirs:Mine\nother = theirs:Mine\nlost = theirs:Lost\n", source
    )
    assert fresh.get("sampler", "mine").name == "mine"
    with pytest.raises(imbcore.ImbcoreError, match="names Mine, which is called 'mine'"):
        fresh.get("sampler", "other")
    with pytest.raises(imbcore.ImbcoreError, match="has no Lost"):
        fresh.get("sampler", "lost")


def test_a_bundled_plugin_that_is_installed_alone_is_announced(install):
    fresh = install("imbcore_metrics", "[imbcore.metrics]\nf1 = imbcore_metrics:F1\n")
    with pytest.warns(imbcore.Notice, match="dist_0 1.0 is used in place of the copy"):
        assert fresh.get("metric", "f1").name == "f1"


@pytest.mark.parametrize(("kind", "name"), [("selector", "cluster"), ("sampler", "cluster-centroids")])
def test_one_that_is_too_old_is_refused_by_name_also_where_another_builds_on_it(install, kind, name):
    fresh = install("imbcore_selectors", "[imbcore.selectors]\ncluster = imbcore_selectors\n", version="0.1.0")
    with pytest.raises(imbcore.ImbcoreError, match=r"dist_0 0.1.0 \(imbcore_selectors\) is too old.*pip uninstall"):
        fresh.get(kind, name)


def test_a_plugin_for_another_api_is_refused(install):
    with pytest.raises(imbcore.ImbcoreError, match=r"theirs was built for version 99 .* this is version 1"):
        sampler_plugin(install, extra="    IMBCORE_API = 99").get("sampler", "mine")


def test_a_broken_listener_gives_a_notice(install):
    with pytest.warns(imbcore.Notice, match="theirs failed to import"):
        install("theirs", "[imbcore.listeners]\ntracker = theirs\n", "1 / 0").load_listeners()


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [("sampler", "smoet", "Did you mean 'smote'"), ("learner", "SVM", "'svm'"), ("learner", "sds", "is a sampler")],
)
def test_a_wrong_name_gets_the_nearest(kind, name, message):
    with pytest.raises(imbcore.ImbcoreError, match=message):
        registry.get(kind, name)


def test_a_plugin_without_a_package_can_be_registered_again():
    def notebook_cell(value):
        @imbcore.component("answer")
        class Answer(imbcore.Metric):
            def measure(self, outcome):
                return value

        class Plugin:
            @imbcore.hookimpl
            def imbcore_metrics(self):
                return [Answer]

        imbcore.register(Plugin())
        return Plugin

    notebook_cell(0.25)
    plugin = notebook_cell(0.5)
    assert imbcore.metric("answer").compute([0, 1], [0, 1]) == 0.5
    imbcore.unregister(plugin)
    assert "answer" not in imbcore.names("metric")


def test_every_bundled_entry_point_loads_and_names_are_unique():
    for kind in OFFERED_KINDS:
        assert [registry.get(kind, name).name for name in registry.names(kind)] == registry.names(kind)
    names = [name for kind in COMPONENT_KINDS for name in registry.names(kind)]
    assert len(names) == len(set(names))
