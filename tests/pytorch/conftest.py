"""Tests of the installed clops package. All run in strict mode unless they say otherwise."""

import os
import subprocess
import sys

import pytest
import torch

os.environ["CLOPS_NO_TUNING_FILE"] = "1"

import clops


@pytest.fixture(autouse=True)
def _strict_and_seeded():
    clops.set_strict()
    torch.manual_seed(0)


@pytest.fixture
def python():
    """Runs a program in a new process, with these additions to the environment."""

    def run(program, **variables):
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        command = [sys.executable, "-c", program]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return run
