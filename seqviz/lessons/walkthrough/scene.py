"""The story: a wrong answer, its cause and its cure, as cards over one picture."""

from collections.abc import Mapping
from dataclasses import replace

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import overview
from seqviz.figures.proof import PAD_VECTORS, add_proof
from seqviz.figures.tokens import quoted
from seqviz.figures.unrolled.contents import percent, shares_positive
from seqviz.figures.unrolled.picture import draw_network
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State
from seqviz.figures.unrolled.steps import (
    PAD_OR_PACK,
    add_step,
    most_moved,
    sequence_name,
    step_caption,
)
from seqviz.lessons.walkthrough.decision import decision_panel, decision_steps
from seqviz.lessons.walkthrough.run import Story
from seqviz.messages import Message, joined, msg, verbatim
from seqviz.networks.reviewer import opinion

TITLE = msg("Why padding changes the answer, and how packing mends it")
BUG, PADDING, PACKING = msg("The bug"), msg("Padding"), msg("Packing")
NETWORKS = {"digits": msg("Digits"), "lstm": verbatim("LSTM")}


def story_scene(story: Story, code: Mapping[str, str]) -> Scene:
    switches = [PAD_OR_PACK, *[NETWORKS] * bool(story.digits), PAD_VECTORS]
    scene = Scene(TITLE, code, switches=switches, notes=story.choice.notes, is_story=True)
    cards = _Cards(story, Timeline(scene))
    cards.the_bug()
    cards.padding()
    cards.packing()
    cards.the_cure()
    cards.real_words()
    add_proof(scene)
    cards.your_code()
    draw_network(cards.timeline, story.window)

    decision = Timeline[str](scene)
    for step in decision_steps():
        decision.add(step.name, replace(step, detail="need"))
    decision.draw(decision_panel)
    scene.details["need"] = msg(
        "Whatever you choose, a sequence must get the same answer in a batch as it gets alone."
    )
    if whole_batch := overview(story.window):
        cards.timeline.draw(lambda view: whole_batch(view.screen))
    return scene


class _Cards:
    """They are told with the digit network if it can spell the rows, and else with the LSTM."""

    def __init__(self, story: Story, timeline: Timeline[State]) -> None:
        self.story, self.timeline, self.ways = story, timeline, story.digits or story.lstm
        run = self.ways.padded
        self.b = most_moved(run) if run.head and run.wrong_rows else story.b
        self.b = self.b if self.b in story.window.rows else story.b
        self.name = sequence_name(story.lstm.padded.packing.batch, self.b)
        self.has_bug = self.b in run.wrong_rows
        self.found, self.alone = _results(run, self.b)

    def add(self, step: Step, state: State) -> None:
        add_step(self.timeline, state, step)

    def positions(self, way: str, network: str) -> tuple[str, ...]:
        """Without the digit network, the switch belongs to the first cards alone."""
        return (way, network) if self.story.digits else (way,) if network == "digits" else ()

    def run_through(self, name: str, stage: Message, line: str, run: Run) -> None:
        # `batch_sizes` stay out of the picture until the story comes to them.
        counted = run.packing.batch.longest if run.is_packed else 0
        for n, t in enumerate(self.story.window.steps):
            step = Step(f"{name}.{t}", stage, step_caption(run, 0, t), line, is_passing=True)
            self.add(step, State(run, n + 1, is_running=True, spot=("column", t), counted=counted))

    def the_bug(self) -> None:
        run = self.ways.padded
        told = msg("This LSTM is untrained; its result is a vector.")
        if run.is_digits:
            told = msg("Each token is given a digit, and this network spells the digits it reads.")
        elif run.head:
            told = msg("This LSTM has learned to judge reviews.")
        harm = msg(
            "Alone, {name} gives {alone}. In this batch it gives {found}. Why?",
            name=self.name,
            alone=self.alone,
            found=self.found,
        )
        if not self.has_bug:
            harm = msg("Here every answer is right. Make one row shorter, and see it go wrong.")
        state = State(run, has_results=True, spot=("row", self.b), counted=0)
        self.add(Step("wrong", BUG, joined([told, harm], " ")), state)

    def padding(self) -> None:
        run = self.ways.padded
        lengths = listed(run.packing.batch.lengths, 8)
        caption = msg("The sequences have the lengths {lengths}.", lengths=lengths)
        grid = State(run, is_grid=True, counted=0)
        self.add(
            Step("list", PADDING, caption, "list", is_passing=True), replace(grid, has_pads=False)
        )
        caption = msg(
            "A batch is one tensor, so it must be a rectangle, but the lengths are {lengths}. "
            "Short rows are filled up with padding.",
            lengths=lengths,
        )
        if not run.packing.padding.pad_cells:
            caption = msg(
                "A batch is one tensor, so it must be a rectangle. These rows are equally long, "
                "and need no padding."
            )
        self.add(Step("pad", PADDING, caption, "pad"), replace(grid, spot=("grid", 0)))

        self.run_through("read", PADDING, "", run)
        caption = msg(
            "The network cannot tell padding from a token. It reads on past the end of {name}, "
            "and its last state, `h_n`, gives {found}.",
            name=self.name,
            found=self.found,
        )
        if not self.has_bug:
            caption = msg(
                "The network reads every column, and its last state is called `h_n`. It would "
                "read padding too."
            )
        step = Step(
            "harm",
            PADDING,
            caption,
            positions=self.positions("pad", "digits"),
            question=msg("What does the network do with the padding?"),
            answer=[self.found if run.is_digits else caption],
        )
        self.add(step, State(run, has_results=True, spot=("row", self.b), counted=0))

    def packing(self) -> None:
        run = self.ways.packed
        packing, grid = run.packing, State(run, is_grid=True, counted=0)
        batch, (first, *others) = packing.batch, packing.order
        caption = msg("Packing mends this. First it sorts the rows, longest first.")
        guesses = []
        if others and batch.longest > 1 and not batch.features:
            along, down = quoted(batch, first, 1), quoted(batch, others[0], 0)
            if along != down:
                caption = msg(
                    "Packing mends this. It sorts the rows, longest first, and lines the tokens up "
                    "as the network needs them. Which comes after {token} in `data`?",
                    token=quoted(batch, first, 0),
                )
                guesses = [(along, msg("No, {token}.", token=down)), (down, msg("Yes."))]
        self.add(Step("sort", PACKING, caption, "pack", guesses=guesses), grid)

        for t in self.story.window.steps:
            caption = msg(
                "The tokens at t = {t} go to `data[{start}:{stop}]`, so `batch_sizes[{t}]` is {n}.",
                t=t,
                start=packing.offsets[t],
                stop=packing.offsets[t + 1],
                n=packing.batch_sizes[t],
            )
            step = Step(f"pack.{t}", PACKING, caption, "pack", is_passing=True)
            self.add(step, replace(grid, counted=t + 1, spot=("column", t)))
        grid = replace(grid, counted=batch.longest)
        caption = msg(
            "The network takes one step for all rows at once, so packing reads step by step and "
            "skips the padding. That line is `data`."
        )
        self.add(Step("columns", PACKING, caption, "pack"), grid)
        caption = msg(
            "It also counts how many rows are still running at each step: {sizes}. These are "
            "the `batch_sizes`; they are not the lengths.",
            sizes=listed(packing.batch_sizes, 16),
        )
        self.add(Step("sizes", PACKING, caption, "pack"), replace(grid, spot=("sizes", 0)))

    def the_cure(self) -> None:
        run, stage = self.ways.packed, msg("The cure")
        caption = msg(
            "Now each step runs only the first `batch_sizes[t]` rows. What will {name} end with?",
            name=self.name,
        )
        replies = {verbatim("0"): msg("No: nothing resets it.")} if run.is_digits else {}
        replies |= {self.found: msg("No: it never reads the padding."), self.alone: msg("Yes.")}
        guesses = sorted(replies.items(), key=lambda pair: (len(str(pair[0])), str(pair[0])))
        self.add(
            Step("predict", stage, caption, "run", guesses=guesses),
            State(run, done=0, spot=("row", self.b)),
        )
        self.run_through("run", stage, "run", run)
        caption = msg(
            "When a row ends, its state passes by the remaining steps untouched. So {name} still "
            "gives {alone}.",
            name=self.name,
            alone=self.alone,
        )
        self.add(Step("right", stage, caption, "run"), State(run, spot=("row", self.b)))
        caption = msg(
            "Last, torch undoes the sort. `h_n` is in your own order, and every sequence gets "
            "what it gets alone."
        )
        step = Step(
            "back",
            stage,
            caption,
            "run",
            question=msg("In what order do the rows come back?"),
            answer=[caption],
            positions=self.positions("pack", "digits"),
        )
        self.add(step, State(run, has_results=True, spot=("results", 0)))

    def real_words(self) -> None:
        ways, stage = self.story.lstm, msg("A real LSTM")
        padded = ways.padded
        b = most_moved(padded) if padded.head and padded.wrong_rows else self.b
        step = Step(
            "words",
            stage if self.story.digits else msg("Once more"),
            self._real_harm(b),
            positions=self.positions("pad", "lstm"),
        )
        if self.story.digits:
            question = msg("Does a real network have this bug too?")
            step = replace(step, question=question, answer=[step.caption], answer_marks=["harmed"])
        self.add(step, State(padded, has_results=True, spot=("row", b), counted=0))
        self.run_through("lstm", step.stage, "run", ways.packed)
        caption = msg(
            "Packed, each state comes from its own tokens only. If you need every step, "
            "`pad_packed_sequence` puts them back into a rectangle, with zeros for the padding."
        )
        step = Step(
            "unpack",
            step.stage,
            caption,
            "unpack",
            positions=self.positions("pack", "lstm"),
            question=msg("And packed?"),
            answer=[caption],
        )
        self.add(step, State(ways.packed, has_results=True, is_unpacked=True, spot=("grid", 0)))

    def _real_harm(self, b: int) -> Message:
        run = self.story.lstm.padded
        batch, name = run.packing.batch, sequence_name(run.packing.batch, b)
        shares = run.shares.get((0, b, batch.longest - 1))
        if run.head and run.wrong_rows:
            found, alone = _results(run, b)
            if not self.story.digits:
                return msg(
                    "Once more without packing: with each pad, {name} drifts from {alone} to "
                    "{found}.",
                    name=name,
                    alone=alone,
                    found=found,
                )
            return msg(
                "This LSTM has learned to judge reviews, and has the same bug: {name} is {alone} "
                "alone, and {found} in this batch.",
                name=name,
                alone=alone,
                found=found,
            )
        if shares and run.packing.padding.pad_cells:
            return msg(
                "A real LSTM has the same bug. The stripes show what each state is made of: only "
                "padded, {name} fades to {share} of its own last state.",
                name=name,
                share=percent(sum(shares[: batch.lengths[b]])),
            )
        return msg(
            "A real LSTM does the same, only less visibly: it reads any padding like a token."
        )

    def your_code(self) -> None:
        caption = msg("In your own code, it is these few lines: pad, embed, pack, run, unpack.")
        state = State(self.ways.padded, is_grid=True, counted=0)  # the code needs the room
        self.add(Step("code", msg("Your code"), caption, "all"), state)


def _results(run: Run, b: int) -> tuple[Message, Message]:
    """What sequence `b` gives in the batch and alone, in the fewest words that differ."""
    if run.head and b in run.turned_rows:
        return opinion(run.opinions[b][0]), opinion(run.opinions[b][1])
    if run.head:
        found, alone = (msg("{share} positive", share=each) for each in shares_positive(run, b))
        return found, alone
    unit = int((run.result - run.alone)[0, b].abs().argmax())
    found, alone = (
        verbatim(f"{value:.0f}")
        if run.is_digits
        else msg("{value:.2f} in unit {unit}", value=value, unit=unit)
        for value in (float(each[0, b, unit]) for each in (run.result, run.alone))
    )
    return found, alone
