"""Reading and writing `_garner/policy.md`.

A note with broken frontmatter is read as far as possible. The policy is not: a misspelt
`private_folders` would leak, so anything unexpected is an error.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import get_origin

import msgspec
import yaml

from garner.errors import PolicyError
from garner.rules.constitution import POLICY_PATH
from garner.rules.policy import SIGNATURE, Policy

MAX_POLICY_BYTES = 64 * 1024

_FRONTMATTER = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}
# As word processors, phones and other keyboards type them. Read literally, an entry would keep nothing out.
_HARD_SPACES = re.compile(r"(?:^|(?<=[-:,]))[ \xa0]++", re.MULTILINE)
_OTHER_COMMAS = re.compile("[;；，、]")
_KEEPING_OUT = {"private_folders", "protected_paths", "off_limits", "suppressed_sources"}
_KEYWORDS = {"ways", "contract_types", "language", "agents_may_write"}
_FOLDERS = {"inbox", "capture_folders", "private_folders"}
_TYPES = {field.name: field.type for field in msgspec.structs.fields(Policy)}
_WRITTEN = (
    "version", "inbox", "capture_folders", "private_folders", "ignore", "language", "signature", "protected_paths",
    "off_limits", "suppressed_sources", "retention_days", "worth_keeping", "proactive_delivery",
)  # fmt: skip

_EXPLANATION = """\
# Garner policy

The properties above are the rules for this vault. An edit applies on the next call, on every machine.
They can make Garner stricter. They can't make it cite what nobody vetted.

- `inbox`: where `garner capture` puts new notes.
- `capture_folders`: notes in these are never cited. A name matches at any depth and in any usual
  spelling (`00 Inbox`). Write `/Work/Drafts` for just one folder.
- `private_folders`: notes in these are cited to you and invisible to agents.
- `ignore`: files that Garner doesn't read at all, in the patterns of `.gitignore`.
- `language`: the language whose word endings search ignores, such as `english` or `german`.
- `signature`: the heading of a section that an agent adds. `version` is stamped below it.
- `protected_paths`: where agents may not write, in the same patterns.
- `off_limits`: words and phrases. Nothing that names one is staged, or taken from an agent.
- `suppressed_sources`: hosts, projects, senders and calendars that are neither imported nor cited.
- `retention_days`: unvetted conversations older than this are erased, unless a card rests on them.
- `worth_keeping`: what a dream pass may offer: `decision`, `fact`, `section`.
- `proactive_delivery`: whether Garner tells you what waits when an agent's session starts, and sends
  what `garner notify` was set up to send.

Beside this file, `dream.md` is the procedure for a dream pass, and `ingest.md` says which machine reads which logs.
"""


@lru_cache(16)  # most spaces of a server have the same policy
def parse_policy(data: bytes) -> Policy:
    with unusable_on_error(POLICY_PATH):
        settings = {name: _setting(name, node) for name, node in properties(data).items()}
        policy = msgspec.convert(settings, Policy, strict=False)
        policy.protects("any")  # compiles the patterns, which may be malformed
        if policy.signature != SIGNATURE:
            from garner.rules.policy_terms import check_signature

            check_signature(policy.signature)
        if policy.time_zone:
            from garner.rules.days import zone

            zone(policy.time_zone)
        return policy


def render_policy(policy: Policy) -> bytes:
    settings = {name: msgspec.to_builtins(getattr(policy, name)) for name in _WRITTEN}
    return f"---\n{yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)}---\n\n{_EXPLANATION}".encode()


@contextmanager
def unusable_on_error(path: str, consequence: str = "Nothing is cited or written") -> Iterator[None]:
    try:
        yield
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise PolicyError(f"{path} can't be used: {_cause(error)}. {consequence} until it is fixed.") from None


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it isn't saved as UTF-8"
    if isinstance(error, yaml.MarkedYAMLError):
        return f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
    return str(error).replace("$.", "") if isinstance(error, ValueError) else "its properties aren't readable YAML"


def text_of(data: bytes) -> str:
    if len(data) > MAX_POLICY_BYTES:
        raise ValueError(f"it is over {MAX_POLICY_BYTES // 1024} KB")
    return unicodedata.normalize("NFC", "\n".join(data.decode("utf-8-sig").splitlines()))


def prose_of(data: bytes) -> str:
    """What follows the properties."""
    text = text_of(data)
    return text[found.end() :].strip() if (found := _FRONTMATTER.match(text)) else text


def properties(data: bytes) -> dict[str, yaml.Node]:
    if not (frontmatter := _FRONTMATTER.match(text_of(data))):
        raise ValueError("it has no properties between two `---` lines at the top")
    source = _HARD_SPACES.sub(lambda spaces: " " * len(spaces[0]), frontmatter[1])
    if not isinstance(root := yaml.compose(source, yaml.BaseLoader), yaml.MappingNode):
        raise ValueError("its properties aren't lines of `name: value`")
    nodes: dict[str, yaml.Node] = {}
    for key, value in root.value:
        if (name := scalar(key).casefold().replace("-", "_")) in nodes:
            raise ValueError(f"line {key.start_mark.line + 1}: `{name}` is given twice")
        nodes[name] = value
    return nodes


def scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(f"line {node.start_mark.line + 1}: expected plain text here")
    return _unquoted(str(node.value))


def listed(node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.SequenceNode):
        return [item for item in map(_item, node.value) if item]
    text = scalar(node)
    if text and "," not in text and node.end_mark.line > node.start_mark.line:
        raise ValueError(f"line {node.start_mark.line + 1}: each entry of a list starts with a hyphen and a space")
    # People write a list on one line with commas, too. Read as one name, it would match no folder.
    return [item for item in map(_unquoted, text.split(",")) if item]


def _item(node: yaml.Node) -> str:
    mark = node.end_mark
    if not node.value and re.compile(r" +#\w").match(mark.buffer or "", mark.pointer or 0):
        raise ValueError(f"line {mark.line + 1}: an entry that starts with # needs quotes, or it is a comment")
    return scalar(node)


def _unquoted(text: str) -> str:
    text = text.strip()
    return (text[1:-1] if text[:1] + text[-1:] == "‘’" else text.strip("“”„«»")).strip()


def _setting(name: str, node: yaml.Node) -> object:
    if name not in _TYPES:
        raise ValueError(f"line {node.start_mark.line + 1}: `{name}` is not one of {', '.join(_TYPES)}")
    if get_origin(_TYPES[name]) is not tuple:
        return _spelled(name, scalar(node))
    items = listed(node)
    if name in _KEEPING_OUT:  # one that may be several entries counts both ways
        items += [_unquoted(part) for item in items for part in _OTHER_COMMAS.split(item) if part != item]
    return [_spelled(name, item) for item in items if item]


def _spelled(name: str, value: str) -> str:
    if _TYPES[name] is bool:
        return _SWITCHES.get(value.casefold(), value.casefold())
    if name in _FOLDERS:
        folder = re.sub(r"^\./", "/", value.replace("\\", "/")).rstrip("/*")
        return folder.removeprefix("/") if name == "inbox" else folder
    if name == "protected_paths":
        return re.sub(r"^\./", "/", re.sub(r"\\(?=\w|$)", "/", value))
    if name == "off_limits" and (link := re.fullmatch(r"\[\[(.+)\]\]", value)):
        return link[1]
    if name == "worth_keeping":
        return value.casefold().removesuffix("s")
    return value.casefold() if name in _KEYWORDS else value
