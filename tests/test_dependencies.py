"""pyproject.toml pins what we use, and constraints.txt all that comes with it. `make constraints` updates that."""

import re
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.live import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
NEEDED = [Requirement(line) for line in PROJECT["dependencies"]]
DIRECT = NEEDED + [Requirement(line) for line in PROJECT["optional-dependencies"]["test"]]


def constraints():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    return {pin.name: pin.specifier for pin in pins if not pin.marker or pin.marker.evaluate()}


def with_all_they_require():
    """As the installed packages say, on this platform."""
    found, waiting = {}, list(DIRECT)
    while waiting:
        wanted = waiting.pop()
        if (key := (canonicalize_name(wanted.name), frozenset(wanted.extras))) not in found:
            found[key] = metadata.distribution(wanted.name)
            for each in map(Requirement, found[key].requires or ()):
                if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in {"", *wanted.extras}):
                    waiting.append(each)
    return {name: distribution for (name, _), distribution in found.items()}


def test_the_constraints_agree_with_pyproject_and_pin_every_package():
    pins = constraints()
    assert [each.name for each in DIRECT if pins.get(canonicalize_name(each.name)) != each.specifier] == []
    installed = with_all_they_require()
    assert [name for name, each in installed.items() if each.version not in pins.get(name, ())] == []


def test_no_package_is_under_the_agpl():
    def licences(about):
        """`License` may hold a whole text, and the GPL's mentions the AGPL."""
        return f"{about.get('License-Expression')} {about.get('License', ''):.100} {about.get_all('Classifier')}"

    installed = with_all_they_require()
    assert [name for name, each in installed.items() if re.search("(?i)agpl|affero", licences(each.metadata))] == []


def test_each_dependency_is_imported_or_named_in_the_settings():
    packages = ("accounts", "billing", "retrieval", "tenants", "tutor")
    source = "\n".join(path.read_text() for name in packages for path in (CHECKOUT / name).rglob("*.py"))
    modules = {*re.findall(r"(?m)^ *(?:from|import) (\w+)", source)}
    modules.update(re.findall(r'"(\w+)[."]', (CHECKOUT / "tutor" / "site" / "settings.py").read_text()))
    providers = metadata.packages_distributions()
    used = {canonicalize_name(name) for module in modules for name in providers.get(module, ())}
    assert [each.name for each in NEEDED if canonicalize_name(each.name) not in used] == []
