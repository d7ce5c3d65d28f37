"""The ways to read a table. Each says what speaks for it, and the first that applies is taken."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from seqviz.batch import InputError
from seqviz.messages import msg, verbatim
from seqviz.reading.decision import Choice, toss_up
from seqviz.reading.limits import excerpt
from seqviz.reading.names import choose, says, words
from seqviz.reading.options import Options
from seqviz.reading.tables.columns import SENTENCE_WORDS, Column
from seqviz.reading.tables.ranking import Holds, holds, ranked

_ASKS = ["system", "instruction", "context", "input", "prompt", "question", "query", "problem"]
_ANSWERS = ["output", "response", "completion", "answer", "solution", "chosen"]
_SERIES = Choice(msg("one series, with a step in each row"), format="sequence")
_ROWS = Choice(msg("one sequence of numbers in each row"), format="rows")
_LENGTHS = Choice(msg("one length in each number"), format="lengths")
_DURATIONS = Choice(msg("durations in seconds"), frame_rate=100)
_UNGROUPED = Choice(msg("one sequence in each row"), group_by="")


class Plan(NamedTuple):
    format: str
    taken: list[Column]
    keys: Sequence[Column] = ()  # rows that agree in these are one sequence
    rivals: Sequence[Choice] = ()


class Evidence:
    """A table's columns, and what the arguments say of them. `format` is "table" or "json"."""

    def __init__(self, columns: list[Column], options: Options, format: str) -> None:
        self.columns, self.options, self.format = columns, options, format
        names = [column.name for column in columns]
        self.asked = [columns[n] for n in choose(names, options.column)]
        self.keys = [columns[n] for n in choose(names, options.group_by, "group_by")]
        self.free = [column for column in columns if column not in self.keys] or columns
        self.steps = [column for column in self.free if column.is_step]
        self.ranked = ranked(self._meant() or self.free)
        self.best = (self.asked or self.ranked)[0]

    def _meant(self) -> list[Column]:
        """The columns for which the other arguments would matter."""
        options, free = self.options, self.free
        if options.format == "lengths":
            return [column for column in free if column.kind == "number"]
        if options.frame_rate and (timed := [c for c in free if c.role == "duration"]):
            return [column for column in timed if column.is_length]
        return [] if options.unit in (None, "number") else _to_split(free, options.unit)

    @cached_property
    def wants_digits(self) -> bool:
        """Numbers are asked for by character, as postcodes may be."""
        options, asked = self.options, self.asked
        is_text = options.unit == "char" and options.format != "lengths" and not options.frame_rate
        are_numbers = all(column.kind == "number" and not column.is_length for column in asked)
        return is_text and bool(asked) and are_numbers

    @cached_property
    def is_wide(self) -> bool:
        """Whether each row could be a sequence of numbers."""
        is_open = not self.asked and self.options.format != "table"
        return self.format == "table" and len(self.steps) > 1 and is_open

    @cached_property
    def is_numbered(self) -> bool:
        return self.is_wide and all(column.is_numbered for column in self.steps)

    @cached_property
    def may_be_long(self) -> bool:
        """Whether rows could be steps. They cannot where the columns are: t1, t2, …"""
        is_by_time = all(c.role == "time" or not words(c.name) for c in self.steps)
        return self.options.group_by is None and not (self.is_numbered and is_by_time)

    @cached_property
    def times(self) -> list[Column]:
        columns = self.columns
        times = [c for c in columns if c.is_time and not (c in self.asked and c.kind == "text")]
        return times or [c for c in columns[1:2] if columns[2:] and _counts_within(c, columns[0])]

    @cached_property
    def repeated(self) -> list[Column]:
        return [c for c in self.columns if c.may_group and c not in self.times + self.asked]

    @cached_property
    def ids(self) -> list[Column]:
        return [column for column in self.repeated if column.role == "id" or column.kind == "key"]

    def stepwise(self, keys: list[Column], rest: list[Column]) -> Plan:
        """Each row is a step: its text if it has any, or else its measurements."""
        best = min(ranked(rest), key=lambda column: column.is_time)
        measures = [column for column in rest if column.is_measure and not column.is_time]
        is_text = holds(best) >= Holds.WORD and best.kind != "number"
        is_text = is_text and bool(best.role or best.size >= SENTENCE_WORDS)
        taken = self.asked or (measures if measures and not is_text else [best])
        return Plan(self.format if keys else "sequence", taken, keys)


def choose_plan(table: Evidence) -> Plan:
    if table.best.kind == "flag" and not (table.asked or table.keys):
        name = table.best.name
        raise InputError(msg("There is no text, number or list under `{name}`.", name=name))
    # As a table, a number is a length or a duration, which a negative one cannot be.
    is_told_table = table.options.format == "table" == table.format and not table.best.is_signed
    for reading in _READINGS:
        if (plan := reading(table)) and (plan.format == "table" or not is_told_table):
            return plan
    return _cell_by_cell(table)


def _rows_as_told(table: Evidence) -> Plan | None:
    if table.options.format != "rows" or table.format != "table" or table.keys:
        return None
    if any(column.kind not in ("number", "empty") for column in table.asked):
        return None
    return Plan("rows", taken) if (taken := table.asked or table.steps) else None


def _steps_as_told(table: Evidence) -> Plan | None:
    if table.keys or table.options.format == "sequence":
        return table.stepwise(table.keys, table.free)
    return None


def _sizes_as_told(table: Evidence) -> Plan | None:
    """`format="lengths"` or a frame rate says what the numbers are."""
    options = table.options
    if table.best.kind == "number" and (options.format == "lengths" or options.frame_rate):
        return _cell_by_cell(table)
    return None


def _digits_as_told(table: Evidence) -> Plan | None:
    return _cell_by_cell(table) if table.wants_digits else None


def _whole_sequences(table: Evidence) -> Plan | None:
    """The best column has a sentence, a list or a length in each cell."""
    is_whole = holds(table.best) >= Holds.PROSE or table.best.is_length
    return _cell_by_cell(table) if is_whole or table.options.format == "lengths" else None


def _steps_in_time(table: Evidence) -> Plan | None:
    """A time or a count tells the rows apart, alone or within a key."""
    if not (table.may_be_long and table.times):
        return None
    for keys in _likely_keys(table):
        rows = list(zip(*(column.sample for column in table.times + keys), strict=True))
        rest = [column for column in table.columns if column not in table.times + keys]
        if rest and len(set(rows)) >= 0.98 * len(rows):  # a clock change repeats an hour
            is_series = table.best.kind == "number" or holds(table.best) <= Holds.CATEGORY
            plan = table.stepwise(keys, rest)._replace(rivals=[_ROWS] * table.is_wide)
            return plan if keys or is_series else None
    return None


def _steps_under_an_id(table: Evidence) -> Plan | None:
    """An id repeats beside numbers, or is named as a sentence's or a session's."""
    if not (key := _repeated_id(table)):
        return None
    if table.best.kind == "number" or says(key.name, "sent(ence)?|seq(uence)?|session|doc|utt"):
        rest = [column for column in table.columns if column is not key]
        return table.stepwise([key], rest)._replace(rivals=[_ROWS] * table.is_wide)
    return None


def _words_beside_an_id(table: Evidence) -> Plan | None:
    """A toss-up: each word may be a sequence, or a step of its id's."""
    key, best = _repeated_id(table), table.best
    if not key or best is key or best.role in ("words", "sequence") or table.asked:
        return None
    label = msg("one sequence for each `{name}`", name=excerpt(key.name))
    if table.options.format == "table":
        return _cell_by_cell(table)._replace(rivals=[Choice(label, group_by=key.name)])
    raise toss_up(Choice(label, group_by=key.name), _UNGROUPED)


def _numbers_in_rows(table: Evidence) -> Plan | None:
    """Several columns of numbers that are numbered, or have no words beside them."""
    if table.is_numbered or (table.is_wide and holds(table.best) < Holds.WORD):
        return Plan("rows", table.steps, rivals=[_SERIES] * (not table.is_numbered))
    return None


def _one_measurement(table: Evidence) -> Plan | None:
    """Fractions or negative numbers are no lengths. After a bare id, as Kaldi's, they are times."""
    best = table.best
    is_after_bare_id = best.name[0] == "#" and len(table.columns) > 1
    if best.kind != "number" or best.is_whole or is_after_bare_id or len(table.asked) > 1:
        return None
    return Plan("sequence", [best], rivals=[_DURATIONS])


def _whole_numbers(table: Evidence) -> Plan | None:
    """A toss-up: a name that does not say "length", or only 0 and 1."""
    best = table.best
    is_doubtful = best.name[0] != "#" or set(map(str, best.sample)) == {"0", "1"}
    if best.kind != "number" or table.asked or not is_doubtful:
        return None
    if table.options.format == "table":
        return _cell_by_cell(table)._replace(rivals=[_SERIES])
    raise toss_up(_LENGTHS, _SERIES)


_READINGS: tuple[Callable[[Evidence], Plan | None], ...] = (
    _rows_as_told,
    _steps_as_told,
    _sizes_as_told,
    _digits_as_told,
    _whole_sequences,
    _steps_in_time,
    _steps_under_an_id,
    _words_beside_an_id,
    _numbers_in_rows,
    _one_measurement,
    _whole_numbers,
)


def _cell_by_cell(table: Evidence) -> Plan:
    """Each row's cell is one sequence, or its length."""
    taken = table.asked or _with_prompt(table.free, table.best)
    least = min(Holds.PROSE, max(Holds.WORD, holds(table.best)))
    others = [] if table.asked else [c for c in table.ranked if c not in taken]
    likely = [c for c in others if holds(c) >= least and not (c.is_notice and c.role != "sequence")]
    names = [column.name for column in likely]
    rivals = [Choice(verbatim(excerpt(name), code=True), column=name) for name in names[:1]]
    is_lengths = table.options.format == "lengths" and table.best.kind == "number"
    return Plan("lengths" if is_lengths else table.format, taken, rivals=rivals)


def _to_split(columns: list[Column], unit: object) -> list[Column]:
    """A unit asks for text, where a length or a list of tokens would have been taken."""
    kind = ranked(columns)[0].kind
    if kind == "text" or (kind, unit) == ("list", "word"):
        return []
    least = Holds.NAMED_TEXT if kind == "list" else Holds.PROSE
    return [column for column in columns if column.kind == "text" and holds(column) >= least]


def _with_prompt(columns: list[Column], best: Column) -> list[Column]:
    """A model reads a prompt and its answer as one sequence."""
    texts = {c.name.lower(): c for c in columns if c.kind not in ("flag", "list", "empty")}
    asks, answers = ([texts[name] for name in each if name in texts] for each in (_ASKS, _ANSWERS))
    if holds(best) >= Holds.TOKENS:
        return [*(column for column in asks if best.is_chat and column.name == "system"), best]
    return asks + answers[:1] if asks and answers and best.name.lower() != "text" else [best]


def _likely_keys(table: Evidence) -> list[list[Column]]:
    ahead = table.columns[: max(map(table.columns.index, table.times))]
    likely = [c for c in table.repeated if c in ahead + table.ids or c.kind == "text"]
    first = table.ids[:1] or [c for c in likely if c.runs == 1]  # a group can outlast the sample
    likely += [c for c in table.repeated if c.runs == len(c.sample) - c.repeats]
    return [first, *([column] for column in likely), likely[:2]]


def _repeated_id(table: Evidence) -> Column | None:
    return table.ids[0] if table.may_be_long and table.ids and len(table.columns) > 1 else None


def _counts_within(steps: Column, key: Column) -> bool:
    """Whether `steps` goes up by 1 for as long as `key` stays the same."""
    pairs = pairwise(zip(key.sample, steps.sample, strict=True))
    with suppress(ValueError, TypeError, OverflowError):
        return {int(b[1]) - int(a[1]) for a, b in pairs if a[0] == b[0]} == {1}
    return False
