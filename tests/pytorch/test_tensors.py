"""Tensors, views, copies and storages."""

import copy
import io
import pickle

import pytest
import torch
from torch.testing import assert_close

VIEWS = {
    "whole": lambda x: x,
    "permuted": lambda x: x.permute(2, 0, 1),
    "sliced": lambda x: x[1:, ::2, 1:],
    "element": lambda x: x[1, 2, 3],
    "empty": lambda x: x[:, :0],
}


def numbers(dtype=torch.float32):
    return torch.arange(24).reshape(2, 3, 4).to(dtype)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", [torch.float16, torch.int64, torch.bool, torch.uint16], ids=str)
def test_views_are_read_and_written(view, dtype):
    host = numbers(dtype)
    ours = host.to("clops")
    assert view(ours).tolist() == view(host).tolist()
    for tensor in (host, ours):
        view(tensor).copy_(view(numbers() % 5))
    assert ours.tolist() == host.tolist()


def test_copies_broadcast_and_refuse_other_shapes():
    ours = torch.empty(2, 3, device="clops").copy_(torch.tensor([1, 2, 3]))
    assert ours.tolist() == [[1, 2, 3]] * 2
    for source in (torch.ones(4), torch.ones(4, device="clops")):
        with pytest.raises(RuntimeError):
            ours.copy_(source)


def test_a_copy_may_overlap_its_source():
    ours = torch.arange(6, device="clops").reshape(2, 3)
    ours[:, 1:] = ours[:, :-1]
    assert ours.tolist() == [[0, 0, 1], [3, 3, 4]]


def test_lazy_conjugates_and_negations_are_carried_out():
    host = torch.tensor([1 + 2j, 3 - 4j])
    ours = host.to("clops")
    assert_close(ours.conj().clone().cpu(), host.conj())
    assert_close(ours.conj().imag.cpu(), -host.imag)
    assert_close(host.conj().to("clops").cpu(), host.conj())


def test_more_dimensions_than_the_library_takes_can_be_copied():
    host = torch.arange(512.0).reshape([2] * 9)
    assert_close(host.to("clops").transpose(0, 8).contiguous().cpu(), host.transpose(0, 8))


def test_resizing_keeps_the_contents_and_the_views():
    ours = torch.arange(4, device="clops")
    view = ours[2:]
    ours.resize_(1000)[2] = 7
    assert ours[:4].tolist() == [0, 1, 7, 3]
    assert view.tolist() == [7, 3]


def test_a_storage_that_was_shrunk_is_not_read():
    ours = torch.ones(100, device="clops")
    ours.untyped_storage().resize_(4)
    for use in (ours.cpu, ours.sum):
        with pytest.raises(RuntimeError, match="buffer"):
            use()


def test_data_pointers_tell_what_is_shared():
    first, second = torch.empty(1000, device="clops"), torch.empty(1000, device="clops")
    assert first[1:].data_ptr() == first.data_ptr() + 4
    assert abs(first.data_ptr() - second.data_ptr()) >= 4000


@pytest.mark.parametrize("host", [numbers() / 7, numbers(torch.int64), torch.randn(2000).half()])
def test_printing(host):
    def words(text):
        return text.replace(",", " ").replace(")", " ").split()

    printed = words(str(host.to("clops")))
    printed.remove("device='clops:0'")
    assert printed == words(str(host))


@pytest.mark.parametrize("location", [None, "cpu", "clops"])
def test_saving_and_loading_keep_shared_storage(location):
    whole = numbers().to("clops")
    file = io.BytesIO()
    torch.save([whole, whole[1].T], file)
    file.seek(0)
    loaded, part = torch.load(file, map_location=location)
    assert loaded.device.type == (location or "clops")
    assert_close(part.cpu(), numbers()[1].T)
    part.zero_()
    assert loaded.sum().item() == numbers()[0].sum().item()


def test_pickling_and_slices_of_storages():
    ours = numbers(torch.uint8).to("clops")
    loaded = pickle.loads(pickle.dumps(ours[1]))
    assert loaded.is_clops
    assert torch.equal(loaded, ours[1])
    assert ours.untyped_storage()[4:7].cpu().tolist() == [4, 5, 6]


def test_a_deep_copy_has_memory_of_its_own():
    original = torch.nn.Linear(2, 2).to("clops")
    twin = copy.deepcopy(original)
    assert torch.equal(twin.weight, original.weight)
    torch.nn.init.zeros_(twin.weight)
    assert not torch.equal(twin.weight, original.weight)
