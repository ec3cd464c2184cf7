"""Device selection, memory statistics, seeding and recording."""

import os
import subprocess
import threading
from unittest import mock

import pytest
import torch
from torch.distributed.checkpoint import filesystem, load, save
from torch.utils.checkpoint import checkpoint

import clops


def test_a_device_that_is_not_there():
    count = torch.clops.device_count()
    with pytest.raises(RuntimeError, match=f"no device clops:{count}"):
        torch.ones(1, device=f"clops:{count}")
    with pytest.raises(ValueError, match="cpu"):
        clops.set_device("cpu")


def test_two_devices(python):
    program = """
import torch, clops
assert clops.device_count() > 1, "one device"
with clops.device(clops.device_count() - 1):
    far = torch.ones(2, device="clops", requires_grad=True)
with clops.stream(clops.Stream(far.device)):
    assert clops.current_device() == far.device.index
assert clops.current_stream(far.device) == clops.default_stream(far.device)
assert far.device.index > 0 and clops.current_device() == 0
(far.to("clops:0") * 3).sum().backward()
assert far.grad.device == far.device
print(far.grad.tolist())
far + far.to("clops:0")
"""
    # PoCL shows its one CPU as often as it is asked to.
    variables = {"OCL_ICD_VENDORS": "pocl.icd", "POCL_DEVICES": "pthread pthread"}
    done = python(program, **variables, CLOPS_DEVICE="")
    if "AssertionError: one device" in done.stderr and os.environ.get("OCL_ICD_FILENAMES"):
        pytest.skip("this loader does not take a file in OCL_ICD_VENDORS")
    assert done.stdout == "[3.0, 3.0]\n", done.stderr
    assert "same device" in done.stderr


def test_without_a_device_the_cpu_still_works(python, tmp_path):
    program = """
import torch, clops
torch.manual_seed(0)
torch.ones(1, requires_grad=True).sum().backward()
clops.synchronize()  # As PyTorch's profiler does.
print(clops.is_available())
torch.ones(1, device="clops")
"""
    done = python(program, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="")
    assert done.stdout == "False\n", done.stderr
    assert "OpenCL" in done.stderr


def test_a_forked_process_is_refused_and_loaders_work():
    class Touching(torch.utils.data.TensorDataset):
        def __getitem__(self, _):
            return torch.ones(1, device="clops")

    def load(kind):
        options = {"num_workers": 1, "pin_memory": True, "multiprocessing_context": "fork"}
        return next(iter(torch.utils.data.DataLoader(kind(torch.ones(1)), **options)))

    assert load(torch.utils.data.TensorDataset)[0].to("clops", non_blocking=True).item() == 1
    with pytest.raises(RuntimeError, match="fork"):
        load(Touching)


def test_a_process_may_fork_until_it_has_loaded_the_drivers(python):
    program = """
import os, signal, torch, clops
torch.manual_seed(-1)
for _ in range(2):
    if not os.fork():
        signal.alarm(60)
        try:
            print(torch.tensor(1).to("clops").item(), hex(clops.initial_seed()), flush=True)
        except RuntimeError as error:
            print("spawn" in str(error), flush=True)
        os._exit(0)
    os.wait()
    clops.is_available()
"""
    done = python(program, OCL_ICD_VENDORS="pocl.icd", CLOPS_DEVICE="")
    assert done.stdout == "1 0xffffffffffffffff\nTrue\n", done.stderr


@pytest.mark.parametrize("has_cuda", [False, True])
def test_data_parallel_runs_on_one_device(has_cuda, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    layer, x = torch.nn.Bilinear(2, 2, 1), torch.ones(3, 2)
    wanted = layer(x, x)
    layer.to("clops" if has_cuda else "cpu")
    with pytest.warns(UserWarning, match="only the first"):
        torch.nn.DataParallel(layer, [0, 1])
    found = torch.nn.DataParallel(layer)(x, input2=x)
    torch.testing.assert_close(found, wanted.to("clops"))


@pytest.mark.filterwarnings("ignore:torch.distributed is disabled")
def test_a_distributed_checkpoint_where_pytorch_prefers_cuda(monkeypatch, tmp_path):
    monkeypatch.setattr(filesystem, "_get_available_device_type", lambda: "cuda")
    monkeypatch.setattr(filesystem, "_get_device_module", mock.MagicMock())
    save({"x": torch.arange(6, device="clops")[2:]}, checkpoint_id=tmp_path)
    loaded = {"x": torch.zeros(4, dtype=torch.int64, device="clops")}
    load(loaded, checkpoint_id=tmp_path)
    assert loaded["x"].tolist() == [2, 3, 4, 5]


def test_a_freed_storage_is_named():
    x = torch.ones(1, device="clops")
    x.untyped_storage().resize_(0)
    for transfer in x.cpu, x.item, lambda: x.copy_(torch.ones(1)):
        with pytest.raises(RuntimeError, match="freed"):
            transfer()


def test_memory_statistics(baseline):
    before, size = baseline(), 1 << 20
    torch.empty(1 << 22, device="clops")
    clops.empty_cache()
    clops.reset_peak_memory_stats()
    block = torch.empty(size, dtype=torch.uint8, device="clops")
    assert clops.memory_allocated() == before + size
    del block
    assert clops.memory_allocated() == before
    assert clops.max_memory_allocated() == clops.memory_reserved() == before + size
    clops.empty_cache()
    assert (clops.memory_reserved(), clops.max_memory_reserved()) == (before, before + size)
    free, total = clops.mem_get_info()
    assert (free, total) == (total - before, clops.get_device_properties().total_memory)
    with pytest.raises(torch.OutOfMemoryError, match="out of memory"):
        torch.empty(1 << 50, device="clops")


def test_events_keep_time():
    start, end = (torch.Event("clops", enable_timing=True) for _ in range(2))
    start.record()
    torch.ones(8, device="clops")
    end.record()
    end.synchronize()
    assert start.elapsed_time(end) > 0


def draw(**options):
    return torch.rand(8, device="clops", **options).tolist()


def test_seeds_and_states_repeat():
    torch.manual_seed(1)
    first, state, second = draw(), clops.get_rng_state(), draw()
    assert first != second
    clops.set_rng_state(state)
    assert draw(generator=torch.Generator("clops").manual_seed(1)) == first
    assert draw() == second
    clops.set_rng_state(torch.cat([state.new_ones(1), state]))  # As release 1.0 saved it.
    assert draw() == second
    torch.manual_seed(2)
    assert draw() not in (first, second)
    with pytest.raises(RuntimeError, match="no state"):
        clops.set_rng_state(torch.get_rng_state())
    with pytest.raises(RuntimeError, match="generator"):
        draw(generator=torch.Generator())


def test_threads_keep_their_own_sequences():
    def sequence():
        generator = torch.Generator("clops").manual_seed(3)
        found.append([draw(generator=generator) for _ in range(50)])

    found = []
    threads = [threading.Thread(target=sequence) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found[0] == found[1] == found[2]


def test_checkpointing_repeats_dropout():
    x = torch.ones(64, device="clops", requires_grad=True)
    y = checkpoint(torch.nn.functional.dropout, x, use_reentrant=False)
    y.sum().backward()
    assert set(y.tolist()) == {0, 2}
    assert torch.equal(x.grad, y)


def test_a_recorded_step_replays(tmp_path):
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 3), torch.nn.GELU("tanh")).to("clops")
    x, trace = torch.ones(1, 2, 5, 6, device="clops")[..., 1:], tmp_path / "step.txt"
    with clops.record(trace):
        for _ in range(2):
            model(x).mean().backward()
        torch.optim.AdamW(model.parameters()).step()
    text = trace.read_text()
    assert "Operator: aten.convolution_backward.default\ncnt: 2, " in text
    assert "T([1, 2, 5, 5], f32, stride=[60, 30, 6, 1], offset=1)" in text
    command = [os.environ.get("CLOPS_COMMAND", "clops"), "replay", trace]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_recording_that_fails_keeps_the_file(tmp_path, monkeypatch):
    trace = tmp_path / "step.txt"
    trace.write_text("earlier")
    with pytest.raises(RuntimeError, match="nothing ran"), clops.record(trace):
        torch.ones(1)
    with pytest.raises(ZeroDivisionError), clops.record(trace):
        torch.ones(1, device="clops").item() / 0
    with pytest.raises(FileExistsError, match="no regular file"), clops.record(tmp_path):
        pytest.fail("it must refuse before the work")

    def fill_the_disk(path, text):
        path.write_bytes(text[:10].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr(type(trace), "write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"), clops.record(trace):
        torch.ones(1, device="clops")
    assert (trace.read_text(), list(tmp_path.iterdir())) == ("earlier", [trace])


def test_a_fraction_of_memory_is_a_limit(baseline):
    total = clops.get_device_properties().total_memory
    clops.set_per_process_memory_fraction((baseline() + (3 << 20)) / total)
    try:
        kept = torch.empty(2 << 20, dtype=torch.uint8, device="clops")
        with pytest.raises(torch.clops.OutOfMemoryError, match="limit"):
            torch.empty_like(kept)
    finally:
        clops.set_per_process_memory_fraction(1.0)
    torch.empty_like(kept)
    with pytest.raises(ValueError, match="fraction"):
        clops.set_per_process_memory_fraction(50)


def test_the_other_names_of_cuda(baseline):
    clops.init()
    x = torch.ones(4, 4, device="clops", requires_grad=True)
    scaler = torch.clops.amp.GradScaler(init_scale=4)
    with torch.clops.amp.autocast(), clops.device_of(x), clops.device_of(x.cpu()):
        product = x @ x
    scaler.scale(product.sum()).backward()
    assert (product.dtype, x.grad[0, 0].item()) == (torch.float16, 32)
    allocated = baseline()
    assert allocated == clops.memory_stats_as_nested_dict()["allocated_bytes"]["all"]["current"]
    assert allocated == torch.clops.memory.memory_allocated() > 0
    assert f"{allocated / 2**20:,.1f} MiB now" in clops.memory_summary()
    assert (clops.get_device_properties().major, 0) == clops.get_device_capability() == (8, 0)
    clops.seed_all()
    assert clops.default_generators[0].initial_seed() == torch.clops.random.initial_seed() != 0
    depths = [clops.nvtx.range_push("a"), clops.nvtx.range_push("b")]
    assert depths + [clops.nvtx.range_pop() for _ in range(3)] == [0, 1, 1, 0, -1]


def test_libraries_choose_equal_devices_and_then_other_gpus(monkeypatch):
    listed = [("card", "A", True), ("CPU", "B", False), ("other", "C", True), ("card", "A", True)]
    devices = [clops.DeviceProperties(n, "", p, gpu, True, 1, 1) for n, p, gpu in listed]
    choices = clops._adapters.common
    monkeypatch.setattr(choices, "device_count", lambda: len(devices))
    monkeypatch.setattr(choices, "get_device_properties", devices.__getitem__)
    assert choices.equal_devices() == [0, 3]
    assert [choices.device_of_rank(rank) for rank in range(4)] == [0, 3, 2, 0]
