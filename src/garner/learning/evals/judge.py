"""A model's opinion of an answer. It is shown beside the results, and decides nothing."""

import json
from collections.abc import Mapping

from garner.knowledge.names import digest
from garner.learning.evals.cases import Case
from garner.llm.errors import ReplyError, SeamError, WithheldError
from garner.llm.outgoing import cleared
from garner.llm.seam import Seam
from garner.llm.settings import Model, Purpose
from garner.recall.citation import unnumbered
from garner.recall.results import Answer
from garner.rules.policy import Policy

_INSTRUCTIONS = "You are given a question and an answer, as JSON. Does the answer address it? Reply YES or NO alone."
_LONGEST_ANSWER = 8000
_REPLY_TOKENS = 1000  # some models think first


class Judge:
    """Pays once for each answer, and stops at the first failure that isn't about one text."""

    def __init__(self, seam: Seam, model: Model, policy: Policy, earlier: Mapping[str, bool]) -> None:
        self._seam = seam
        self._policy = policy
        self._earlier = earlier
        self.model = model
        self.verdicts: dict[str, bool] = {}
        self.problem: str | None = None

    def opinion(self, case: Case, answer: Answer, shared: Answer) -> bool | None:
        """Unless the model may see private text, it is sent only an answer that is the `shared` one too."""
        said = unnumbered(answer)[:_LONGEST_ANSWER]
        key = digest(case.id, said, self.model.name)
        if key in self._earlier:
            return self.verdicts.setdefault(key, self._earlier[key])
        if self.problem or any(cleared(text, self.model, self._policy) != text for text in (case.question, said)):
            return None
        data = json.dumps({"question": case.question, "answer": said}, ensure_ascii=False)
        try:
            self.verdicts[key] = self._ask(data, private=unnumbered(shared) != unnumbered(answer))
        except WithheldError:
            return None
        except SeamError as error:
            self.problem = str(error)
        return self.verdicts.get(key)

    def _ask(self, data: str, *, private: bool) -> bool:
        reply = self._seam.complete(Purpose.JUDGE, _INSTRUCTIONS, data, max_tokens=_REPLY_TOKENS, private=private)
        if (word := reply.strip(" \n*.\"'`").upper()) not in ("YES", "NO"):
            raise ReplyError(f"{self.model.name} didn't reply YES or NO. Try another model.")
        return word == "YES"
