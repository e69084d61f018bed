import inspect
import pkgutil
import re
from importlib import import_module

from followthrough.harness.hosts import adapters
from followthrough.harness.hosts.builtin import BuiltinHost


def adapter_classes():
    for found in pkgutil.walk_packages(adapters.__path__, f"{adapters.__name__}."):
        classes = inspect.getmembers(import_module(found.name), inspect.isclass)
        yield from (kind for _, kind in classes if kind.__module__ == found.name)


def private_names(kind):
    """Those that the class itself defines, assigns or reads."""
    return set(re.findall(r"(?:def |self\.|super\(\)\.)(_[a-z]\w*)", inspect.getsource(kind)))


def borrowed(kind):
    bases = (base for base in kind.__mro__[1:] if base.__module__.startswith("followthrough."))
    return {name for base in bases for name in private_names(base) & private_names(kind)}


class Meddling(BuiltinHost):
    async def _run_turn(self, text):
        return self._notes


def test_no_adapter_overrides_or_uses_what_is_private_to_another_class():
    classes = list(adapter_classes())
    assert any(issubclass(kind, BuiltinHost) for kind in classes)
    assert {kind: names for kind in classes if (names := borrowed(kind))} == {}
    assert borrowed(Meddling) == {"_run_turn", "_notes"}
