"""No argument is dropped in silence: one that had no effect on a reading gets a note."""

from seqviz.messages import msg
from seqviz.reading.options import FORMATS, Options
from seqviz.reading.result import Reading


def with_notes(reading: Reading, options: Options, *, format_fits: bool = False) -> Reading:
    remarks, found = [], str(reading.resolved.format)
    if options.format not in (None, found) and not format_fits:
        a, b = FORMATS[str(options.format)], FORMATS[found]
        remarks.append(msg("“{a}” does not fit this input, so it is read as “{b}”.", a=a, b=b))
    for name, given in vars(options).items():
        if given not in (None, "") and name != "format" and not _was_used(name, given, reading):
            remarks.append(msg("`{name}` does not apply to this input, and is ignored.", name=name))
    return reading.explained(*remarks)


def _was_used(name: str, given: object, reading: Reading) -> bool:
    found = getattr(reading.resolved, name)
    if name == "unit" and found is None:
        return bool(given == _own_unit(reading))
    return bool(found == given) if name in ("batch_first", "unit") else found is not None


def _own_unit(reading: Reading) -> str | None:
    """The unit of sequences that came already split."""
    if reading.resolved.format == "fasta":
        return "char"
    steps = (
        reading.sequences.row(int(reading.length_array.argmax()), 1) if reading.sequences else []
    )
    return "number" if steps and not isinstance(steps[0], str) else None
