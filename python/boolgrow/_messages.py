"""The library's errors and notices, as exceptions and warnings."""

import sys
import warnings


class BoolgrowError(ValueError):
    """The base of every error that boolgrow raises."""


class OptionError(BoolgrowError):
    """An option has an invalid value, or conflicts with another."""


class DataError(BoolgrowError):
    """The data cannot be read, or cannot be used as asked."""


class RuleError(BoolgrowError):
    """The text of a rule does not parse, or does not apply to the data."""


class ModelFileError(BoolgrowError):
    """A model file is corrupt, or has an unknown version."""


class Notice(UserWarning):
    """What the command would print on standard error, such as levels that training did not see."""


def warn(notice: str) -> None:
    """Issues `notice` as a warning that is attributed to the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(notice, Notice, stacklevel=level)
