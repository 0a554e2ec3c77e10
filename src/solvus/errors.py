"""The one exception that a user's mistake raises, and help with wording it."""

import difflib
from collections.abc import Iterable


class SolvusError(Exception):
    """A mistake that the user can fix. The message names the cause."""


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quoted names for a message, cut short when there are many."""
    quoted = [f'"{name}"' for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def unknown(what: str, name: str, known: Iterable[str]) -> SolvusError:
    """The error for a name that does not exist, offering the nearest that does."""
    known = list(known)
    folded = {option.casefold(): option for option in known}
    nearest = [option for option in folded if name.casefold() in option] if len(name) > 1 else []
    nearest = difflib.get_close_matches(name.casefold(), nearest or folded, n=1, cutoff=0 if nearest else 0.5)
    hint = f'Did you mean "{folded[nearest[0]]}"?' if nearest else f"Choose from {listed(known, most=30)}."
    return SolvusError(f'There is no {what} "{name}". {hint}')
