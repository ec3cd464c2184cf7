"""Streams, events, pinned memory and copies that do not block."""

import pytest
import torch

import clops


def keep_busy():
    """Queues work that takes far longer than a call, and returns its last tensor of zeros."""
    zeros = torch.zeros(1 << 21, device="clops")
    for _ in range(50):
        zeros.mul_(zeros)
    return zeros


def test_pinned_tensors():
    pinned = torch.arange(6).pin_memory()
    assert pinned.is_pinned() and pinned[2:].is_pinned() and not torch.arange(6).is_pinned()
    assert pinned.pin_memory() is pinned
    assert torch.empty(3, pin_memory=True).is_pinned()
    assert torch.empty(0).pin_memory().to("clops", non_blocking=True).shape == (0,)


def test_a_factory_can_be_the_first_to_pin(python):
    """DistributedDataParallel asserts this. Where CUDA works, the memory is CUDA's."""
    done = python("import torch, clops; print(torch.empty(3, pin_memory=True).is_pinned())")
    assert done.stdout == "True\n", done.stderr


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32, torch.float64])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_copies_that_do_not_block(dtype, layout):
    expected = torch.arange(24, dtype=torch.uint8).view(1, 2, 3, 4)
    for source in (expected, expected.pin_memory()):
        there = source.to("clops", dtype, non_blocking=True, memory_format=layout)
        back = there.to("cpu", non_blocking=True)
        gapped = torch.zeros(1, 2, 3, 8).pin_memory()[..., ::2].copy_(there, non_blocking=True)
        clops.synchronize()
        assert there.is_contiguous(memory_format=layout) and back.is_pinned()
        assert back.dtype == dtype and back.tolist() == gapped.tolist() == expected.tolist()


def test_host_memory_is_free_again_after_a_blocking_copy_or_its_release():
    keep_busy()
    found = [
        torch.full((4,), float(i)).pin_memory().to("clops", non_blocking=True) for i in range(4)
    ]
    for source in (torch.full((4,), 4.0), torch.full((4,), 5.0).pin_memory()):
        found.append(source.to("clops"))
        source.zero_()
    assert [each[0].item() for each in found] == [0, 1, 2, 3, 4, 5]


def test_selecting_streams():
    side, default = clops.Stream(), clops.default_stream()
    assert clops.current_stream() == default != side != torch.Stream("clops")
    with clops.stream(side), clops.stream(None):
        assert clops.current_stream() == side
        with default:
            assert clops.current_stream() == default
    assert clops.current_stream() == default
    with pytest.raises(RuntimeError, match="there is no stream"):
        clops.set_stream(torch.Stream(99, 0, default.device_type))


def test_streams_and_events_as_programs_for_cuda_use_them():
    side, event = clops.Stream(priority=-1), clops.Event(interprocess=False)
    on_side, on_device = clops.stream(side), clops.device(0)
    for _ in range(2):
        with on_side, on_device:
            busy = keep_busy().add_(3)
            assert clops.current_stream().record_event(event) is event
        clops.current_stream().wait_event(event)
        assert busy[-1].item() == 3
    assert isinstance(clops.current_stream(), clops.Stream) and clops.current_stream() != side
    assert isinstance(side.record_event(), clops.Event)
    assert side.priority in side.priority_range()


def test_events_order_streams():
    side, event = clops.Stream(), clops.Event()
    assert event.query()
    busy = keep_busy().add_(3)
    event.record()
    with clops.stream(side):
        event.wait()
        assert busy[-1].item() == 3
    assert event.query() and side.query()
    keep_busy()
    while not clops.current_stream().query():
        pass


def test_a_blocking_upload_is_there_for_any_stream():
    side = clops.Stream()
    keep_busy()
    numbers = torch.tensor([7.0, 8.0]).to("clops")
    with side:
        assert numbers.tolist() == [7, 8]


def test_prefetching_batches_and_training_on_another_stream():
    data = torch.utils.data.TensorDataset(torch.arange(32.0))
    weight = torch.ones(4, device="clops", requires_grad=True)
    loading, training = clops.Stream(), clops.Stream()
    training.wait_stream(clops.current_stream())
    for (batch,) in torch.utils.data.DataLoader(data, batch_size=4, pin_memory=True):
        assert batch.is_pinned()
        with loading:
            loaded = batch.to("clops", non_blocking=True)
        training.wait_stream(loading)
        loaded.record_stream(training)
        with training:
            loss = (loaded * weight).sum()
            loss.backward()
    clops.current_stream().wait_stream(training)
    assert weight.grad.tolist() == torch.arange(32.0).view(8, 4).sum(0).tolist()


@pytest.mark.parametrize("value", [True, -3, 2.5, 1 + 2j])
def test_item_keeps_its_type(value):
    narrow = {int: torch.int8, float: torch.bfloat16}.get(type(value))
    for dtype in (None, narrow):
        found = (
            torch.tensor([0, value], dtype=dtype or torch.tensor(value).dtype).to("clops")[1].item()
        )
        assert found == value and type(found) is type(value)
