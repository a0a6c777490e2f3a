"""The methods of `Brain` that can be called over HTTP. Who may call each is for the Brain to say."""

import inspect
from functools import cached_property
from typing import Any

import msgspec

from garner.brain import Brain
from garner.errors import InputError
from garner.web.api.signatures import arguments_type, result_types

PREFIX = "/api/v1"

# Never add one that takes a path of the machine, runs a command or fetches a URL.
SUBJECTS = {
    "Recall": "search ask read",
    "Vetting": "capture stage_talk adopt demote suggest_promotion promote why trust undo",
    "Pages": "remember propose pages page page_history rollback merge correct reconfirm",
    "Sharing": "share shares",
    "Cards": "review approve reject",
    "Harvest": "harvest harvest_show harvest_suggest harvest_adopt harvest_archive harvest_delete harvest_finish",
    "Upkeep": "status lint mute mutes checks doubts confirm tend offer_rewrite week suggestions "
    "acknowledge_suggestions",
    "Gaps": "gaps record_gap assign_gap answer_gap dismiss_gap merge_gaps feedback feedback_given",
    "Skills": "skills skill propose_skill skill_overview skill_history skill_diff restore_skill delete_skill "
    "keep_skill skill_notices acknowledge_skills",
    "Health": "health health_packet decide_release evaluate eval_cases add_eval_case remove_eval_case set_eval_bar "
    "eval_history spend reports delete_report",
    "Rules": "policy rulebook",
    "History": "log asked preview_forget forget allow",
}


class Call:
    """Its types are worked out on first use, since they import most of Garner."""

    def __init__(self, name: str, subject: str) -> None:
        self.name, self.subject = name, subject
        self.method = getattr(Brain, name)
        self.help = inspect.getdoc(self.method) or ""

    @cached_property
    def arguments(self) -> type[msgspec.Struct]:
        """A field for each parameter."""
        return arguments_type(self.method)

    @cached_property
    def results(self) -> list[Any]:
        """The result's type, or each of them where it is one of several structs."""
        return result_types(self.method)

    def read(self, body: bytes) -> dict[str, Any]:
        try:
            return msgspec.structs.asdict(msgspec.json.decode(body.strip() or b"{}", type=self.arguments))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            takes = ", ".join(self.arguments.__struct_fields__) or "nothing"
            raise InputError(f"{str(error)[:300]}. `{self.name}` takes a JSON object with {takes} in it.") from None

    def run(self, brain: Brain, arguments: dict[str, Any]) -> object:
        if self.name == "policy":  # the Brain gives it to any front end, and it names the private folders
            brain.actor.require_owner("read the whole policy. An agent's part of it is `rulebook`")
        return getattr(brain, self.name)(**arguments)


CALLS = {name: Call(name, subject) for subject, names in SUBJECTS.items() for name in names.split()}
