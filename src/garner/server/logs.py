"""The operator reads the log, and an error's message may quote a note or a question."""

import logging
import traceback


class WithoutContent(logging.Formatter):
    """Tells an error by its type and place."""

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(record.__dict__)
        record.exc_text = None  # another handler's
        if not record.name.startswith("garner.") and (record.exc_info or record.name.startswith(("mcp", "weasy"))):
            # A library's own words may hold the error's, or what it was given.
            record.msg, record.args = f"at {record.module}:{record.lineno}", None
        if record.exc_info:
            record.exc_text, record.exc_info = "\n".join(_told(record.exc_info[1])), None
        return super().format(record)


def _told(error: BaseException | None, depth: int = 5) -> list[str]:
    if error is None or not depth:
        return []
    within = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__ or error.__context__]
    own = f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
    return [own, *(line for inner in within for line in _told(inner, depth - 1))]


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(WithoutContent("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
