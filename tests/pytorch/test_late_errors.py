"""Errors that only a kernel can see, and that the next wait reports."""

import threading

import pytest
import torch

import clops


def queue_a_bad_index():
    index = torch.full([2], 5, device="clops")
    return torch.ones(3, device="clops")[index]


def test_it_surfaces_once_and_the_device_lives_on():
    result = queue_a_bad_index()
    with pytest.raises(torch.AcceleratorError, match="index 5 is out of range for size 3"):
        clops.synchronize()
    assert result.nan_to_num().tolist() == [0, 0]


def test_it_does_not_pass_for_the_end_of_a_sequence():
    class Rows:
        def __getitem__(self, _):
            return queue_a_bad_index().tolist()

    with pytest.raises(torch.AcceleratorError):
        list(Rows())


PROGRAM = """
import multiprocessing, sys, torch, clops
def work():
    torch.ones(3, device="clops")[torch.full([2], 5, device="clops")]
"""


def test_a_process_that_ends_with_one_pending_fails_and_loses_no_output(python, tmp_path):
    done = python(f"{PROGRAM}file = open(r'{tmp_path}/log', 'w'); file.write('kept'); work()")
    assert done.returncode == 1
    assert "index 5 is out of range" in done.stderr
    assert (tmp_path / "log").read_text() == "kept"


def test_so_does_a_forked_worker(python):
    program = f"""{PROGRAM}
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
print(worker.exitcode)
"""
    done = python(program)
    assert (done.stdout, done.returncode) == ("1\n", 0), done.stderr
    assert "index 5 is out of range" in done.stderr


def test_another_thread_cannot_take_it_away():
    def wait():
        with pytest.raises(torch.AcceleratorError):
            clops.synchronize()
        seen.append("there")

    seen = []
    queue_a_bad_index()
    other = threading.Thread(target=wait)
    other.start()
    other.join()
    assert seen == ["there"]
    with pytest.raises(torch.AcceleratorError):
        clops.synchronize()


@pytest.mark.parametrize(
    ("draw", "probability"),
    [
        (lambda p: p.multinomial(1), torch.nan),
        (lambda p: p.multinomial(2, replacement=True), 0.0),
        (torch.bernoulli, -0.5),
        (lambda p: torch.nn.BCELoss()(p / 4, p), 2.0),
    ],
)
def test_a_bad_probability_is_one(draw, probability):
    with pytest.raises(torch.AcceleratorError, match="probabilit"):
        draw(torch.full([50], probability, device="clops")).tolist()
