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
from tests.lessons import network
from tests.lessons.helpers import windowed

DIGITS = Batch.of([[4, 5], [7], [1, 2, 3]])
few = settings(max_examples=15)


def digit_scene(batch=DIGITS, **chosen):
    return why_pack.build(batch, Settings(cell="digits", **chosen)).scene


def spelled(scene, step):
    return {place: network.text(cell) for place, cell in network.states(scene, step).items()}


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
        e.text for e in network.states(scene, "verdict")[0, 0, 2].iter() if e.get("class") == "bad"
    ]
    assert from_padding == ["0"]


def test_packing_moves_the_same_tokens_and_counts_the_columns():
    scene = digit_scene(padding_side="left")
    left = [[(0, 2), (0, 0), (0, 1)], [(1, 1), (1, 2), (1, 0)], [(2, 0), (2, 1), (2, 2)]]
    assert network.tokens(scene, "verdict") == left
    assert network.tokens(scene, "pack_verdict") == [left[2], [(0, 0), (0, 1)], [(1, 0)]]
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


def test_words_keep_their_digits_and_long_rows_are_shortened_aloud():
    alone, with_others = (digit_scene(b) for b in (Batch.of([["Yes"]]), SENTENCES))
    assert spelled(alone, "verdict")[0, 0, 0] == spelled(with_others, "verdict")[0, 1, 0] == "7"
    assert "Yes7" in [network.text(element) for element, _, _ in network.parts(alone, "start")]
    scene = digit_scene(Batch.of([[1, 2, 3, 4, 5] * 8, [7] * 12]))
    assert network.results(scene, "verdict")[1] == ["7770000000", "777", "✗"]
    assert f"at most {MAX_DIGITS} digits" in str(scene.notes[0])


def test_the_digit_network_unpacks():
    lesson = unpack.build(DIGITS, Settings(cell="digits"))
    assert lesson.result.last_column.flatten().tolist() == [0, 0, 123]
    assert ">123<" in lesson.scene.payload("en")["svg"]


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
                said = re.search(
                    r"is \[(.*?)\]", str(lesson.scene.details[drawn[p, b, t].get("data-key")])
                )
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
    lesson = why_pack.build(SENTENCES, Settings())
    cells = network.states(lesson.scene, "verdict")
    yes = []
    for t in range(5):
        widths = {False: 0, True: 0}
        for stripe in cells[0, 1, t].iter("path"):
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
        shown = network.parts(lesson.scene, step)
        drawn = [
            e.text.strip("<>%")
            for e, _, classes in shown
            if e.tag == "text" and "gradient" in classes
        ]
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
        Batch.of([["w"] * n for n in lengths]), Settings(layers=2, bidirectional=True)
    )
    assert not lesson.window.is_needed
    assert len(network.states(lesson.scene, "h_n")) == 4 * sum(lengths)
    names = [each[-1] for each in network.results(lesson.scene, "h_n")]
    assert names == [f"✓ h_n[{p}]" for p in range(4)] * len(lengths)


def test_a_batch_too_long_for_autograd_says_so():
    scene = lstm.build(Batch.of([[1] * 300, [2] * 4]), Settings()).scene
    assert "too long" in str(scene.details[scene.steps[scene.opens_on].detail])
    assert not any(step.name.startswith("back") for step in scene.steps)
