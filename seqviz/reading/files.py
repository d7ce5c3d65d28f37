"""Opens a file by what it is, not by what it is called: gzip, a workbook, or text."""

from pathlib import PurePath

from seqviz.reading.dispatch import read_source
from seqviz.reading.encoding import Opener
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress, Source


def read_file(
    opener: Opener, size: int, name: str, options: Options, progress: Progress | None
) -> Reading:
    return read_source(Source.of_file(opener, size, PurePath(name).suffix, progress), options)
