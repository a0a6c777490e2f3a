"""Two policies that both apply: versions that a sync service couldn't join, or a space's and one above it."""

from typing import Any

from msgspec.structs import replace

from garner.rules.policy import Policy

_EITHER = (
    "capture_folders",
    "private_folders",
    "ignore",
    "agents",
    "protected_paths",
    "off_limits",
    "suppressed_sources",
)
_BOTH = ("ways", "contract_types", "agents_may_write", "worth_keeping")
_LEAST = ("agents_may_capture", "proactive_delivery", "max_note_mb", "reply_tokens", "cards_per_producer")
# Erasing can't be taken back, so it waits for the later day.
_MOST = ("version", "retention_days", "review_contracts")


def narrower(policy: Policy, rival: Policy) -> Policy:
    """A setting that neither opens nor closes anything stays as `policy` has it."""
    settings: dict[str, Any] = {}
    for name in (*_EITHER, *_BOTH, *_LEAST, *_MOST):
        ours, theirs = getattr(policy, name), getattr(rival, name)
        if name in _EITHER:
            settings[name] = ours if ours == theirs else tuple(dict.fromkeys((*ours, *theirs)))
        elif name in _BOTH:
            settings[name] = tuple(value for value in ours if value in theirs)
        else:
            settings[name] = (min if name in _LEAST else max)(ours, theirs)
    settings["time_zone"] = policy.time_zone or rival.time_zone  # a named one gives all machines the same days
    if rival.inbox != policy.inbox:
        settings["capture_folders"] += (f"/{rival.inbox}",)
    if rival.ignore != policy.ignore:  # one's exception could let in what the other ignores
        settings["ignore"] = tuple(pattern for pattern in settings["ignore"] if not pattern.startswith("!"))
    return replace(policy, **settings)


def under(policy: Policy, ceiling: Policy) -> Policy:
    """Whoever sets a ceiling has chosen how long things may be kept, so here the earlier day counts."""
    days = min(policy.retention_days, ceiling.retention_days)
    return replace(narrower(policy, ceiling), retention_days=days, version=policy.version)
