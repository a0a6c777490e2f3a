"""When a value that has no date of its own took over from another."""

from garner.knowledge.claims import Claim, seniority
from garner.knowledge.dossier import Dossier
from garner.knowledge.fact import shifted
from garner.rules.policy import Policy


def began(dossier: Dossier, claim: Claim, policy: Policy) -> str | None:
    """The day on which it replaced an earlier value, if it did."""
    first = claim.support[0]
    ousted = [old for old in dossier.past if _gave_way(old, claim)]
    if claim.detail or not ousted:
        return None
    replaced = {id_ for fact in claim.facts for id_ in fact.replaces}
    if named := [old for old in ousted if any(fact.id in replaced for fact in old.facts)]:
        ousted = named
    elif dossier.holds_one(first.predicate, policy):
        # A challenger that lost was never the value, so only a senior one counts.
        ousted = [old for old in ousted if seniority(old.support[0]) < seniority(first)]
    else:
        return None
    return max((shifted(old.until, 1) for old in ousted if old.until), default=None)


def _gave_way(old: Claim, new: Claim) -> bool:
    """Whether it is another value, and was cut short before the new one ended. One that ran out made no way."""
    one, other = old.support[0], new.support[0]
    if one.predicate != other.predicate or one.key == other.key or not old.until:
        return False
    is_cut_short = all(fact.stated.until != old.until for fact in old.facts)
    return is_cut_short and (new.until is None or old.until < new.until)
