"""Chooses the format."""

from seqviz.reading.lines import read_lines
from seqviz.reading.options import Options
from seqviz.reading.python import read_script
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.statements import looks_like_code, parse_script


def read_source(source: Source, options: Options) -> Reading:
    if options.format != "lines" and looks_like_code(source.head):
        script = parse_script(source.text())
        if script:
            return read_script(script, options)
    return read_lines(source, options)
