"""Which columns make the sequences, and whether a row is a whole sequence or one step of it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from seqviz.batch import InputError
from seqviz.messages import msg, verbatim
from seqviz.reading.decision import Choice, Preview, Unsettled, toss_up
from seqviz.reading.limits import excerpt
from seqviz.reading.names import choose, find, listed, not_among, says, taken_from, words
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.result import Reading
from seqviz.reading.tables.cells import Cells, read_cells
from seqviz.reading.tables.columns import CATEGORY, PROSE, TOKENS, WORD, Column

_ASKS = ["system", "instruction", "context", "input", "prompt", "question", "query", "problem"]
_ANSWERS = ["output", "response", "completion", "answer", "solution", "chosen"]
_SERIES = Choice(msg("one series, with a step in each row"), format="sequence")
_ROWS = Choice(msg("one sequence of numbers in each row"), format="rows")
_LENGTHS = Choice(msg("one length in each number"), format="lengths")
_DURATIONS = Choice(msg("durations in seconds"), frame_rate=100)


class Plan(NamedTuple):
    format: str
    taken: list[Column]
    keys: Sequence[Column] = ()  # rows that agree in these are one sequence
    rivals: Sequence[Choice] = ()


def read_columns(
    columns: list[Column],
    cells: Callable[[list[int]], Cells],
    options: Options,
    read_rows: Callable[[], Reading] | None = None,
) -> Reading:
    """`cells` gives those of the columns asked for. Only a table can be read by its rows."""
    names, taken = [column.name for column in columns], list[Column]()

    def preview() -> Preview:
        rows = zip(*(column.sample for column in columns), strict=False)
        return Preview(names, rows, lambda _, c: columns[c] in taken)

    (found, remarks), usual = choose(names, options.column), "table" if read_rows else "json"
    try:
        format, taken, keys, rivals = _plan(columns, found, options, usual)
        if read_rows and format == "rows":
            return read_rows().explained(rivals=rivals, preview=preview(), columns=names)
        rows = cells([columns.index(column) for column in (*taken, *keys)])
        reading = read_cells(rows, taken, format == "sequence" or bool(keys), options)
    except LiteralError:
        raise  # the text may still be Python
    except InputError as error:
        raise Unsettled.of(error, preview=preview()) from None
    column, by = (tuple(column.name for column in each) for each in (taken, keys))
    if keys and options.group_by is None:
        remarks.append(msg("Each row is a step, and each `{by}` a sequence.", by=listed(by)))
    elif format == "sequence" != options.format:
        remarks.append(msg("Each row is a step of one series, in the order given."))
    remarks += [taken_from(column)] * (not found and len(columns) > 1)
    reading = reading.explained(*remarks, rivals=rivals, preview=preview(), columns=names)
    return reading.explained(format=format, column=column, group_by=by or options.group_by)


def _plan(columns: list[Column], found: list[int], options: Options, usual: str) -> Plan:
    asked, wanted = [columns[n] for n in found], options.format
    keys = [columns[n] for n in find([column.name for column in columns], options.group_by)]
    if options.group_by not in (None, "") and not keys:
        raise not_among("group_by", [column.name for column in columns])
    free = [column for column in columns if column not in keys] or columns
    numbers = [column for column in free if wanted == "lengths" and column.kind == "number"]
    ranked = sorted(numbers or free, key=lambda column: column.rank, reverse=True)
    best, steps = (asked or ranked)[0], [column for column in free if column.is_step]
    if best.kind == "flag" and not (asked or keys):
        raise InputError(msg("There is no text, number or list under `{name}`.", name=best.name))
    if wanted == "rows" and usual == "table" and steps:
        return Plan("rows", steps)
    if keys or wanted == "sequence":
        return _stepwise(free, asked, keys, usual)
    is_timed = options.frame_rate and best.kind == "number"
    if best.priority < PROSE and not (best.is_length or wanted == "lengths" or is_timed):
        is_wide = usual == "table" and len(steps) > 1 and not asked and wanted != "table"
        is_numbered = is_wide and all(column.is_numbered for column in steps)
        is_by_time = is_numbered and all(c.role == "time" or not words(c.name) for c in steps)
        may_be_long = options.group_by is None and not is_by_time
        if may_be_long and (plan := _long_form(columns, asked, best, usual)):
            return plan._replace(rivals=[_ROWS] * is_wide)
        if is_numbered or (is_wide and best.priority < WORD):
            return Plan("rows", steps, rivals=[_SERIES] * (not is_numbered))
        # A list such as Kaldi's has no names, and gives sizes.
        is_named = best.name[0] != "#" or not (columns[1:] or best.is_whole)
        if best.kind == "number" and is_named and len(asked) < 2 and not best.is_whole:
            return Plan("sequence", [best], rivals=[_DURATIONS])
        if best.kind == "number" and not asked and (is_named or set(best.sample) == {"0", "1"}):
            raise toss_up(_LENGTHS, _SERIES)
    taken = asked or _joined(free, best)
    least = min(PROSE, max(WORD, best.priority))
    others = [c.name for c in ranked if c.priority >= least and c not in taken and not asked]
    rivals = [Choice(verbatim(excerpt(name), code=True), column=name) for name in others[:1]]
    return Plan("lengths" if wanted == "lengths" else usual, taken, rivals=rivals)


def _joined(columns: list[Column], best: Column) -> list[Column]:
    """A model reads a prompt and its answer as one sequence."""
    texts = {c.name.lower(): c for c in columns if c.kind not in ("flag", "list", "empty")}
    asks, answers = ([texts[name] for name in each if name in texts] for each in (_ASKS, _ANSWERS))
    if best.is_chat and best.priority >= TOKENS:
        return [*(column for column in asks if column.name == "system"), best]
    is_whole = best.priority >= TOKENS or best.name.lower() == "text"
    return asks + answers[:1] if asks and answers and not is_whole else [best]


def _long_form(columns: list[Column], asked: list[Column], best: Column, usual: str) -> Plan | None:
    """Rows are steps where times or a count tell them apart, or an id comes again and again."""
    times = [column for column in columns if column.is_time]
    times = times or [c for c in columns[1:2] if columns[2:] and _counts_within(c, columns[0])]
    ahead = columns[: max(map(columns.index, times), default=0)]
    able = [c for c in columns if c.may_group and c not in times + asked]
    ids = [c for c in able if c.role == "id" or c.kind == "key"]
    likely = [c for c in able if c in ahead + ids or c.kind == "text"]
    first = ids[:1] or [c for c in likely if c.runs == 1]  # a group can outlast the sample
    likely += [c for c in able if c.runs == len(c.sample) - c.repeats]
    for keys in (first, *([c] for c in likely), likely[:2]) if times else ():
        rows = list(zip(*(column.sample for column in times + keys), strict=True))
        rest = [column for column in columns if column not in times + keys]
        if len(set(rows)) >= 0.98 * len(rows) and rest:  # a clock change repeats an hour
            is_series = best.kind == "number" or best.priority <= CATEGORY
            return _stepwise(rest, asked, keys, usual) if keys or is_series else None
    if not ids or not (rest := [column for column in columns if column is not ids[0]]):
        return None
    name = ids[0].name
    if best.kind == "number" or says(name, "sent(ence)?|seq(uence)?|session|doc|utt"):
        return _stepwise(rest, asked, ids[:1], usual)
    if best.role in ("words", "sequence") or asked or best is ids[0]:
        return None
    grouped = Choice(msg("one sequence for each `{name}`", name=excerpt(name)), group_by=name)
    raise toss_up(grouped, Choice(msg("one sequence in each row"), group_by=""))


def _counts_within(steps: Column, key: Column) -> bool:
    """Whether `steps` goes up by 1 for as long as `key` stays the same."""
    pairs = pairwise(zip(key.sample, steps.sample, strict=True))
    with suppress(ValueError, TypeError, OverflowError):
        return {int(b[1]) - int(a[1]) for a, b in pairs if a[0] == b[0]} == {1}
    return False


def _stepwise(free: list[Column], asked: list[Column], keys: list[Column], usual: str) -> Plan:
    best = max(free, key=lambda column: (not column.is_time, column.rank))
    measures = [column for column in free if column.is_measure and not column.is_time]
    is_text = best.priority >= WORD and best.kind != "number" and (best.role or best.size >= 2.5)
    taken = asked or (measures if measures and not is_text else [best])
    return Plan(usual if keys else "sequence", taken, keys)
