"""The structured facts of a trusted import other than a contact. Mail and documents are prose, and state none."""

import re
from collections.abc import Callable
from datetime import date

from garner.index.evidence import Evidence, Form
from garner.knowledge.events import read_event
from garner.knowledge.findings import Findings, Naming

# Such an address sends under many people's names, so it is nobody's alias.
_SHARED_ADDRESS = re.compile(r"reply|notif|mailer|bounce|invit|^(?:info|support|hello|office|team|list)@|groups\.")


def read_import(item: Evidence, earlier: Evidence | None, is_person: Callable[[str], bool], horizon: date) -> Findings:
    """`earlier` is the version that the item replaced. Repeating events are followed up to `horizon`."""
    if item.form is Form.EVENT:
        return read_event(item, earlier, is_person, horizon)
    if item.sender and item.author and "@" not in item.author and not _SHARED_ADDRESS.search(item.sender):
        return Findings(namings=[Naming(item.author, aliases=(item.sender,))])
    return Findings()
