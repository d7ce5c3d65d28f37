"""What is wrong among a batch's ids, mask, positions and labels, and what was looked at."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product, takewhile

from seqviz.batch import Given, Rectangle
from seqviz.messages import Message, msg
from seqviz.tools.check.pad_evidence import END_TOKENS

IGNORE = -100
ROBERTA_START, ROBERTA_PAD, ROBERTA_END = 0, 1, 2  # its positions count on from the pad id
WIDTH_MULTIPLE = 8  # of most fixed widths, and of `pad_to_multiple_of`
MOST_TAGS = 1000  # a label above this is a word of a vocabulary

Fault = tuple[str, int, int]  # a tensor's name, a row and a column
Place = tuple[int, int]


@dataclass(frozen=True)
class Inspection:
    faults: dict[Message, list[Fault]]  # each kind that was found, with its cells
    checks: list[Message]  # what could be looked at in this batch
    has_own_targets: bool  # the labels are a decoder's, so their columns are not the ids'
    is_left: bool  # the mask hides padding in front, and not just a start token


def inspect_batch(given: Given, pad_id: float) -> Inspection:
    batch = _Tensors(given, pad_id)
    unmasked = (
        msg("the mask lets padding through")
        if given.has_mask
        else msg("there is padding, and no `attention_mask` to hide it")
    )
    rules = (
        (msg("the mask hides a token that is not the pad id"), "attention_mask", _hidden_tokens),
        (unmasked, "attention_mask", _unmasked_padding),
        (
            msg(
                "unless the width is fixed, the mask hides the end token, which is also the pad "
                "id; make the mask from the lengths, not by id"
            ),
            "attention_mask",
            _hidden_ends,
        ),
        (msg("`position_ids` do not count the real tokens from 0"), "position_ids", _miscounted),
        (
            msg("padding has a label, where −100 would leave it out of the loss"),
            "labels",
            _labelled_padding,
        ),
        (
            msg("the labels are shifted already, and Hugging Face models shift them again"),
            "labels",
            _shifted_labels,
        ),
        (
            msg(
                "the real end token has the label −100, so the model never learns to stop; mask "
                "labels by `attention_mask`, not by id"
            ),
            "labels",
            _unlabelled_ends,
        ),
        (msg("every label is −100, so there is nothing to learn from"), "labels", _unlabelled_rows),
    )
    found = {what: [(name, b, t) for b, t in rule(batch)] for what, name, rule in rules}
    faults = {what: cells for what, cells in found.items() if cells}
    hidden_in_front = {batch.ids[b][t] for b, t in batch.hidden if t == 0}
    is_left = given.is_left and batch.pad in hidden_in_front
    return Inspection(faults, _checks_made(batch), batch.labels_are_targets, is_left)


def _checks_made(batch: "_Tensors") -> list[Message]:
    checks = []
    if batch.given.has_mask:
        checks.append(msg("the mask against the ids"))
    if "position_ids" in batch.given.others:
        checks.append(msg("positions that count the real tokens"))
    if batch.labels:
        checks += [msg("no label on padding"), msg("a label in every row")]
    if batch.labels_copy_ids:
        checks.append(msg("labels neither shifted nor missing from an end token"))
    return checks


@dataclass(frozen=True)
class _Tensors:
    given: Given
    default_pad: float

    @property
    def ids(self) -> Rectangle:
        return self.given.ids

    @property
    def labels(self) -> Rectangle:
        return self.given.others.get("labels", ())

    @cached_property
    def real(self) -> list[list[int]]:
        """For each row, the columns that the mask lets through."""
        return [[t for t, flag in enumerate(row) if flag] for row in self.given.mask]

    @cached_property
    def hidden(self) -> list[Place]:
        rows = enumerate(self.given.mask)
        return [(b, t) for b, row in rows for t, flag in enumerate(row) if not flag]

    @cached_property
    def labelled(self) -> list[Place]:
        """The real tokens that have a label."""
        rows = enumerate(self.labels)
        return [(b, t) for b, row in rows for t in self.real[b] if row[t] != IGNORE]

    @cached_property
    def pad(self) -> float:
        """What the mask hides. Where it hides nothing, what stands at an edge as padding would."""
        if self.hidden:
            hidden = Counter(self.ids[b][t] for b, t in self.hidden).most_common(1)[0][0]
            return hidden or self._pad_beside_zeros()
        for edge in (0, -1):
            for token in dict.fromkeys(row[edge] for row in self.ids):
                if self._fills_rows(token, is_left=edge == 0):
                    return token
        return self.default_pad

    def _pad_beside_zeros(self) -> int:
        """A mask of `ids != 0` also hides RoBERTa's start token, and GPT-2's "!"."""
        rows = range(len(self.ids))
        closing = ([n for n in row if n != ROBERTA_PAD][-1:] for row in self.ids)
        if (
            self.hidden == [(b, 0) for b in rows]
            and any(row[-1] == ROBERTA_PAD for row in self.ids)
            and all(last == [ROBERTA_END] for last in closing)
        ):
            return ROBERTA_PAD
        for b, edge in product(rows, (0, -1)):
            token = self.ids[b][edge]
            if token in END_TOKENS and len(self.run(b, token, is_left=edge == 0)) > 1:
                return token
        return 0

    def _fills_rows(self, token: int, is_left: bool) -> bool:
        runs = [self.run(b, token, is_left) for b in range(len(self.ids))]
        sizes = {len(run) for run in runs}
        if token in END_TOKENS:
            return len(sizes) > 1 or max(sizes) > 1
        if not is_left and self.follows_end_token(token):
            return True
        is_ignored = bool(self.labels) and all(
            self.labels[b][t] == IGNORE for b, run in enumerate(runs) for t in run[:-1]
        )
        # A start token that comes twice does so in every row.
        return len(sizes) > 1 and max(sizes) > (1 if is_ignored or token == ROBERTA_PAD else 3)

    def follows_end_token(self, token: float) -> bool:
        """Rows close with runs of several lengths of a usual pad id, each after the same id."""
        if token not in (0, ROBERTA_PAD):
            return False
        sizes = [len(self.run(b, token, is_left=False)) for b in range(len(self.ids))]
        rows = list(zip(self.ids, self.real, sizes, strict=True))
        if any(n == len(real) for _, real, n in rows):
            return False
        ends = {ids[real[-1 - n]] for ids, real, n in rows}
        return len(set(sizes)) > 1 and len(ends) == 1

    def run(self, b: int, token: float, is_left: bool) -> list[int]:
        """The columns of `token` at one edge of a row's real cells, from the edge inwards."""
        columns = self.real[b] if is_left else reversed(self.real[b])
        return list(takewhile(lambda t: self.ids[b][t] == token, columns))

    @cached_property
    def end_token(self) -> int | None:
        """The id that closes every row, if there is one."""
        return _shared([self.ids[b][real[-1]] for b, real in enumerate(self.real) if real])

    @cached_property
    def labels_copy_ids(self) -> bool:
        """As for a causal language model, with or without a masked prompt."""
        same = (self.labels[b][t] == self.ids[b][t] for b, t in self.labelled)
        return bool(self.labelled) and not self.given.has_decoder and all(same)

    @cached_property
    def targets(self) -> list[list[int]]:
        """For each row of labels, what is left without its padding."""
        return [[n for n in row if n not in (IGNORE, self.pad)] for row in self.labels]

    @cached_property
    def labels_are_targets(self) -> bool:
        """Each row of labels is a sequence of its own, which only happens to be as wide."""
        if self.given.has_decoder or not self.labels:
            return bool(self.labels)
        tokens = [[n for n in row if n != self.pad] for row in self.ids]
        pairs = zip(tokens, self.targets, strict=True)
        if self.labels_copy_ids or all(row[len(row) - len(own) :] == own for row, own in pairs):
            return False  # the row's own tokens, though perhaps in the wrong columns
        if not all(map(_is_padded_sequence, self.labels)) or _shifted_labels(self):
            return False
        ends = _shared([row[-1] for row in self.targets if row])
        # Tags are padded with one value, be it the right one or not.
        under_padding = {self.labels[b][t] for b, t in self.hidden}
        are_words = max(map(max, self.labels)) > MOST_TAGS
        return (
            (ends is not None and ends == self.end_token)
            or len(under_padding) > 1
            or (are_words and not under_padding <= {IGNORE, self.pad, 0})
        )


def _shared(values: Sequence[int]) -> int | None:
    return values[0] if len(set(values)) == 1 else None


def _is_padded_sequence(labels: Sequence[int]) -> bool:
    """Any −100 is at one end only."""
    return sum((a == IGNORE) != (b == IGNORE) for a, b in pairwise(labels)) <= 1


def _hidden_tokens(batch: _Tensors) -> list[Place]:
    return [(b, t) for b, t in batch.hidden if batch.ids[b][t] != batch.pad]


def _hidden_ends(batch: _Tensors) -> list[Place]:
    """Padding to the longest row leaves that row none, so its one hidden cell is the end token."""
    width = len(batch.ids[0])
    if batch.pad not in END_TOKENS or not all(batch.real) or width % WIDTH_MULTIPLE == 0:
        return []
    ends = [(b, real[-1] + 1) for b, real in enumerate(batch.real)]
    if max(t for _, t in ends) != width - 1:
        return []
    is_lost = all(batch.ids[b][t] == batch.pad != batch.ids[b][t - 1] for b, t in ends)
    return ends if is_lost else []


def _unmasked_padding(batch: _Tensors) -> Iterator[Place]:
    rows = range(len(batch.ids))
    in_front = [batch.run(b, batch.pad, is_left=True) for b in rows]
    # One cell may be a start or an end token, since GPT-style tokenizers pad with those. But a
    # start token opens every row, and a real token has a label.
    is_ignored = bool(batch.labels) and all(
        batch.labels[b][t] == IGNORE for b in rows for t in in_front[b]
    )
    is_padded_in_front = not (batch.hidden or all(in_front)) and (
        max(map(len, in_front)) > 1 or (is_ignored and batch.pad in END_TOKENS)
    )
    least = 1 if batch.follows_end_token(batch.pad) else 2
    for b in rows:
        front, back = in_front[b], batch.run(b, batch.pad, is_left=False)
        columns = {*front} if len(front) > 1 or is_padded_in_front else set()
        yield from ((b, t) for t in sorted(columns.union(back if len(back) >= least else ())))


def _miscounted(batch: _Tensors) -> Iterator[Place]:
    positions = batch.given.others.get("position_ids", ())
    first = ROBERTA_PAD + 1 if positions and _counts_like_roberta(batch, positions) else 0
    for b, row in enumerate(positions):
        expected = first
        if len(batch.real[b]) > 2 and all(row[t] == first for t in batch.real[b]):
            yield from ((b, t) for t in batch.real[b][1:])  # hardly a row of one-token texts
        for t in batch.real[b]:
            expected = first if row[t] == first else expected  # a concatenated row starts again
            if row[t] != expected:
                yield b, t
            expected += 1


def _counts_like_roberta(batch: _Tensors, positions: Rectangle) -> bool:
    starts = [(b, real[0]) for b, real in enumerate(batch.real) if real]
    if any(positions[b][t] != ROBERTA_PAD + 1 for b, t in starts):
        return False
    if batch.hidden:
        return batch.pad == ROBERTA_PAD and all(positions[b][t] for b, t in batch.hidden)
    return all(batch.ids[b][t] == ROBERTA_START for b, t in starts)


def _labelled_padding(batch: _Tensors) -> Iterator[Place]:
    if not batch.labels_are_targets:
        yield from (
            (b, t) for b, t in batch.hidden if batch.labels and batch.labels[b][t] != IGNORE
        )
        return
    for b, row in enumerate(batch.labels):
        last = max((t for t, n in enumerate(row) if n not in (IGNORE, batch.pad)), default=-1)
        start = last + 1 + (batch.pad == batch.end_token or batch.pad in END_TOKENS)
        yield from ((b, t) for t in range(start, len(row)) if row[t] != IGNORE)


def _shifted_labels(batch: _Tensors) -> list[Place]:
    if batch.labels_copy_ids or batch.given.has_decoder:
        return []
    followed = [(b, t) for b, t in batch.labelled if t != batch.real[b][-1]]
    is_shifted = all(batch.labels[b][t] == batch.ids[b][t + 1] for b, t in followed)
    return followed if is_shifted and len({batch.labels[b][t] for b, t in followed}) > 1 else []


def _unlabelled_ends(batch: _Tensors) -> list[Place]:
    if not batch.labels_copy_ids:
        return []
    ends = {batch.pad, *END_TOKENS} if batch.hidden else {*END_TOKENS}
    rows = list(zip(batch.ids, batch.labels, batch.real, strict=True))
    left_out = {ids[t] for ids, labels, real in rows for t in real[1:] if labels[t] == IGNORE}
    if batch.end_token is not None and left_out == {batch.end_token}:
        ends.add(batch.end_token)
    if ends & {batch.ids[b][t] for b, t in batch.labelled}:
        return []  # the model does learn to stop
    padding = set(_unmasked_padding(batch))
    positions = batch.given.others.get("position_ids")
    return [
        (b, t)
        for b, (ids, labels, real) in enumerate(rows)
        for before, t in pairwise(real)
        # The end of a masked prompt is meant to have no label, and so is the start of a sequence.
        if ids[t] in ends and labels[before] != IGNORE and not (positions and not positions[b][t])
        if (b, t) not in padding
    ]


def _unlabelled_rows(batch: _Tensors) -> Iterator[Place]:
    for b, row in enumerate(batch.labels):
        if set(row) == {IGNORE}:
            yield from ((b, t) for t in batch.real[b])
