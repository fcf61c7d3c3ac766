"""The errors that reach users as one message, never as a traceback."""

from mlstrat.messages import Message, Remedy, UseOption


class MlstratError(Exception):
    """Bad input or an impossible request. It names the place and the cause, and `remedies` has the ways out."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        self.message = Message(f"{cause}\n", *remedies) if remedies else Message(cause)
        super().__init__(self.message)

    @property
    def remedies(self) -> list[Remedy]:
        """What would settle it: each is an option to give, with its choices, or something to do first."""
        return self.message.remedies

    def asks_for(self, option: str) -> UseOption | None:
        """The remedy that needs this option, if there is one."""
        return next((r for r in self.remedies if isinstance(r, UseOption) and r.option == option), None)


class UnknownOptionError(MlstratError, TypeError):
    """A call was given a keyword that it does not have."""


class StoreError(MlstratError):
    """The project cannot be read or written. The request itself may be fine, and can be tried again."""


class UnavailableError(MlstratError):
    """A host or a bucket is down, refuses, or is not allowed. The file that was asked for may well be there."""


class TooLargeError(MlstratError):
    def __init__(self, name: str, most: int) -> None:
        super().__init__(f"Larger than {most >> 20:,} MB: {name}")
