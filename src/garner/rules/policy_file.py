"""Reading and writing `_garner/policy.md`.

A note with broken frontmatter is read as far as possible. The policy is not: a misspelt
`private_folders` would leak, so anything unexpected is an error.
"""

import re
import unicodedata
from typing import get_origin

import msgspec
import yaml

from garner.errors import PolicyError
from garner.rules.constitution import POLICY_PATH
from garner.rules.policy import Policy

MAX_POLICY_BYTES = 64 * 1024

_FRONTMATTER = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_KEYWORDS = {"ways", "contract_types", "language", "agents_may_write"}
_FOLDERS = {"inbox", "capture_folders", "private_folders"}
_TYPES = {field.name: field.type for field in msgspec.structs.fields(Policy)}

_EXPLANATION = """\
# Garner policy

The properties above are the rules for this vault. An edit applies on the next call, on every machine.
They can make Garner stricter. They can't make it cite what nobody vetted.

- `inbox`: where `garner capture` puts new notes.
- `capture_folders`: notes in these are never cited. A name matches at any depth and in any usual
  spelling (`00 Inbox`). Write `/Work/Drafts` for just one folder.
- `private_folders`: notes in these are cited to you and invisible to agents.
- `ignore`: files that Garner doesn't read at all, in the patterns of `.gitignore`.
"""


def parse_policy(data: bytes) -> Policy:
    if len(data) > MAX_POLICY_BYTES:
        raise _refusal(f"it is over {MAX_POLICY_BYTES // 1024} KB")
    try:
        text = unicodedata.normalize("NFC", "\n".join(data.decode("utf-8-sig").splitlines()))
        if not (frontmatter := _FRONTMATTER.match(text)):
            raise _refusal("it has no properties between two `---` lines at the top")
        return msgspec.convert(_settings(yaml.compose(frontmatter[1], yaml.BaseLoader)), Policy, strict=False)
    except UnicodeDecodeError:
        raise _refusal("it isn't saved as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        raise _refusal(f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise _refusal("its properties aren't readable YAML") from None
    except msgspec.ValidationError as error:
        raise _refusal(str(error).replace("$.", "")) from None


def render_policy(policy: Policy) -> bytes:
    shown = ("version", "inbox", "capture_folders", "private_folders", "ignore")
    settings = {name: msgspec.to_builtins(getattr(policy, name)) for name in shown}
    return f"---\n{yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)}---\n\n{_EXPLANATION}".encode()


def _settings(root: yaml.Node | None) -> dict[str, object]:
    if not isinstance(root, yaml.MappingNode):
        raise _refusal("its properties aren't lines of `name: value`")
    settings: dict[str, object] = {}
    for key, value in root.value:
        name = _text(key).casefold().replace("-", "_")
        if name not in _TYPES:
            raise _refusal(f"line {key.start_mark.line + 1}: `{name}` is not one of {', '.join(_TYPES)}")
        if name in settings:
            raise _refusal(f"line {key.start_mark.line + 1}: `{name}` is given twice")
        settings[name] = _setting(name, value)
    return settings


def _setting(name: str, node: yaml.Node) -> object:
    if get_origin(_TYPES[name]) is not tuple:
        return _spelled(name, _text(node))
    # People write a list on one line with commas, too. Read as one name, it would match no folder.
    items = map(_text, node.value) if isinstance(node, yaml.SequenceNode) else _text(node).split(",")
    return [_spelled(name, item.strip()) for item in items if item.strip()]


def _spelled(name: str, value: str) -> str:
    if _TYPES[name] is bool:
        return _SWITCHES.get(value.casefold(), value.casefold())
    if name in _FOLDERS:
        folder = re.sub(r"^\./", "/", value.replace("\\", "/")).rstrip("/*")
        return folder.removeprefix("/") if name == "inbox" else folder
    return value.casefold() if name in _KEYWORDS else value


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _refusal(f"line {node.start_mark.line + 1}: expected plain text here")
    return str(node.value).strip()


def _refusal(cause: str) -> PolicyError:
    return PolicyError(f"{POLICY_PATH} can't be used: {cause}. Nothing is cited or written until it is fixed.")
