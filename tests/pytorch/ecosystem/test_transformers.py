"""transformers, with accelerate, peft and safetensors."""

import inspect
from unittest import mock

import pytest
import torch
from torch.testing import assert_close

transformers = pytest.importorskip("transformers")
accelerate = pytest.importorskip("accelerate")
peft = pytest.importorskip("peft")

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


@pytest.fixture
def trainer(tmp_path, tokens):
    def make(model, **options):
        arguments = transformers.TrainingArguments(
            tmp_path, 2, max_steps=4, learning_rate=1e-2, disable_tqdm=True, **options
        )
        rows = [{"input_ids": x, "labels": x} for x in tokens]
        return transformers.Trainer(model, arguments, train_dataset=rows, eval_dataset=rows[:2])

    yield make
    accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)


def test_trainer_with_default_arguments(like_the_cpu, trainer, language_model):
    def train(device):
        run = trainer(language_model(tie_word_embeddings=True), use_cpu=device == "cpu")
        assert run.model.device.type == device
        return [run.train().training_loss, run.evaluate()["eval_loss"]]

    like_the_cpu(train, **CLOSE)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_resumed_run_repeats_the_whole_one(trainer, language_model, tmp_path, precision):
    def train(checkpoint):
        model = language_model(attention_dropout=0.5)
        model.lm_head.register_forward_hook(lambda _, __, logits: dtypes.add(logits.dtype))
        trainer(model, save_steps=2, full_determinism=True, **{precision: True}).train(checkpoint)
        return model.state_dict()

    dtypes = set()
    try:
        assert_close(train(None), train(str(tmp_path / "checkpoint-2")), rtol=0, atol=0)
    finally:
        torch.use_deterministic_algorithms(False)
    assert dtypes == {torch.bfloat16 if precision == "bf16" else torch.float16}


def test_an_adapter_is_saved_and_loaded(like_the_cpu, language_model, tokens, tmp_path):
    config = peft.LoraConfig(init_lora_weights=False)
    peft.get_peft_model(language_model(), config).save_pretrained(tmp_path)

    def run(device):
        model = peft.PeftModel.from_pretrained(language_model().to(device), tmp_path)
        x = tokens.to(device)
        return [model(x).logits, model.merge_and_unload()(x).logits]

    like_the_cpu(run, **CLOSE)


def test_weights_load_onto_the_device(language_model, tokens, tmp_path):
    original = language_model()
    original.save_pretrained(tmp_path)
    split = {"model": 0, "lm_head": "disk"}
    for placement in "clops", "auto", 0, split:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            tmp_path, device_map=placement, offload_folder=tmp_path / "offloaded"
        )
        assert model.device == torch.device("clops:0")
        assert_close(model(tokens.to("clops")).logits.cpu(), original(tokens).logits, **CLOSE)


def test_compiled_generation_stops_one_token_late(language_model, tokens, monkeypatch):
    owner, pinned = transformers.generation.utils.DeferredStopCheck, []
    if "is_compiled" not in inspect.signature(owner.is_supported).parameters:
        pytest.skip("this transformers does not defer the check on CUDA")
    finish = owner.finish
    monkeypatch.setattr(
        owner, "finish", lambda self: pinned.append(self.slots[0][0].is_pinned()) or finish(self)
    )
    model, prompt = language_model(initializer_range=1.0).eval(), tokens[:1]
    options = {"max_new_tokens": 8, "do_sample": False, "pad_token_id": 0}
    options["eos_token_id"] = model.generate(prompt, **options)[0, -4].item()
    wanted, streamer = model.generate(prompt, **options), mock.Mock()
    found = model.to("clops").generate(
        prompt.to("clops"), cache_implementation="static", streamer=streamer, **options
    )
    streamed = torch.cat([call.args[0].flatten() for call in streamer.put.call_args_list])
    assert found[0].tolist() == streamed.tolist() == wanted[0].tolist()
    assert found[0, -1] == options["eos_token_id"]
    assert pinned == [True]


def test_safetensors_files(tmp_path):
    safetensors = pytest.importorskip("safetensors")
    files, path = pytest.importorskip("safetensors.torch"), tmp_path / "x.safetensors"
    saved = {"x": torch.arange(6.0).view(2, 3).to("clops")}
    files.save_file(saved, path, {"by": "a test"})
    for device in "clops", "clops:0", 0, torch.device("clops"):
        assert_close(files.load_file(path, device), saved)
    assert files.load_file(path)["x"].is_cpu
    with safetensors.safe_open(path, "pt", "clops") as file:
        assert isinstance(file, safetensors.safe_open)
        assert (file.metadata(), file.get_slice("x").get_shape()) == ({"by": "a test"}, [2, 3])
        assert_close(file.get_slice("x")[:, 1:], saved["x"][:, 1:])


def test_adapters_wait_for_their_library_or_find_it_there(python, tmp_path):
    program = """
import os, sys, torch
from safetensors.torch import load_file, save_file
import clops
save_file({"x": torch.ones(1)}, os.environ["FILE"])
print(load_file(os.environ["FILE"], "clops")["x"].device)
print({"accelerate", "lightning", "transformers"} & set(sys.modules))
import lightning_fabric.connector
"""
    (tmp_path / "lightning_fabric").mkdir()  # A release that has none of the names.
    for name in "__init__.py", "connector.py":
        (tmp_path / "lightning_fabric" / name).touch()
    done = python(
        f"import sys; sys.path.insert(0, {str(tmp_path)!r})" + program, FILE=tmp_path / "x"
    )
    assert (done.returncode, done.stdout) == (0, "clops:0\nset()\n"), done.stderr
    assert "does not know this release of lightning_fabric" in done.stderr


def test_an_accelerate_that_cannot_find_the_device_draws_a_warning(python):
    done = python(
        "import accelerate.state as state; del state.get_torch_accelerator_backend; import clops"
    )
    assert done.returncode == 0 and "from its release 1.16 on" in done.stderr, done.stderr


def test_pipeline(language_model, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({f"w{i}": i for i in range(128)}, "w0")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(tmp_path)
    language_model().save_pretrained(tmp_path)

    def run(**where):
        pipeline = transformers.pipeline("text-generation", str(tmp_path), **where)
        assert pipeline.device == pipeline.model.device or where.get("device") == "clops"
        return pipeline.device.type, pipeline("w5 w9", max_new_tokens=4, do_sample=False)

    kind, wanted = run(device=-1)
    assert kind == "cpu"
    split = {"model": 0, "lm_head": "cpu"}
    for where in {}, {"device": 0}, {"device": "clops"}, {"device_map": split}:
        assert run(**where) == ("clops", wanted)


@pytest.mark.parametrize("kind", ["Mixtral", "Qwen3Moe"])
def test_mixture_of_experts(like_the_cpu, language_model, tokens, kind):
    def run(device):
        few = {"num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 64}
        model = language_model(kind, **few if kind == "Qwen3Moe" else {}).to(device)
        x = tokens.to(device)
        result = model(x, labels=x, output_router_logits=True)
        result.loss.backward()
        return [result.logits, *(weight.grad for weight in model.parameters())]

    like_the_cpu(run, **CLOSE)


def test_whisper(like_the_cpu):
    sizes = {"vocab_size": 128, "d_model": 32, "max_source_positions": 50, "num_mel_bins": 8}
    for part in "encoder", "decoder":
        sizes |= {f"{part}_layers": 1, f"{part}_attention_heads": 4, f"{part}_ffn_dim": 64}
    marks = {f"{name}_token_id": i for i, name in enumerate(["pad", "bos", "eos", "decoder_start"])}
    config = transformers.WhisperConfig(**sizes, **marks, begin_suppress_tokens=None)
    listen = transformers.WhisperFeatureExtractor(feature_size=8, chunk_length=1)

    def run(device):
        model = transformers.WhisperForConditionalGeneration(config).to(device).eval()
        heard = listen(
            torch.randn(16000).numpy(), sampling_rate=16000, device=device, return_tensors="pt"
        )
        features, labels = heard.input_features.to(device), torch.tensor([[5, 6, 7]], device=device)
        words = model.generate(features, max_new_tokens=4)
        return [features, model(features, labels=labels).logits, words]

    like_the_cpu(run, **CLOSE)


def test_a_spectrogram(like_the_cpu):
    def run(device):
        sound, window = (torch.arange(4000.0) * 0.37).sin(), torch.hann_window(400, device=device)
        return (
            torch.stft(sound.to(device), 400, 160, window=window, return_complex=True).abs() / 100
        )

    like_the_cpu(run, **CLOSE)


def test_a_batch_shrinks_until_it_fits():
    @accelerate.find_executable_batch_size(starting_batch_size=2)
    def fit(size):
        torch.empty(size**50, device="clops")
        return size

    assert fit() == 1


def test_an_accelerator_trains_and_restores_its_state(tmp_path):
    accelerator = accelerate.Accelerator(mixed_precision="bf16")
    layer = torch.nn.Linear(32, 32)
    model, optimiser, loader = accelerator.prepare(
        layer,
        torch.optim.SGD(layer.parameters(), 0.1),
        torch.utils.data.DataLoader(torch.ones(2, 32)),
    )

    def epoch():
        for x in loader:
            optimiser.zero_grad()
            accelerator.backward(model(x + torch.rand_like(x)).sum())
            optimiser.step()
        return layer.weight.detach().clone()

    accelerator.save_state(tmp_path)
    before, after = layer.weight.detach().clone(), epoch()
    accelerator.load_state(tmp_path)
    assert torch.equal(epoch(), after) and not torch.equal(before, after)
    assert after.device.type == "clops"
    accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)
