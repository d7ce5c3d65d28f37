"""The unrolled network, read back from its SVG and held against the real module."""

import re
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from seqviz.batch import Batch
from seqviz.lessons import lstm, unpack, why_pack
from seqviz.networks.digits import MAX_DIGITS
from seqviz.networks.recurrent import hidden_of
from seqviz.settings.table import Settings
from tests.batches import SENTENCES, batches, networks
from tests.figures import network
from tests.lessons.helpers import run as run_script
from tests.lessons.helpers import windowed
from tests.pictures import SCREENS, markup, seen
from tests.pictures import SENTENCES as REVIEWS

DIGITS = Batch.of([[4, 5], [7], [1, 2, 3]])
few = settings(max_examples=15)


def digit_scene(batch=DIGITS, **chosen):
    return why_pack.build(batch, Settings(cell="digits", **chosen)).scene


def spelled(scene, step):
    return {place: cell.text for place, cell in network.states(scene, step).items()}


def module_run(traced, is_packed):
    """The real module's `x`, `output` and `h_n`."""
    x, lengths = traced.x.clone().requires_grad_(), traced.packing.padding.lengths
    given = pack_padded_sequence(x, lengths, True, False) if is_packed else x
    output, state = traced.network.rnn(given, traced.network.hx)
    return x, pad_packed_sequence(output, True)[0] if is_packed else output, hidden_of(state)


def test_the_digit_network_is_a_real_rnn_that_spells_what_it_reads():
    assert type(why_pack.build(DIGITS, Settings(cell="digits")).result.network.rnn) is torch.nn.RNN
    scene = digit_scene()
    wrong = [["450", "45", "✗"], ["700", "7", "✗"], ["123", "123", "✓"]]
    assert network.results(scene, "verdict") == wrong
    assert network.results(scene, "pack_verdict") == [[n, n, "✓"] for n in ("45", "7", "123")]
    assert [spelled(scene, "verdict")[0, 1, t] for t in range(3)] == ["7", "70", "700"]
    assert sorted(spelled(scene, "pack_forward.1").values()) == ["1", "12", "4", "45", "7"]
    from_padding = [
        e.text
        for e in network.states(scene, "verdict")[0, 0, 2].element.iter()
        if e.get("class") == "bad"
    ]
    assert from_padding == ["0"]


def test_packing_moves_the_same_tokens_and_counts_the_columns():
    scene = digit_scene(padding_side="left")
    left = [[(0, 2), (0, 0), (0, 1)], [(1, 1), (1, 2), (1, 0)], [(2, 0), (2, 1), (2, 2)]]
    assert network.tokens(scene, "verdict") == left
    assert network.tokens(scene, "pack_start") == [left[2], [(0, 0), (0, 1)], [(1, 0)]]
    assert network.tokens(scene, "pack_verdict") == [[(0, 0), (0, 1)], [(1, 0)], left[2]]
    assert network.counts(scene, "verdict") == [3, 3, 3]
    assert network.counts(scene, "pack_verdict") == [3, 2, 1]


def test_padding_that_is_read_first_is_9_and_says_so():
    for chosen, found in (
        ({"padding_side": "left"}, ["945"]),
        ({"bidirectional": True}, ["459", "954"]),
    ):
        scene = digit_scene(**chosen)
        assert [each[0] for each in network.results(scene, "verdict")[: len(found)]] == found
        assert "Padding is 9" in str(scene.notes[0])
    reverse = {place: n for place, n in spelled(scene, "pack_reverse.1").items() if place[0] == 1}
    assert reverse == {(1, 2, 2): "3", (1, 2, 1): "32", (1, 0, 1): "5"}  # row 0 joins late


def test_words_keep_their_digits_and_long_rows_go_to_another_network():
    alone, with_others = (digit_scene(b) for b in (Batch.of([["Yes"]]), SENTENCES))
    assert spelled(alone, "verdict")[0, 0, 0] == spelled(with_others, "verdict")[0, 1, 0] == "7"
    assert seen(alone, "start").by_place()[0, 0].text == "Yes 7"
    scene = digit_scene(Batch.of([[1, 2, 3, 4, 5] * 3, [7] * 12]))
    assert [len(lane) for lane in network.tokens(scene, "pack_verdict")] == [15, 12]
    assert f"{MAX_DIGITS} tokens at most" in str(scene.notes[0])


def test_the_digit_network_unpacks():
    lesson = unpack.build(DIGITS, Settings(cell="digits"))
    assert lesson.result.last_column.flatten().tolist() == [0, 0, 123]
    assert ">123<" in markup(lesson.scene.payload("en"))


@few
@given(windowed(batches()), networks())
def test_states_and_results_are_the_modules(case, chosen):
    batch, window = case
    lesson = lstm.build(batch, chosen.changed(**window))
    traced, hidden = lesson.result, chosen.hidden
    for run, step in ((traced.packed, "h_n"), (traced.padded, "pad_h_n")):
        _, output, h_n = module_run(traced, run.is_packed)
        torch.testing.assert_close(run.result, h_n.detach())
        drawn = network.states(lesson.scene, step)
        places = [(b, t) for b in lesson.window.rows for t in lesson.window.steps]
        places = [(b, t) for b, t in places if t < batch.lengths[b] or not run.is_packed]
        assert drawn.keys() == {(p, *place) for p in range(run.passes) for place in places}
        for direction in range(run.directions):
            p = run.passes - run.directions + direction
            for b, t in places:
                said = re.search(r"is \[(.*?)\]", str(lesson.scene.details[drawn[p, b, t].key]))
                h = output[b, t, direction * hidden :][:hidden].tolist()
                assert eval(f"[{said[1].replace('−', '-')}]") == pytest.approx(h, abs=0.0051)
        marks = [each[-1][0] for each in network.results(lesson.scene, step)]
        off = (h_n - run.alone).abs().amax(dim=2).T[lesson.window.rows].flatten().tolist()
        assert all(
            mark == "✓" if gap < 1e-6 else gap < 1e-3 or mark == "✗"
            for mark, gap in zip(marks, off, strict=True)
        )
    torch.testing.assert_close(traced.packed.result, traced.packed.alone, atol=1e-5, rtol=0)


@few
@given(batches(), networks())
def test_stripes_are_shares_of_the_modules_gradient(batch, chosen):
    traced = lstm.build(batch, chosen).result
    for run in (traced.packed, traced.padded):
        x, output, _ = module_run(traced, run.is_packed)
        for p, b, t in [place for place in run.states if place[0] == run.passes - 1][::4]:
            [gradient] = torch.autograd.grad(
                output[b, t, -chosen.hidden :].sum(), x, retain_graph=True
            )
            norms = gradient[b].norm(dim=1)
            assert run.shares[p, b, t] == pytest.approx((norms / norms.sum()).tolist(), abs=1e-3)


def test_yes_washes_out_in_the_picture():
    lesson = why_pack.build(SENTENCES, Settings(cell="lstm"))
    cells = network.states(lesson.scene, "verdict")
    yes = []
    for t in range(5):
        widths = {False: 0, True: 0}
        for stripe in cells[0, 1, t].element.iter("path"):
            for width in re.findall(r"h([\d.]+)v", stripe.get("d")):
                widths["padding" in stripe.get("class")] += float(width)
        yes.append(widths[False] / sum(widths.values()))
        assert yes[-1] == pytest.approx(lesson.result.padded.shares[0, 1, t][0], abs=0.02)
    assert yes == sorted(yes, reverse=True) and yes[0] == 1 and yes[-1] < 0.2
    assert "only rounding" in str(lesson.scene.steps[-1].caption) or not max(
        lesson.result.packed.errors
    )


@few
@given(batches(), networks())
def test_the_backward_pass_is_autograds_through_the_module(batch, chosen):
    lesson = lstm.build(batch, chosen)
    traced, rows = lesson.result, lesson.window.rows
    for run, step in ((traced.packed, "back_end"), (traced.padded, "pad_back_end")):
        x, _, h_n = module_run(traced, run.is_packed)
        norms = torch.autograd.grad(h_n.sum(), x)[0].norm(dim=2)
        for b in rows:
            assert run.backward.inputs[b] == pytest.approx(norms[b].tolist(), abs=1e-5)
            assert not run.is_packed or run.padding_gradient(b) == 0
        drawn = [part.text.strip("<>%") for part in seen(lesson.scene, step).find("gradient")]
        shares = 100 * norms / norms.sum(dim=1, keepdim=True)
        places = [(b, t) for b in rows for t in lesson.window.steps if (0, b, t) in run.states]
        assert list(map(int, drawn)) == pytest.approx(
            [shares[at].item() for at in places], abs=1.01
        )


@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_a_wires_gradient_is_that_of_the_modules_state_there(cell):
    traced = lstm.build(SENTENCES, Settings(cell=cell)).result
    rnn, x = traced.network.rnn, traced.x[1:2]
    _, state = rnn(x[:, :2])
    leaves = [each.requires_grad_() for each in (state if cell == "lstm" else [state])]
    gradients = torch.autograd.grad(hidden_of(rnn(x[:, 2:], state)[1]).sum(), leaves)
    assert traced.padded.backward.wires[0, 1, 2] == pytest.approx(
        torch.cat(gradients).norm().item(), abs=1e-5
    )
    assert traced.padded.padding_gradient(1) > 0.5


@few
@given(batches(), networks() | networks(cell="digits"), st.integers(0, 3))
def test_the_equations_of_an_open_cell_add_up_to_the_trace(batch, chosen, unit):
    lesson = lstm.build(batch, chosen.changed(at_unit=unit))
    [inset] = lesson.scene.payload("en")["insets"]
    sums = [
        e.text[2:]
        for e in ElementTree.fromstring(inset["wide"]["svg"]).iter()
        if e.get("class") == "equation"
    ]
    functions = {"σ": torch.sigmoid, "tanh": torch.tanh, "relu": torch.relu}
    functions = {
        name: lambda x, f=f: float(f(torch.tensor(x).double())) for name, f in functions.items()
    }
    traced = lesson.result
    for run in (traced.packed, traced.padded):
        for place in list(run.states)[::3]:
            values = dict(zip(inset["names"], inset["values"][run.key(place)], strict=True))
            for line in [line for line in sums if " = " in line]:
                filled = re.sub(r"\{(\w+)\*?\}", lambda name, v=values: f"({v[name[1]]})", line)
                left, right = (
                    eval(side, functions)
                    for side in filled.replace("−", "-").replace("·", "*").split(" = ")
                )
                assert left == pytest.approx(right, abs=0.004)
            h = run.states[place][min(unit, traced.network.rnn.hidden_size - 1)]
            assert float(values["h"].replace("−", "-")) == pytest.approx(h, abs=0.0006)


@pytest.mark.parametrize("lengths", [(7, 6, 11, 6), (20, 12, 7, 15, 3, 18, 9, 5)])
def test_two_layers_in_both_directions_are_drawn_whole_and_named(lengths):
    lesson = lstm.build(
        Batch.of([["w"] * n for n in lengths]), Settings(cell="lstm", layers=2, bidirectional=True)
    )
    assert not lesson.window.is_needed
    assert len(network.states(lesson.scene, "h_n")) == 4 * sum(lengths)
    picture = seen(lesson.scene, "h_n")
    assert picture.verdicts() == [False] * 4 * len(lengths)
    assert all(f"h_n[{p}]" in " ".join(picture.texts()) for p in range(4))


def test_a_batch_too_long_for_autograd_says_so():
    scene = lstm.build(Batch.of([[1] * 300, [2] * 4]), Settings()).scene
    assert "too long" in str(scene.details[scene.steps[scene.opens_on].detail])
    assert not any(step.name.startswith("back") for step in scene.steps)


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("side", ["right", "left"])
def test_a_token_stands_in_its_tensors_column_under_its_state(side, screen):
    lesson = why_pack.build(REVIEWS, Settings(padding_side=side))
    picture, is_down = seen(lesson.scene, "verdict", screen), screen == "phone"
    names = ["pad", *REVIEWS.vocabulary]
    lanes = picture.rows(picture.cells(), down=is_down)
    assert [[cell.text for cell in lane] for lane in lanes] == [
        [names[n] for n in row] for row in lesson.result.padding.padded.tolist()
    ]
    for (_, b, t), state in network.states(lesson.scene, "verdict", screen).items():
        assert state.y == pytest.approx(lanes[b][t].y) if is_down else state.x == lanes[b][t].x


def test_a_lane_carries_its_name_through_the_sort():
    lesson = why_pack.build(REVIEWS, Settings())
    for step, order in (("start", range(4)), ("pack_start", lesson.result.packing.order)):
        picture = seen(lesson.scene, step)
        names = sorted(picture.find("name"), key=lambda name: name.y)
        assert [name.text for name in names] == [f"b={b}" for b in order]
        for b, name in zip(order, names, strict=True):
            assert picture.by_place()[b, 0].box[1] < name.y < picture.by_place()[b, 0].box[3]


def test_the_cells_that_padding_has_changed_are_marked():
    for side, is_harmed in (
        ("right", lambda b, t: t >= SENTENCES.lengths[b]),
        ("left", lambda b, t: b != 2),
    ):
        scene = why_pack.build(SENTENCES, Settings(padding_side=side)).scene
        for (_, b, t), state in network.states(scene, "verdict").items():
            assert ("harmed" in state.classes) == is_harmed(b, t)
        assert not seen(scene, "pack_verdict").find("harmed")


def test_the_bars_of_batch_sizes_stand_on_one_floor():
    picture = seen(why_pack.build(SENTENCES, Settings()).scene, "pack_verdict")
    stacks = [
        [part for part in size.children if part.kind == "bar"] for size in picture.find("size")
    ]
    assert [len(stack) for stack in stacks] == [4, 3, 2, 1, 1]
    assert len({max(bar.box[3] for bar in stack) for stack in stacks}) == 1
    tops = [min(bar.box[1] for bar in stack) for stack in stacks]
    assert tops[0] < tops[1] < tops[2] < tops[3] == tops[4]


def test_the_reviewer_turns_awful_positive_and_packing_mends_it():
    lesson = why_pack.build(REVIEWS, Settings())
    ran, _ = run_script(lesson)
    positive = ran["head"](ran["lstm"](ran["x"])[0]).sigmoid()[..., 0].clamp(0.01, 0.99)
    for (_, b, t), state in network.states(lesson.scene, "verdict").items():
        assert state.text == f"{positive[b, t]:.0%}"
    assert network.results(lesson.scene, "verdict")[1] == ["positive", "negative", "✗"]
    assert network.results(lesson.scene, "pack_verdict")[1] == ["negative", "negative", "✓"]
    assert (
        "Alone, “awful” is negative. In this batch it is positive"
        in seen(lesson.scene, "verdict").step["caption"]
    )


@pytest.mark.parametrize(("step", "loss"), [("back_end", "h_n"), ("pad_back_end", "h_padded")])
def test_the_lit_loss_is_the_one_whose_gradient_is_drawn(step, loss):
    assert seen(lstm.build(SENTENCES, Settings()).scene, step).line == f"{loss}.sum().backward()"


@pytest.mark.parametrize(("cell", "biases"), [("lstm", 8), ("gru", 6), ("rnn", 4), ("digits", 0)])
def test_an_open_cells_formulas_have_the_modules_biases(cell, biases):
    [inset] = lstm.build(SENTENCES, Settings(cell=cell)).scene.payload("en")["insets"]
    assert inset["wide"]["svg"].count("+ b_") == biases


def test_a_results_bars_go_up_for_positive_values():
    lesson = why_pack.build(DIGITS, Settings(cell="lstm"))
    first = seen(lesson.scene, "verdict").find("result")[0]
    outlines = "".join(part.element.get("d") for part in first.children[1].children)
    bars = sorted(re.findall(r"M([\d.]+) [\d.]+v(-?)", outlines), key=lambda bar: float(bar[0]))
    is_positive = lesson.result.padded.result[0, 0] > 0
    assert [goes_up == "-" for _, goes_up in bars] == is_positive.tolist()


def test_full_rows_in_a_window_do_not_clear_the_padding_of_its_gradient():
    batch = Batch.of([[1] * 12] * 6 + [[2] * 3] * 60)
    steps = {step.name: step for step in lstm.build(batch, Settings()).scene.steps}
    assert "These rows have no padding" in str(steps["pad_back_end"].caption)


def test_an_old_link_never_gets_the_reviewer_in_place_of_the_digits():
    for link_format, cell in ((2, "lstm"), (3, "sentiment")):
        result = why_pack.build(REVIEWS, Settings(v=link_format, cell="digits")).result
        assert result.network.architecture.cell == cell
