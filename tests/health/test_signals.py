"""Every action and every kind of record has a writer and a reader. The source is read, so no list can go stale."""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path

import garner
from garner.rules.constitution import Action
from garner.store.change import Body, Change

SOURCES = {
    ".".join(("garner", *file.relative_to(garner.__path__[0]).with_suffix("").parts)): ast.parse(file.read_bytes())
    for file in Path(garner.__path__[0]).rglob("*.py")
}
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
FRONT_ENDS = ("garner.cli", "garner.mcp", "garner.web")  # they may not import the store
# These are read without decoding their class, by this code.
READ_OTHERWISE = {
    "distrust": ("garner.index.evidence", "Distrust.kind"),
    "harvest": ("garner.upkeep.harvest.__init__", "of_kind(db, WALK)"),
    "merge": ("garner.knowledge.entities", "WHERE kind = 'merge'"),
}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


@cache
def calls(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def arguments(call):
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def written_actions(trees):
    """Those given to `Change`, or to a function or class that makes one of its own parameter."""
    makers = {"Change", "Event"}
    for function in (node for tree in trees for node in ast.walk(tree) if isinstance(node, DEFINITIONS)):
        if any(name_of(call.func) == "Change" and isinstance(call.args[-1], ast.Name) for call in calls(function)):
            makers.add(function.name)
    made = (call for tree in trees for call in calls(tree) if name_of(call.func) in makers)
    parts = (node for call in made for node in ast.walk(call) if isinstance(node, ast.Attribute))
    return {node.attr for node in parts if name_of(node.value) == "Action"}


@cache
def imported(tree):
    froms = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {f"{node.module}.{one.name}" for node in froms for one in node.names}


def uses(module, name, sources):
    """Whether the class is built, and whether it is decoded, in its module or one that imports it."""
    built = read = False
    for other, tree in sources.items():
        if other != module and not imported(tree) & {f"{module}.{name}", module}:
            continue
        for call in calls(tree):
            built |= ast.unparse(call.func).removesuffix(".of").rpartition(".")[2] == name
            read |= name_of(call.func) != "isinstance" and name in map(name_of, arguments(call))
        for node in ast.walk(tree):  # a table of the kinds that a projector decodes
            if isinstance(node, ast.DictComp) and name_of(node.key) == "kind":
                read |= name in map(name_of, ast.walk(node))
            if isinstance(node, ast.Dict):
                read |= name in map(name_of, node.values)
    return built, read


def record_kinds():
    for module, tree in SOURCES.items():
        if any(isinstance(node, ast.ClassDef) and node.bases for node in tree.body) and not module.startswith(
            FRONT_ENDS
        ):
            import_module(module.removesuffix(".__init__"))
    found = Body.__subclasses__()
    for kind in found:
        found += kind.__subclasses__()
    return [kind for kind in found if "kind" in vars(kind) and kind.__module__ in SOURCES]


def test_every_action_has_a_writer():
    assert {action.name for action in Action} - written_actions(SOURCES.values()) == set()


def test_every_action_is_read_back(brain):
    for action in set(Action) - {Action.INIT}:
        brain.policy()
        brain._spaces[0].commit(change := Change(brain.actor, action))
        assert [entry.id for entry in brain.log(action=action)] == [change.id]


def test_every_kind_of_record_has_a_writer_and_a_reader():
    kinds = record_kinds()
    assert len({kind.kind for kind in kinds}) == len(kinds) > 30
    found = {kind.kind: uses(kind.__module__, kind.__name__, SOURCES) for kind in kinds}
    assert [kind for kind, (built, _) in found.items() if not built] == []
    assert {kind for kind, (_, read) in found.items() if not read} - set(READ_OTHERWISE) == set()
    assert [kind for kind, (module, code) in READ_OTHERWISE.items() if code not in ast.unparse(SOURCES[module])] == []


def test_the_check_can_fail():
    assert written_actions([ast.parse("actor.require(Action.MUTE); Change(actor, Action.TEND)")]) == {"TEND"}
    assert uses("m", "Note", {"m": ast.parse("change.add(Note(1))")}) == (True, False)
    assert uses("m", "Note", {"m": ast.parse("decode(body, type=Note)"), "n": ast.parse("Note(1)")}) == (False, True)
