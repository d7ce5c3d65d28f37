"""The story: a wrong answer, its cause and its cure, as cards over one picture."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed
from seqviz.draw.window import overview
from seqviz.figures.tokens import quoted
from seqviz.figures.unrolled.lanes import percent
from seqviz.figures.unrolled.moments import Moment
from seqviz.figures.unrolled.picture import NETWORK, add_network
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.timeline import PAD_OR_PACK, Timeline, turn_caption
from seqviz.lessons.walkthrough import proof
from seqviz.lessons.walkthrough.decision import decision_panel, decision_steps
from seqviz.lessons.walkthrough.run import BothWays, Story
from seqviz.messages import Message, msg, verbatim
from seqviz.networks.training import STEPS, TEST_SIZE

TITLE = msg("Why padding changes the answer, and how packing mends it")
BUG, PADDING, PACKING = msg("The bug"), msg("Padding"), msg("Packing")
NETWORKS = {"digits": msg("Digits"), "lstm": verbatim("LSTM")}
SHORTENED = "shortened"  # the digit network's own picture, where it cannot read whole rows


def story_scene(story: Story, code: Mapping[str, str], notes: Sequence[Message]) -> Scene:
    scene = Scene(TITLE, code, switches=[PAD_OR_PACK, NETWORKS], notes=notes)
    scene.is_story = True
    cards = _Cards(story, Timeline(scene, story.lstm.window))
    cards.the_bug()
    cards.padding()
    cards.packing()
    cards.the_cure()
    cards.real_words()
    cards.proof_and_code()

    moments = cards.timeline.moments
    if cards.is_shortened:
        for name, ways in ((SHORTENED, story.digits), (NETWORK, story.lstm)):
            own = [
                m if m.run in (ways.padded, ways.packed) else Moment(ways.padded) for m in moments
            ]
            add_network(scene, own, ways.window, name=name)
    else:
        add_network(scene, moments, story.lstm.window)
    scene.add(decision_panel(scene.steps, 860))
    scene.for_phone.append(partial(decision_panel, scene.steps, 352))
    scene.add(overview(story.lstm.window))
    at = [step.name for step in scene.steps].index("proof")
    for is_packed in (False, True):
        scene.add(proof.proof_panel(is_packed, pitch=20, at=at))
        scene.for_phone.append(partial(proof.proof_panel, is_packed, pitch=14, at=at))
    scene.apart = [name for name, _ in scene.blocks()]
    return scene


class _Cards:
    def __init__(self, story: Story, timeline: Timeline) -> None:
        self.story, self.timeline, self.b = story, timeline, story.b
        digits = story.digits.padded
        self.is_shortened = digits.packing.batch.lengths != story.lstm.padded.packing.batch.lengths
        self.grid = story.lstm if self.is_shortened else story.digits
        self.alone, self.found = (
            f"{each[0, self.b, 0]:.0f}" for each in (digits.alone, digits.result)
        )
        self.has_bug = self.alone != self.found
        batch = digits.packing.batch
        words = " ".join(batch.label(self.b, t) for t in range(batch.lengths[self.b]))
        is_short = story.lstm.padded.packing.batch.tokens and len(words) <= 20
        self.name = verbatim(f"“{words}”") if is_short else msg("row {b}", b=self.b)

    def add(self, step: Step, moment: Moment) -> None:
        panel = SHORTENED if self.is_shortened and moment.run.is_digits else NETWORK
        self.timeline.add(replace(step, panels=step.panels or (panel,)), moment)

    def run_through(self, name: str, stage: Message, line: str, ways: BothWays, run: Run) -> None:
        for n, t in enumerate(ways.window.steps):
            step = Step(f"{name}.{t}", stage, turn_caption(run, 0, t), line, is_passing=True)
            self.add(
                step,
                Moment(run, n + 1, is_running=True, spot=("column", t), counted=self.counted(run)),
            )

    @staticmethod
    def counted(run: Run) -> int:
        """`batch_sizes` stay out of the picture until the story comes to them."""
        return run.packing.batch.longest if run.is_packed else 0

    def the_bug(self) -> None:
        caption = msg(
            "This network spells out the digits that it reads. Alone, {name} gives {alone}. In "
            "this batch it gives {found}. Why?",
            name=self.name,
            alone=self.alone,
            found=self.found,
        )
        if not self.has_bug:
            caption = msg(
                "This network spells out the digits that it reads, and here every answer is "
                "right. Make one row shorter than another, and see it go wrong."
            )
        self.add(
            Step("wrong", BUG, caption),
            Moment(self.story.digits.padded, has_results=True, spot=("row", self.b), counted=0),
        )

    def padding(self) -> None:
        run, digits = self.grid.padded, self.story.digits
        lengths = listed(run.packing.batch.lengths, 8)
        caption = msg("The sequences have the lengths {lengths}.", lengths=lengths)
        grid = Moment(run, is_grid=True, counted=0)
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

        self.run_through("read", PADDING, "", digits, digits.padded)
        caption = msg(
            "The network cannot tell padding from a token. It reads on past the end of {name}, "
            "and its last state, `h_n`, is {found}.",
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
            positions=("pad", "digits"),
            question=msg("What does the network do with the padding?"),
            answer=[self.found],
        )
        self.add(step, Moment(digits.padded, has_results=True, spot=("row", self.b), counted=0))

    def packing(self) -> None:
        run = self.grid.packed
        packing, grid = run.packing, Moment(run, is_grid=True, counted=0)
        batch, (first, *others) = packing.batch, packing.order
        caption = msg("Packing mends this. First it sorts the rows, longest first.")
        guesses = []
        if others and batch.longest > 1 and not batch.features:
            along, down = quoted(batch, first, 1), quoted(batch, others[0], 0)
            caption = msg(
                "Packing mends this. It sorts the rows, longest first, and lines the tokens up in "
                "the order that the network needs them. Which comes after {token}?",
                token=quoted(batch, first, 0),
            )
            guesses = [(along, msg("No, {token}.", token=down)), (down, msg("Yes."))]
            if along == down:
                caption, guesses = (
                    msg("Packing mends this. First it sorts the rows, longest first."),
                    [],
                )
        self.add(Step("sort", PACKING, caption, "pack", guesses=guesses), grid)

        for t in self.grid.window.steps:
            caption = msg(
                "Column t = {t} goes to `data[{start}:{stop}]`, so `batch_sizes[{t}]` is {n}.",
                t=t,
                start=packing.offsets[t],
                stop=packing.offsets[t + 1],
                n=packing.batch_sizes[t],
            )
            step = Step(f"pack.{t}", PACKING, caption, "pack", is_passing=True)
            self.add(step, replace(grid, counted=t + 1, spot=("column", t)))
        grid = replace(grid, counted=batch.longest)
        caption = msg(
            "The network takes one step for all rows at once, so packing reads column by column "
            "and skips the padding. That line is `data`."
        )
        self.add(Step("columns", PACKING, caption, "pack"), grid)
        caption = msg(
            "It also counts how many rows are still running in each column: {sizes}. These are "
            "the `batch_sizes`; they are not the lengths.",
            sizes=listed(packing.batch_sizes, 10),
        )
        self.add(Step("sizes", PACKING, caption, "pack"), replace(grid, spot=("sizes", 0)))

    def the_cure(self) -> None:
        ways, stage = self.story.digits, msg("The cure")
        run = ways.packed
        caption = msg(
            "Now each step runs only the top `batch_sizes[t]` rows. What will {name} end with?",
            name=self.name,
        )
        replies = {
            "0": msg("No: nothing resets it."),
            self.found: msg("No: it never reads the padding."),
        }
        replies[self.alone] = msg("Yes.")
        guesses = [(verbatim(value), replies[value]) for value in sorted(replies, key=int)]
        self.add(
            Step("predict", stage, caption, "run", guesses=guesses),
            Moment(run, done=0, spot=("row", self.b)),
        )
        self.run_through("run", stage, "run", ways, run)
        caption = msg(
            "When a row ends, its state passes by the remaining steps untouched. So {name} keeps "
            "its {alone}.",
            name=self.name,
            alone=self.alone,
        )
        self.add(Step("right", stage, caption, "run"), Moment(run, spot=("row", self.b)))
        caption = msg(
            "Last, torch undoes the sort. `h_n` is in your own order, and every sequence gets "
            "what it gets alone."
        )
        step = Step(
            "back",
            stage,
            caption,
            "run",
            (),
            msg("In what order do the rows come back?"),
            answer=[caption],
            positions=("pack", "digits"),
        )
        self.add(step, Moment(run, has_results=True, spot=("results", 0)))

    def real_words(self) -> None:
        ways, stage = self.story.lstm, msg("A real LSTM")
        padded, batch = ways.padded, ways.padded.packing.batch
        shares = padded.shares.get((0, self.b, batch.longest - 1))
        caption = msg(
            "A real LSTM does the same, only less visibly: it reads any padding like a token."
        )
        if shares and padded.packing.padding.pad_cells:
            caption = msg(
                "A real LSTM has the same bug. The stripes show what each state is made of: only "
                "padded, {name} fades to {share} of its own last state.",
                name=self.name,
                share=percent(sum(shares[: batch.lengths[self.b]])),
            )
        step = Step(
            "words",
            stage,
            caption,
            positions=("pad", "lstm"),
            question=msg("Does a real network have this bug too?"),
            answer=[caption],
            answer_marks=["astray"],
        )
        self.add(step, Moment(padded, has_results=True, spot=("row", self.b), counted=0))
        self.run_through("lstm", stage, "run", ways, ways.packed)
        caption = msg(
            "Packed, each state is made of its own tokens only. `pad_packed_sequence` puts all of "
            "them back into a rectangle, if you need every step."
        )
        step = Step(
            "unpack",
            stage,
            caption,
            "unpack",
            positions=("pack", "lstm"),
            question=msg("And packed?"),
            answer=[caption],
        )
        self.add(step, Moment(ways.packed, has_results=True))

    def proof_and_code(self) -> None:
        end = Moment(self.story.lstm.packed, has_results=True)
        caption = msg(
            "Does it matter? Two LSTMs were trained alike to name a sequence's last token. On {n} "
            "new sequences the packed one scores {packed:.0%}, and the other {padded:.0%}.",
            n=TEST_SIZE,
            packed=proof.accuracy(True),
            padded=proof.accuracy(False),
        )
        self.add(
            Step(
                "proof",
                msg("Proof"),
                caption,
                panels=proof.PANELS,
                detail="proof",
                question=msg("Will a network just learn to ignore the padding?"),
                answer=[f"{proof.accuracy(False):.0%}"],
                answer_marks=["missed"],
            ),
            end,
        )
        self.timeline.scene.details["proof"] = msg(
            "Each mark is one sequence, and a cross is a miss. This is one toy task, one seed and "
            "{steps} training steps; it does not predict your model.",
            steps=STEPS,
        )
        caption = msg("In your own code, it is these few lines: pad, embed, pack, run, unpack.")
        self.add(Step("code", msg("Your code"), caption, "all"), end)
        for step in decision_steps():
            self.add(replace(step, detail="need"), end)
        self.timeline.scene.details["need"] = msg(
            "Whatever you choose, a sequence must get the same answer in a batch as it gets alone."
        )
