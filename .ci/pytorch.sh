#!/usr/bin/env bash
# Installs the PyTorch package outside the checkout, and runs its example, its tests and a sample of
# OpInfo. It needs the clops command, from `make`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install_build_packages
install_missing pocl-opencl-icd g++ git clang-tidy python3-venv
python3 -m venv "$scratch/venv"
export PATH="$scratch/venv/bin:$PATH" XDG_CACHE_HOME="$scratch/cache"
export CLOPS_COMMAND="$root/build/clops" CLOPS_STRICT=1
# Otherwise PoCL builds each kernel again for each size of work-group.
export POCL_WORK_GROUP_SPECIALIZATION=0

# A repository of the files as they are now, committed or not.
git init --quiet "$scratch/source"
git -C "$scratch/source" --work-tree="$root" add --all
git -C "$scratch/source" -c user.name=ci -c user.email=ci@localhost commit --quiet --message=Source
cd "$scratch"

pip wheel --quiet --no-deps --wheel-dir wheels "git+file://$scratch/source" &
pip install --quiet torch==2.10.0 numpy pytest expecttest
wait $!
pip install --quiet --no-index wheels/clops-*.whl

# The parts are one translation unit here too.
native=$root/tools/pytorch/src/clops/native
printf '#include "%s" // NOLINT(bugprone-suspicious-include)\n' "$native"/*.cpp >unit.cpp
clang-tidy --quiet --config-file="$root/.clang-tidy" --header-filter="$native/" \
  --checks='-clang-analyzer-*,-cert-err58-cpp,-misc-non-private-member-variables-in-classes' \
  unit.cpp -- -std=c++20 -Wall -Wextra -Werror -I"$root/include" \
  -isystem venv/lib/python3*/site-packages/torch/include &
# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```python$/,/^```$/{/^```/!p}' "$root/README.md" >example.py
python example.py | tee example.out
grep -q "device='clops:0'" example.out
wait $!

"$root/tools/pytorch/opinfo.py" --share 0.005 --require 98 &
pytest --quiet -p no:cacheprovider "$root/tests/pytorch"
wait $!
