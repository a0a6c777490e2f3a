"""Obeying a mictlan policy where it is. It can add to the vault's rules, and never takes one away."""

import re

import yaml
from msgspec.structs import replace

from garner.rules.constitution import MICTLAN_POLICY_PATH
from garner.rules.policy import SIGNATURE, Policy
from garner.rules.policy_file import listed, properties, scalar, unusable_on_error
from garner.rules.policy_terms import check_signature

_READ = (
    "policy_version", "agents", "heading_signature",
    "protected_paths", "guardrail_slug_prefixes", "guardrail_slugs_exact",
)  # fmt: skip


def narrowed(policy: Policy, data: bytes) -> Policy:
    """Its other properties are mictlan's own business."""
    with unusable_on_error(MICTLAN_POLICY_PATH):
        nodes = {name: node for name, node in properties(data).items() if name in _READ}
        version = scalar(nodes["policy_version"]) if "policy_version" in nodes else ""
        if not re.fullmatch(r"[0-9]{1,9}", version):
            raise ValueError("`policy_version` must be a whole number")
        signature = scalar(nodes["heading_signature"]) if "heading_signature" in nodes else SIGNATURE
        check_signature(signature)
        return replace(
            policy,
            version=max(policy.version, int(version)),
            agents=(*policy.agents, *_entries(nodes, "agents")),
            signature=signature if policy.signature == SIGNATURE else policy.signature,
            protected_paths=(*policy.protected_paths, *_protected(nodes)),
        )


def _protected(nodes: dict[str, yaml.Node]) -> list[str]:
    """Its paths are prefixes from the root, and its slugs are the names of notes in any folder."""
    paths = [_literal(path.removeprefix("./").lstrip("/")) for path in _entries(nodes, "protected_paths")]
    return [
        *(f"/{path}" if path.endswith("/") else f"/{path}*" for path in paths),
        *(f"{_literal(prefix)}*" for prefix in _entries(nodes, "guardrail_slug_prefixes")),
        *(f"{_literal(slug)}.md" for slug in _entries(nodes, "guardrail_slugs_exact")),
    ]


def _entries(nodes: dict[str, yaml.Node], name: str) -> list[str]:
    return listed(nodes[name]) if name in nodes else []


def _literal(text: str) -> str:
    return re.sub(r"([?\[\]\\!#])", r"\\\1", text)
