"""Applies a correction of one part of a value, such as "nahi 302 nahi 203", to the whole of it.

Each function gives None unless the words point to exactly one place. The caller hears the result read back.
"""

from haanji.pipeline.language.dictation import Word, ruled_out, runs, written

POSTCODE_DIGITS = 6


def correct_digits(old: str, said: list[Word]) -> str | None:
    """As in "not 56, 65", "the last two digits are 45" or "the third digit is 7"."""
    numbers = [word for word in said if word.digits]
    wrong = [word.digits for word in numbers if ruled_out(said, [word])]
    right = [word.digits for word in numbers if word.digits not in wrong]
    if not wrong and len(right) == 2 and any(word.symbol == "?2" for word in said):  # "Change 56 to 65."
        wrong = right[:1]
    if not right or len(new := right[-1]) > len(old):
        return None
    marks = {word.mark for word in said}
    if "last" in marks:
        return old[: -len(wrong[-1] if wrong else new)] + new
    if "first" in marks:
        return new + old[len(wrong[-1] if wrong else new) :]
    if places := [int(word.symbol[1:]) for word in said if word.symbol[0] == "#"]:
        return old[: places[0] - 1] + new + old[places[0] - 1 + len(new) :]
    return old.replace(wrong[-1], new) if wrong and old.count(wrong[-1]) == 1 else None


def correct_text(old: str, had: list[Word], text: str, said: list[Word], *, in_focus: bool) -> str | None:
    """`had` and `said` are the words of `old` and `text`. `in_focus` says that the turn is about it."""
    known = {word.key for word in had if word.key.isalnum() or word.tells}
    new_numbers = [word for word in said if word.digits and word.key not in known]
    details = [word for word in said if word.tells and word.key not in known and word.mark != "house"]
    if len(new_numbers) == 1 and len(details) <= 2:
        place = _old_number(had, said)
        if place is None and len(details) == 1:
            place = _number_meant(had, said, new_numbers[0], in_focus)
        if place:
            return old[: place.start] + new_numbers[0].digits + old[place.end :]
    stretches = runs(said, lambda word: word.tells or (word.key in known and not word.opens))
    wrong = [run for run in stretches if _find(had, run) and ruled_out(said, run)]
    if not wrong and len(stretches) == 2 and any(word.symbol == "?2" for word in said):
        wrong = [run for run in stretches[:1] if _find(had, run)]  # "Change Pune to Nashik."
    right = [run for run in stretches if run not in wrong]
    if len(wrong) != 1 or len(right) != 1:
        return None
    gone = _widened(had, _find(had, wrong[0]), right[0])
    return old[: gone[0].start] + written(right[0], text) + old[gone[-1].end :]


def _find(had: list[Word], run: list[Word]) -> list[Word]:
    """The one place where a run stands in the old value."""
    keys = [word.key for word in run]
    windows = (had[at : at + len(run)] for at in range(len(had)))
    found = [window for window in windows if [word.key for word in window] == keys]
    return found[0] if len(found) == 1 else []


def _widened(had: list[Word], gone: list[Word], new: list[Word]) -> list[Word]:
    """With the neighbours that the new words repeat: "not MG, FC Road" must not give "FC Road Road"."""
    start, end = had.index(gone[0]), had.index(gone[-1]) + 1
    keys = {word.key for word in new}
    while start and had[start - 1].key in keys:
        start -= 1
    while end < len(had) and had[end].key in keys:
        end += 1
    return had[start:end]


def _old_number(had: list[Word], said: list[Word]) -> Word | None:
    """The number of the old value that the caller named as wrong."""
    named = [word for word in said if word.digits and _find(had, [word])]
    changes = any(word.symbol in ("?2", "@sorry") for word in said)
    wrong = [word for word in named if ruled_out(said, [word])] or (named if changes else [])
    return _find(had, wrong[:1])[0] if len({word.key for word in wrong}) == 1 else None


def _number_meant(had: list[Word], said: list[Word], new: Word, in_focus: bool) -> Word | None:
    """The number that a new one replaces, by the word beside it ("sector 9") or else by its kind."""

    def beside(among: list[Word], number: Word) -> set[tuple[int, str]]:
        plain = [word for word in among if word.mark not in ("filler", "dash", "dot") and word.key != "no"]
        plain = [word for word in plain if word.role != "glue"]
        at = plain.index(number) if number in plain else -2
        sides = ((side, plain[at + side]) for side in (-1, 1) if 0 <= at + side < len(plain))
        return {(side, word.key) for side, word in sides if word.tells}

    numbers = [word for word in had if word.digits]
    if len(anchored := [word for word in numbers if beside(had, word) & beside(said, new)]) == 1:
        return anchored[0]
    is_postcode = len(new.digits) == POSTCODE_DIGITS
    alike = [word for word in numbers if (len(word.digits) == POSTCODE_DIGITS) == is_postcode]
    if alike and any(word.mark == "house" for word in said):
        return alike[0]
    return alike[0] if in_focus and len(alike) == 1 else None
