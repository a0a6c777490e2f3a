"""Which facts are sensitive. It reads English words and the shapes of numbers, and no model."""

import re
from functools import cache, lru_cache

from garner.rules.constitution import Sensitive

# Words that are sensitive as a predicate, where in a value they would prove nothing.
_PREDICATES = {
    Sensitive.CREDENTIALS: r"pass ?(?:word|code|phrase)s?|pwd|pins?|secrets?|credentials?|log ?ins?|2fa|totp|cvv|cvc"
    r"|^tokens?$|(?:api|access|auth|bearer|refresh|bot) tokens?|(?:api|access|private|ssh|licen[cs]e|wi ?fi) ?keys?"
    r"|(?:alarm|door|gate|garage|lock|lockbox|safe|entry|access|security|recovery|backup) (?:codes?|combination)"
    r"|(?:seed|recovery) phrase|security answer",
    Sensitive.IDENTITY: r"passport|ssn|nino?|social (?:security|insurance)|national insurance|driv\w+(?: s)? licen[cs]e"
    r"|(?:national|ni|tax|taxpayer|personal|citizen|identity|id|nhs|medicare|visa|licen[cs]e) (?:id|number|no|card)",
    Sensitive.HEALTH: r"^health$|^conditions$|health (?:conditions?|issues?|problems?|records?)|medical|chronic"
    r"|meds|medicines?|dose|dosage|symptoms?|illness(?:es)?|injur(?:y|ies)|treatments?|therapy|therapist|blood"
    r"|doctor|gp|physician|dentist|pa?ediatrician|bmi|body weight|intoleran\w+|suffers",
    Sensitive.MONEY: r"salary|wages?|^(?:annual |monthly |household |take home )?(?:income|pay|bonus|rent)$"
    r"|compensation|net worth|savings|debts?|loans?|mortgage|pension|401 ?k|owes|allowance|pocket money|inheritance"
    r"|^balance$|(?:bank|account|card) (?:balance|number|no)|bank (?:account|details)|(?:credit|debit) card"
    r"|credit score|iban|sort code|routing number|tax (?:return|refund|bill)",
}
_AMOUNT = r"(?:[$€£¥₹] ?\d|\d ?(?:k\b|[$€£]|usd|eur|gbp|dollars|euros|pounds))"
_GIVEN = r"(?: ?[:=] ?\S| (?:is |was )?(?:now )?[^\s\d]*+\d)"  # what follows is the secret, not talk about one
# What is sensitive wherever it is written.
_ANYWHERE = {
    Sensitive.CREDENTIALS: rf"(?:pass(?:word|code|phrase)|pin|api key|access token){_GIVEN}"
    rf"|(?:alarm|door|gate|garage|safe) code{_GIVEN}"
    r"|pass(?:word|code|phrase) (?:for [\w ]{1,30} )?is |private key-----|\w++://[^\s:/@]++:(?!\[redacted\])[^\s/@]++@"
    r"|(?:sk|ghp|gho|xox[abp]|glpat)[-_][\w-]{16}|akia[0-9a-z]{16}",
    Sensitive.IDENTITY: r"(?<!-)\d{3}-\d\d-\d{4}(?![\d-])"
    rf"|(?:passport|ssn|social security|national (?:id|insurance)|tax id|driv\S+ licen[cs]e)"
    rf"(?: number| no\.?)?{_GIVEN}",
    Sensitive.HEALTH: r"allerg(?:y|ies|ic)|diagnosed with|diagnosis|medications?\b|prescri(?:bed|ption)"
    r"|(?:dent(?:ist|al)|doctor\S{0,2}|gp|hospital|clinic|medical) (?:appointment|visit|check)|vaccin(?:at|es?\b)"
    r"|(?:asthma|diabet|epilep|autis|dyslexi|arthrit|migraine|pregnan|chemother|psychiatr|psychother|physiother)"
    r"|(?:adhd|hiv|ptsd|cancer|eczema|co?eliac|dementia|bipolar|insulin|inhaler|epipen|antibiotics?|surgery|miscarriage"
    r"|antidepressants?|anaphylaxis|hypertension|concussion|disability|blood (?:pressure|type|test|sugar)"
    r"|mental (?:health|illness)|(?:has|for|with|from) (?:depression|anxiety)|therapy|in (?:hospital|rehab)"
    r"|\d+ ?(?:mg|mcg))\b",
    Sensitive.MONEY: rf"(?:salary|earns|wages?|mortgage|savings|pension|owes|net worth|in debt)\b.{{0,40}}{_AMOUNT}"
    r"|[a-z]{2}\d\d(?: [0-9a-z]{4})(?: \d{4}){2,6}|[a-z]{2}\d\d(?:[a-z]{4})?\d{10,26}\b",
}
_CARD = r"(?<![\d+-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\d-])"
_A_CHILD = (
    r"(?:(?:grand|step)?(?:son|daughter|child)|children|kids?|toddler|baby|teenager|pupil)\b"
    r"|(?:1[0-7]|\d)[ -](?:years?|months?)[ -]old\b|aged? (?:1[0-7]|\d)\b"
)
_CHILD_DETAILS = (
    r"(?:birth\w*|bday|born|dob|age|(?:pre)?school|nursery|kindergarten|day ?care|teacher|class(?:room)?|grades?|marks"
    r"|report card|gpa|exams?|scores?|address|lives|residence|location|place|venue|where(?:abouts)?|attends|goes to"
    r"|stays|staying|sleepover|pick(?:ed|s)? ?up|drop(?:ped|s)? ?off|bus|route|schedule|camp|(?:tele|cell)?phone|tel"
    r"|mobile|e ?mail|contact|username|weight|height|doctor|dentist|sick|fever)\b"
    r"|\w++@\w|\+\d[\d -]{7}"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


def classify(predicate: str, value: str, about_child: bool) -> Sensitive | None:
    """`about_child` says that the subject is one. A child's health is of the class `child`."""
    words, by_name = _read_predicate(predicate)
    text = f"{words} {value.lower()}"
    found = next((kind for kind in _ANYWHERE if kind is by_name or _shows(kind, text)), None)
    may_be_childs = found is Sensitive.HEALTH or found is None
    if may_be_childs and (about_child or _has(_A_CHILD, text)) and (found or _has(_CHILD_DETAILS, text)):
        return Sensitive.CHILD
    return found


@lru_cache(maxsize=4096)
def _read_predicate(predicate: str) -> tuple[str, Sensitive | None]:
    words = _WORD_BREAK.sub(" ", predicate).strip().lower()
    return words, next((kind for kind, pattern in _PREDICATES.items() if _has(rf"(?:{pattern})\b", words)), None)


def _shows(kind: Sensitive, text: str) -> bool:
    return _has(_ANYWHERE[kind], text) or (kind is Sensitive.MONEY and any(map(_is_card, _search(_CARD).findall(text))))


def _is_card(number: str) -> bool:
    """By Luhn's check digit."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _has(pattern: str, text: str) -> bool:
    return _search(pattern).search(text) is not None


@cache
def _search(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, since every command imports the rules."""
    return re.compile(rf"(?<!\w)(?:{pattern})")
