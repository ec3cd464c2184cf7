"""Whole jobs as people run them, with random weights. Each gives a step that returns one number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import torch
from torch.nn import functional

Step = Callable[[], Any]


@dataclass(frozen=True)
class Setup:
    """A careful user of cuda has channels-last, and CUDA graphs when compiling."""

    device: str
    is_compiled: bool

    @property
    def image_format(self) -> dict[str, Any]:
        return {"memory_format": torch.channels_last} if self.device == "cuda" else {}

    def prepared(self, model: Any) -> Any:
        mode = "reduce-overhead" if self.device == "cuda" else None
        return torch.compile(model, mode=mode) if self.is_compiled else model

    def tokens(self, *shape: int) -> Any:
        return torch.randint(1000, shape).to(self.device)


def training(
    setup: Setup, model: Any, loss_of: Callable[[Any], Any], autocast: bool = True
) -> Step:
    optimiser = torch.optim.AdamW(model.train().parameters(), 1e-5, fused=True)
    prepared = setup.prepared(model)

    def step() -> Any:
        optimiser.zero_grad()
        with torch.autocast(setup.device, torch.bfloat16, enabled=autocast):
            loss = loss_of(prepared)
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def inference(setup: Setup, model: Any, output_of: Callable[[Any], Any]) -> Step:
    prepared = setup.prepared(model.eval())

    def step() -> Any:
        with torch.no_grad():
            return output_of(prepared).float().square().mean()

    return step


def classifier(
    name: str, setup: Setup, autocast: bool = True, batch: int = 128, side: int = 224
) -> Step:
    if not autocast:  # cuda's convolutions use TF32 unasked.
        torch.set_float32_matmul_precision("high")
    model = import_module("timm").create_model(name).to(setup.device, **setup.image_format)
    images = torch.randn(batch, 3, side, side).to(setup.device, **setup.image_format)
    labels = setup.tokens(batch)
    return training(
        setup, model, lambda run: functional.cross_entropy(run(images), labels), autocast
    )


def text_training(setup: Setup, model: Any, tokens: Any, autocast: bool = True) -> Step:
    return training(setup, model, lambda run: run(input_ids=tokens, labels=tokens).loss, autocast)


def bert(setup: Setup) -> Step:
    library, tokens = import_module("transformers"), setup.tokens(16, 128)
    return text_training(
        setup, library.BertForMaskedLM(library.BertConfig()).to(setup.device), tokens
    )


def gpt2(setup: Setup) -> Step:
    library, tokens = import_module("transformers"), setup.tokens(8, 1024)
    model = library.GPT2LMHeadModel(library.GPT2Config(use_cache=False))
    return text_training(setup, model.to(setup.device), tokens)


def llama(setup: Setup, layers: int, use_cache: bool = False) -> Any:
    library = import_module("transformers")
    config = library.LlamaConfig(
        hidden_size=2048,
        intermediate_size=8192,
        num_hidden_layers=layers,
        num_attention_heads=32,
        num_key_value_heads=8,
        vocab_size=32000,
        max_position_embeddings=8192,
        use_cache=use_cache,
    )
    return library.LlamaForCausalLM(config).to(setup.device, torch.bfloat16)


def llama_train(setup: Setup) -> Step:
    return text_training(setup, llama(setup, 8), setup.tokens(2, 2048), autocast=False)


def llama_prefill(setup: Setup) -> Step:
    model, tokens = llama(setup, 16), setup.tokens(1, 4096)
    return inference(setup, model, lambda run: run(input_ids=tokens, logits_to_keep=1).logits)


def generation(setup: Setup, model: Any, prompt: Any, **options: Any) -> Step:
    """With a static cache, transformers compiles the model itself."""
    if setup.is_compiled:
        options.update(cache_implementation="static")
    options.update(max_new_tokens=32, min_new_tokens=32, do_sample=False, pad_token_id=0)
    model.eval()
    return lambda: model.generate(prompt, **options)[0, -1]


def llama_decode(setup: Setup) -> Step:
    return generation(setup, llama(setup, 16, use_cache=True), setup.tokens(1, 128))


def unet(setup: Setup) -> Step:
    model = import_module("diffusers").UNet2DConditionModel(cross_attention_dim=768)
    model.to(setup.device, torch.float16, **setup.image_format)
    latents = torch.randn(8, 4, 64, 64).to(setup.device, torch.float16)
    text = torch.randn(8, 77, 768).to(setup.device, torch.float16)
    time = torch.tensor([500]).to(setup.device)
    return inference(setup, model, lambda run: run(latents, time, text).sample)


def whisper(setup: Setup) -> Step:
    library = import_module("transformers")
    config = library.WhisperConfig(
        d_model=1024,
        encoder_layers=24,
        encoder_attention_heads=16,
        encoder_ffn_dim=4096,
        decoder_layers=1,
        decoder_attention_heads=16,
    )
    sound = torch.randn(8, 80, 3000).to(setup.device, torch.float16)
    encoder = library.WhisperModel(config).encoder.to(setup.device, torch.float16)
    return inference(setup, encoder, lambda run: run(sound).last_hidden_state)


def t5(setup: Setup) -> Step:
    library, source, target = (
        import_module("transformers"),
        setup.tokens(16, 512),
        setup.tokens(16, 114),
    )
    config = library.T5Config(
        d_model=768,
        d_ff=3072,
        num_layers=12,
        num_heads=12,
        decoder_start_token_id=0,
        use_cache=False,
    )
    model = library.T5ForConditionalGeneration(config).to(setup.device)
    return training(setup, model, lambda run: run(input_ids=source, labels=target).loss)


def qwen_decode(setup: Setup) -> Step:
    """A batch of prompts of different lengths, padded on the left."""
    library = import_module("transformers")
    config = library.Qwen2Config(
        hidden_size=896,
        intermediate_size=4864,
        num_hidden_layers=24,
        num_attention_heads=14,
        num_key_value_heads=2,
        tie_word_embeddings=True,
    )
    model = library.Qwen2ForCausalLM(config).to(setup.device, torch.bfloat16)
    mask = torch.ones(16, 200, dtype=torch.int64).triu().to(setup.device)
    return generation(setup, model, setup.tokens(16, 200), attention_mask=mask)


def wav2vec2(setup: Setup) -> Step:
    library = import_module("transformers")
    model = library.Wav2Vec2ForCTC(library.Wav2Vec2Config()).to(setup.device, torch.float16)
    sound = torch.randn(16, 160000).to(setup.device, torch.float16)
    return inference(setup, model, lambda run: run(sound).logits)


class WordModel(torch.nn.Module):  # type: ignore[misc]
    """A recurrent language model, which gives its loss."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(words, width)
        self.lstm = torch.nn.LSTM(width, width, num_layers=2, dropout=0.2)
        self.decoder = torch.nn.Linear(width, words)

    def forward(self, tokens: Any) -> Any:
        logits = self.decoder(self.lstm(self.embedding(tokens[:-1]))[0])
        return functional.cross_entropy(logits.flatten(0, 1), tokens[1:].flatten())


def lstm(setup: Setup) -> Step:
    model, tokens = WordModel(32000, 1024).to(setup.device), setup.tokens(71, 80)
    return training(setup, model, lambda run: run(tokens))


DEFAULT_JOBS: dict[str, Callable[[Setup], Step]] = {
    "resnet50": partial(classifier, "resnet50"),
    "resnet50-f32": partial(classifier, "resnet50", autocast=False),
    "efficientnet": partial(classifier, "efficientnet_b0"),
    "convnext": partial(classifier, "convnext_tiny"),
    "vit": partial(classifier, "vit_base_patch16_224"),
    "bert": bert,
    "gpt2": gpt2,
    "llama-train": llama_train,
    "llama-prefill": llama_prefill,
    "llama-decode": llama_decode,
    "unet": unet,
    "whisper": whisper,
}

# Other kinds of model at other sizes, which show whether the default jobs' speed carries over.
OTHER_JOBS: dict[str, Callable[[Setup], Step]] = {
    "swin": partial(classifier, "swin_tiny_patch4_window7_224", batch=96),
    "mobilenet": partial(classifier, "mobilenetv3_large_100", batch=320, side=192),
    "t5": t5,
    "qwen-decode": qwen_decode,
    "wav2vec2": wav2vec2,
    "lstm": lstm,
}

JOBS = DEFAULT_JOBS | OTHER_JOBS
