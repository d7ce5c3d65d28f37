"""One learner's answers so far, and which question they get next."""

from dataclasses import dataclass, field, replace

from seqviz.batch import InputError
from seqviz.lessons.practice.asking import KINDS, kind_of, question
from seqviz.lessons.practice.grading import grade
from seqviz.messages import Message, joined, msg
from seqviz.settings.table import Settings

LAST_QUESTION = 999_999
MOST_NAMED = 3  # of the topics that are to come back
PAUSE = 2  # questions between a miss and its topic's return

Name = tuple[int, int, str]  # the arguments of `question`


def name_of(settings: Settings) -> Name:
    return settings.quiz, settings.question, kind_of(settings)


@dataclass
class Tally:
    first_tries: dict[Name, bool] = field(default_factory=dict)  # whether each was right
    typed: dict[Name, str] = field(default_factory=dict)  # the latest answer, until it is shown
    solved: set[Name] = field(default_factory=set)  # answered right, or shown
    count: int = 0  # the number of the latest try

    def add(self, name: Name, typed: str | None) -> None:
        """None asks to be shown the answer, which is a miss. An unreadable answer is no try."""
        if typed is None:
            self.typed.pop(name, None)
            self.first_tries.setdefault(name, False)
            self.solved.add(name)
            return
        self.typed[name] = typed
        try:
            is_right = grade(question(*name), typed).correct
        except InputError:
            return
        self.first_tries.setdefault(name, is_right)
        if is_right:
            self.solved.add(name)

    @property
    def missed(self) -> dict[str, int]:
        """Each topic whose latest question was missed, and how many were tried since."""
        tries = reversed(self.first_tries.items())
        latest: dict[str, tuple[bool, int]] = {}
        for since, ((_, _, kind), is_right) in enumerate(tries):
            latest.setdefault(kind, (is_right, since))
        return {kind: since for kind, (is_right, since) in reversed(latest.items()) if not is_right}

    @property
    def summary(self) -> Message:
        right, count = sum(self.first_tries.values()), len(self.first_tries)
        score = msg("Right at the first try: {right} of {count}.", right=right, count=count)
        if not self.missed:
            return score
        names = [KINDS[kind] for kind in self.missed]
        more = [msg("{n} more", n=len(names) - MOST_NAMED)] * (len(names) > MOST_NAMED)
        topics = joined(names[:MOST_NAMED] + more)
        return msg("{score} To come back: {topics}", score=score, topics=topics)

    def following(self, settings: Settings) -> dict[str, object]:
        """A missed topic comes between two numbers, so that these stay the same for everybody."""
        number = settings.question % LAST_QUESTION + 1
        if not (settings.again or settings.topic):
            anyway = kind_of(settings), kind_of(replace(settings, question=number))
            for kind, since in self.missed.items():
                is_fresh = (settings.quiz, settings.question, kind) not in self.first_tries
                if since >= PAUSE and is_fresh and kind not in anyway:
                    return {"again": kind}
        return {"question": number, "again": None}
