"""Every failure that Garner explains. The message says what happened, to what, and what to try."""


class GarnerError(Exception):
    """The base of all errors that are meant for a person to read."""


class VaultError(GarnerError):
    """The vault is missing, not set up, unwritable, or in a format that this release doesn't know."""


class PolicyError(GarnerError):
    """The policy can't be read or asks for more than the constitution allows."""


class JournalError(GarnerError):
    """Part of the history is missing, so what is vetted can't be told."""


class StaleError(GarnerError):
    """Something changed between reading and writing. Nothing was written."""


class RefusedError(GarnerError):
    """The actor's role or the policy doesn't allow this."""


class NotFoundError(GarnerError):
    """There is no such thing, or none that the actor may see."""


class InputError(GarnerError):
    """What was given can't be used as it is."""


class ModelError(GarnerError):
    """A model can't be found, downloaded or loaded."""


class IndexDamagedError(GarnerError):
    """The derived index can't be read. `Brain` rebuilds it and tries again."""


class UnavailableError(GarnerError):
    """The database or the server is out of reach for now. A write that this interrupts may or may not have landed."""
