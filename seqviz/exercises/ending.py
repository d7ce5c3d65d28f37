"""What a lesson says of its exercises, in the app and on the static site. Neither runs answers."""

from seqviz.exercises.catalogue import AFTER_LESSON, PROBLEMS
from seqviz.exercises.homework import task_code
from seqviz.messages import Message, msg

HEADING = msg("Write it yourself")
DOWNLOAD = msg("The exercises as a notebook")
PRACTICE = "practice"  # the page that offers all of them


def ending_of(page: str, language: str) -> list[Message]:
    """Its paragraphs. The last says how an answer is checked."""
    if page == PRACTICE:
        return [
            msg(
                "The notebook has {n} small functions to write, from `{first}` to `{last}`. It "
                "runs on your own computer, with seqviz installed, and draws where an answer "
                "goes wrong.",
                n=len(PROBLEMS),
                first=next(iter(PROBLEMS)),
                last=next(reversed(PROBLEMS)),
            )
        ]
    problems = AFTER_LESSON[page]
    tasks = [
        msg("`{call}`: {statement}", call=problem.signature, statement=problem.statement)
        for problem in problems
    ]
    how = msg(
        "On your own computer, `{task}.check({name})` draws where your answer goes wrong.",
        task=task_code(problems[0], language),
        name=problems[0].name,
    )
    return [*tasks, how]
