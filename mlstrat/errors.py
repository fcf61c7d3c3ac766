"""The errors that reach users as one message, never as a traceback."""

from collections.abc import Sequence


class MlstratError(Exception):
    """Bad input or an impossible request. The message names the place, the cause and the way out."""


class ChoiceError(MlstratError):
    """A file has several plausible readings. `option` is the import option that settles it."""

    def __init__(self, message: str, option: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


class StoreError(MlstratError):
    """The project cannot be read or written. The request itself may be fine, and can be tried again."""
