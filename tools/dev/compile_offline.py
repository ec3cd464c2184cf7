#!/usr/bin/env python3
"""Compiles the programs that AMD's and Intel's GPUs would get, without such a GPU.

It fails if a program does not compile, if a hot one spills, or if one of a matrix tier lacks the
matrix instruction. docs/devices.md says what it needs.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_CASES = [
    ROOT / "testdata" / name for name in ("paths", "dataset-pages", "large-products.tsv")
]

# Each GPU, and the pattern that shows its matrix instruction in the compiler's output.
GPUS = {
    "gfx1030": None,
    "gfx1100": "v_wmma_f32_16x16x16_",
    "gfx1200": "v_wmma_f32_16x16x16_",
    "gfx90a": "v_mfma_f32_16x16x(16bf16|4f32)",  # Its f16 instruction flushes subnormals.
    "gfx942": "v_mfma_f32_16x16x16",
    "tgllp": None,
    "dg2": "has_dpas: +true",
    "pvc": "has_dpas: +true",
}

# Where two results do not fit beside two tiles of scores: the GPU, and whether on its matrix units.
SPILLING_KEY_GRADIENTS = {
    ("gfx1100", True),
    ("pvc", True),
    ("tgllp", False),
    ("dg2", False),
    ("pvc", False),
}


class CompileError(Exception):
    """Holds a tool's own words."""


@dataclass(frozen=True)
class Program:
    gpu: str
    path: Path
    definitions: dict[str, str]

    @property
    def kernel(self) -> str:
        return self.path.stem.rsplit("-", 1)[0]

    @property
    def flags(self) -> list[str]:
        """As src/runtime/compile/options.c gives them."""
        is_exact = self.definitions["HAS_EXACT_DIVISION"] == "1"
        return ["-cl-std=CL1.2", "-w", *["-cl-fp32-correctly-rounded-divide-sqrt"] * is_exact]

    @property
    def uses_matrix_units(self) -> bool:
        return self.definitions.get("TIER", "0") != "0"

    @property
    def is_hot(self) -> bool:
        """Models spend their time in neither f64 nor tensors of 2^31 elements."""
        return "f64" not in self.definitions.values() and self.definitions["WIDE_INDEX"] == "0"

    @property
    def is_known_to_spill(self) -> bool:
        """Attention's limits, as docs/devices.md lists them."""
        if not self.kernel.startswith(("attention_forward", "attention_grad")):
            return False
        if "1" in (self.definitions["HAS_MASK"], self.definitions["HAS_DROPOUT"]):
            return not self.gpu.startswith("gfx9")
        where = (self.gpu, self.uses_matrix_units)
        return self.kernel == "attention_grad_key_value" and where in SPILLING_KEY_GRADIENTS

    def __str__(self) -> str:
        settings = " ".join(f"{name}={value}" for name, value in self.definitions.items())
        return f"{self.gpu} {self.path.stem} ({settings})"


@dataclass(frozen=True)
class Compiled:
    scratch_bytes: int  # Spilled registers, and private arrays that did not become registers.
    text: str


def run(command: list[str | Path]) -> str:
    try:
        done = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}; see docs/devices.md")
    if done.returncode != 0:
        raise CompileError(done.stdout.strip() or f"{command[0]} ended with {done.returncode}")
    return done.stdout


def compile_for_amd(program: Program, options: argparse.Namespace) -> Compiled:
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={program.gpu}"]
    libraries = [f"--rocm-device-lib-path={options.device_libs}"] if options.device_libs else []
    assembly = run(
        [options.clang, *target, *libraries, *program.flags, "-O3", "-S", "-o-", program.path]
    )
    sizes = re.findall(r"\.private_segment_fixed_size: +(\d+)", assembly)
    if not sizes:
        raise CompileError("the assembly describes no kernel")
    # clang also reserves slots for scalar registers that it then keeps in vector ones.
    is_used = re.search(r"^\s+(scratch|buffer)_(load|store)", assembly, re.MULTILINE)
    return Compiled(int(sizes[0]) if is_used else 0, assembly)


def compile_for_intel(program: Program) -> Compiled:
    with tempfile.TemporaryDirectory() as folder:
        files: list[str | Path] = ["-file", program.path, "-out_dir", folder, "--format", "zebin"]
        flags = " ".join(program.flags)
        log = run(["ocloc", "compile", "-device", program.gpu, *files, "-options", flags])
        binary = b"".join(path.read_bytes() for path in Path(folder).glob("*.bin"))
        if "INVALID" in log or b"execution_env:" not in binary:  # ocloc exits with 0 even so.
            raise CompileError(log.strip())
        sizes = re.findall(rb"usage: +(?:single|spill_fill|private)_space\s+size: +(\d+)", binary)
    # The binary describes its kernel in text, which says whether it has the matrix instruction.
    return Compiled(sum(map(int, sizes)), binary.decode(errors="replace"))


def judge(program: Program, options: argparse.Namespace) -> str | None:
    """What is wrong with a program, if anything."""
    try:
        is_amd = program.gpu.startswith("gfx")
        result = compile_for_amd(program, options) if is_amd else compile_for_intel(program)
    except CompileError as error:
        return f"does not compile:\n{error}"
    instruction = GPUS[program.gpu]
    if program.uses_matrix_units and not (instruction and re.search(instruction, result.text)):
        return "lacks the matrix instruction"
    if result.scratch_bytes and program.is_known_to_spill:
        print(f"{program.gpu} {program.path.stem} spills {result.scratch_bytes} bytes, as is known")
    elif result.scratch_bytes and program.is_hot:
        return f"spills {result.scratch_bytes} bytes"
    return None


def programs_for(gpu: str, folder: Path, options: argparse.Namespace) -> list[Program]:
    folder.mkdir(parents=True)
    run([options.build / "clops_gpu_programs", gpu, folder, *options.paths])
    programs = []
    for path in sorted(folder.glob(f"{options.kernel}-*.cl")):
        preamble = path.read_text().split("#line", 1)[0]
        programs.append(Program(gpu, path, dict(re.findall(r"#define (\w+) (.*)", preamble))))
    return programs


def sample(programs: list[Program], most: int, turn: int) -> list[Program]:
    """At most `most` programs of each kernel. Each `turn` takes the next ones."""
    by_kernel = defaultdict(list)
    for program in sorted(programs, key=lambda each: sorted(each.definitions.items())):
        by_kernel[program.kernel].append(program)
    return [
        variants[(turn + i * len(GPUS)) * len(variants) // (most * len(GPUS))]
        if len(variants) > most
        else variants[i]
        for variants in by_kernel.values()
        for i in range(min(most, len(variants)))
    ]


def check_gpu(gpu: str, folder: Path, options: argparse.Namespace) -> bool:
    programs = programs_for(gpu, folder, options)
    chosen = sample(programs, options.sample, list(GPUS).index(gpu)) if options.sample else programs
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = pool.map(lambda program: judge(program, options), chosen)
        for program, fault in zip(chosen, faults, strict=True):
            if fault:
                print(f"{program} {fault}", flush=True)
                failures += 1
    matrix = sum(program.uses_matrix_units for program in chosen)
    print(
        f"{gpu}: {len(chosen)} of {len(programs)} programs compiled, {matrix} for matrix units; "
        f"{failures} failed",
        flush=True,
    )
    is_whole = options.paths == DEFAULT_CASES and options.kernel == "*"
    if is_whole and GPUS[gpu] and not matrix:
        print(f"{gpu}: no product was given to its matrix units")
        return False
    return bool(chosen) and not failures


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, default=DEFAULT_CASES, metavar="PATH", help="case files")
    add("--gpu", action="append", choices=GPUS, help="only this one; may be repeated")
    add("--kernel", default="*", metavar="GLOB", help="only these kernels, such as 'gemm_*'")
    add("--sample", type=int, metavar="N", help="at most N programs of each kernel for each GPU")
    add("--keep", type=Path, metavar="FOLDER", help="leave the sources in this new folder")
    add("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="the build folder")
    add("--clang", default="clang-19", help="a clang that knows the AMD GPUs")
    add("--device-libs", type=Path, metavar="FOLDER", help="ROCm's amdgcn/bitcode folder")
    options = parser.parse_args()
    if options.sample is not None and options.sample < 1:
        parser.error("--sample needs a positive number")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        try:
            gpus = dict.fromkeys(options.gpu or GPUS)
            passed = [check_gpu(gpu, folder / gpu, options) for gpu in gpus]
        except CompileError as error:
            print(error, file=sys.stderr)
            return 2
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
