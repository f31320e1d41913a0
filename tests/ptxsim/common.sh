# shellcheck shell=bash
# Shared by run and selftest: where the build is, and bringing it up to date.
set -euo pipefail

build=$(realpath -m "${PTXSIM_BUILD:-$(dirname "${BASH_SOURCE[0]}")/../../build}")

fail() {
  echo "ptxsim: $*" >&2
  exit 70
}

# update TARGET... The lock lets several runs start at once.
update() {
  [[ -d $build/tests/ptxsim ]] || fail "$build is not a build with CUDA; install the CUDA Toolkit, and run scripts/test"
  [[ -f $build/tests/ptxsim/libptxsim.a ]] || echo "ptxsim: building in $build, which takes a few minutes" >&2
  local log
  log=$(flock "$build/tests/ptxsim/lock" cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" 2>&1) ||
    fail "$* could not be built:"$'\n'"$log"
}
