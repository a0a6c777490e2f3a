"""Which spellings are one predicate, and which predicates hold one value at a time."""

import re
from functools import lru_cache

from garner.knowledge.findings import ATTENDEE, CANCELLED, EVENT, HANDLED_BY, MEMBER_OF, PLACE, TIME
from garner.knowledge.names import name_key
from garner.rules.policy import Policy

EMPLOYER = "employer"
ROLE = "role"
EMAIL = "email"
MEMBER = "member"
END_DATE = "end date"
REPEATS = "repeats"

# Each key with its other spellings. A word that can mean two things (`born`, `company`, `lead`) is in no list.
_ONE_VALUE = {
    HANDLED_BY: "handler, responsible, done by, in charge, assigned to, assignee",
    TIME: "start time, starts at, time of day",
    PLACE: "location, venue, where, held at, located in, located at",
    # People and households
    "lives in": "live in, living in, resides in, residence, city of residence",
    "address": "home address, street address, lives at",
    "birthday": "birth date, birthdate, date of birth, dob, born on, bday",
    "birthplace": "birth place, place of birth",
    "anniversary": "",
    "spouse": "married to, husband, wife",
    "school": "attends school, goes to school at",
    "teacher": "class teacher",
    "doctor": "gp, family doctor, physician",
    "dentist": "",
    "pediatrician": "paediatrician",
    "vet": "veterinarian",
    "blood type": "blood group",
    "shoe size": "",
    "clothing size": "clothes size",
    "age": "",
    "height": "",
    "weight": "",
    "bedtime": "bed time",
    "time zone": "timezone",
    "landlord": "",
    "rent": "monthly rent",
    "licence plate": "license plate, number plate",
    "wifi password": "wi fi password",
    "passport number": "passport no",
    # Work and companies
    EMPLOYER: "works at, work at, working at, works for, work for, working for, employed by, employed at, employee of",
    ROLE: "job title, works as",
    "manager": "reports to, report to, line manager, boss, managed by",
    "department": "dept",
    "salary": "annual salary",
    "owner": "owned by",
    "team lead": "team leader",
    "ceo": "chief executive, chief executive officer",
    "cto": "chief technology officer",
    "cfo": "chief financial officer",
    "headquarters": "hq, head office, headquartered in",
    "headcount": "head count, employee count, number of employees",
    "team size": "",
    "founded in": "founded on, year founded, founding year, founding date",
    "parent company": "subsidiary of",
    "arr": "annual recurring revenue",
    "mrr": "monthly recurring revenue",
    "valuation": "",
    "budget": "",
    "price": "",
    "status": "",
    "stage": "",
    "priority": "",
    "deadline": "due, due date, due on, due by",
    "start date": "starts on",
    END_DATE: "ends on",
    "renewal date": "renews on",
    "expiry date": "expires, expires on, expiry, expiration date",
}
_MANY_VALUES = {
    EVENT: "",
    ATTENDEE: "attended by, participant",
    CANCELLED: "canceled",
    MEMBER_OF: "",
    MEMBER: "",
    EMAIL: "e mail, email address, e mail address",
    "phone": "phone number, telephone, telephone number, tel",
    "mobile": "mobile phone, mobile number, cell phone, cellphone",
    "website": "web site, homepage, home page",
    "allergy": "allergic to",
    "medication": "meds",
    "child": "children, kid",
    "parent": "",
    "sibling": "",
    "friend": "friend of, friends with",
    "pet": "",
    "hobby": "",
    "language": "",
    "skill": "",
    "author": "written by",
    "founder": "founded by, co founder, cofounder",
    "investor": "",
    "invested in": "invests in, investor in",
    "advisor": "adviser, advised by",
    "advises": "advisor to, adviser to",
    "customer": "client",
    "supplier": "vendor",
    "competitor": "competes with",
    "works on": "work on, working on",
    "depends on": "",
    "part of": "",
    "related": "related to, relates to",
    "supersedes": "",
    "project": "",
    "topic": "",
    "category": "",
    "genre": "",
    "guest": "",
}
_SPELLINGS = {key: (key, *filter(None, others.split(", "))) for key, others in (_ONE_VALUE | _MANY_VALUES).items()}
_KEYS = {spelling: key for key, known in _SPELLINGS.items() for spelling in known}
# What each relation is from the other end, where that can be told: Di's sister has a sibling, and maybe no sister.
_MUTUAL = {"sister": "sibling", "brother": "sibling"} | {
    key: key
    for key in ("spouse", "sibling", "twin", "cousin", "partner", "friend", "neighbour", "neighbor", "colleague")
}
_LABELLED = re.compile(r"(?:home|work) (phone|mobile|email)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def canonical(predicate: str) -> str:
    """The key by which predicates compare: `Works_At` and `employer` give the same."""
    key = words_of(predicate)
    if labelled := _LABELLED.fullmatch(key):
        return labelled[1]  # a work phone is one of the phones
    # A plural says that there are several, so `owners` is not the single-valued `owner`.
    of_several = _KEYS.get(singular(key))
    return _KEYS.get(key) or (of_several if of_several in _MANY_VALUES else None) or key


def holds_one(key: str, policy: Policy) -> bool:
    return key in _ONE_VALUE or key in map(canonical, policy.single_valued)


def spellings(key: str) -> tuple[str, ...]:
    """The ways in which a question may put a canonical predicate, starting with the key itself."""
    return _SPELLINGS.get(key, (key,))


def mirror(key: str) -> str | None:
    """The predicate that holds the other way round, if the relation is mutual."""
    return _MUTUAL.get(key) or _MUTUAL.get(singular(key))


def is_known(predicate: str) -> bool:
    return canonical(predicate) in _SPELLINGS


def words_of(name: str) -> str:
    """`dueDate`, `due_date` and `Due Date` all give `due date`."""
    return name_key(_HUMP.sub(" ", name))


def singular(noun: str) -> str:
    """By the regular rules of English."""
    if len(noun) < 4 or noun.endswith(("ss", "us", "is", "series", "species", "news")):
        return noun
    if noun.endswith("ies") and not noun.endswith(("movies", "cookies")):
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("sses", "ches", "shes", "xes")) else noun.removesuffix("s")
