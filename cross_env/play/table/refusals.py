"""Why a request that is well formed cannot be granted. Nothing has changed when one of these is raised."""


class Refusal(ValueError):
    pass


class NotFound(Refusal):
    """No seat answers to the secret."""


class Unseated(Refusal):
    """The secret's seat has gone to another player."""


class Conflict(Refusal):
    """The table is not as the request supposes."""


class TooLarge(Refusal):
    pass


class WrongFormat(Refusal):
    pass


class Damaged(Refusal):
    """What was stored cannot be read."""


class Busy(Refusal):
    """Too much work is waiting already, or too many tables are in use."""


class TryAgain(Refusal):
    """The trouble should pass, so the page repeats the request."""
