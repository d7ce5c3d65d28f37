"""Carries out the reading that was chosen for a table, and says what it took."""

from collections.abc import Callable

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.decision import Preview, Unsettled
from seqviz.reading.names import listed, taken_from
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.result import Reading
from seqviz.reading.tables.cells import Cells, read_cells
from seqviz.reading.tables.columns import Column
from seqviz.reading.tables.readings import Evidence, Plan, choose_plan


def read_columns(
    columns: list[Column],
    cells: Callable[[list[int]], Cells],
    options: Options,
    read_rows: Callable[[list[int]], Reading] | None = None,
) -> Reading:
    """`cells` gives those of the columns asked for. Only a table can be read by its rows."""
    taken = list[Column]()
    try:
        table = Evidence(columns, options, "table" if read_rows else "json")
        plan = choose_plan(table)
        taken = plan.taken
        if read_rows and plan.format == "rows":
            reading = read_rows(list(map(columns.index, table.asked)))
            reading = reading.explained(column=_names(table.asked))
        else:
            reading = _read(plan, table, cells)
    except LiteralError:
        raise  # the text may still be Python
    except InputError as error:
        raise Unsettled.of(error, preview=_preview(columns, taken)) from None
    names = [column.name for column in columns]
    return reading.explained(rivals=plan.rivals, preview=_preview(columns, taken), columns=names)


def _read(plan: Plan, table: Evidence, cells: Callable[[list[int]], Cells]) -> Reading:
    rows = cells([table.columns.index(column) for column in (*plan.taken, *plan.keys)])
    are_steps = plan.format == "sequence" or bool(plan.keys)
    as_digits = table.wants_digits and not are_steps
    reading = read_cells(rows, plan.taken, table.options, are_steps=are_steps, as_text=as_digits)
    return reading.explained(
        *_guesses(plan, table),
        format=plan.format,
        column=_names(plan.taken),
        group_by=_names(list(plan.keys)) or table.options.group_by,
    )


def _guesses(plan: Plan, table: Evidence) -> list[Message]:
    remarks = []
    if plan.keys and not table.keys:
        by = listed([column.name for column in plan.keys])
        remarks.append(msg("Each row is a step, and each `{by}` a sequence.", by=by))
    elif plan.format == "sequence" != table.options.format:
        remarks.append(msg("Each row is a step of one series, in the order given."))
    if not table.asked and len(table.columns) > 1:
        remarks.append(taken_from(_names(plan.taken)))
    return remarks


def _names(columns: list[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _preview(columns: list[Column], taken: list[Column]) -> Preview:
    rows = zip(*(column.sample for column in columns), strict=False)
    return Preview(list(_names(columns)), rows, lambda _, c: columns[c] in taken)
