# shellcheck shell=bash
# Shared by the other scripts: what to install, and how to build.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc)

tool_packages=(g++ cmake ninja-build python3-dev python3-venv)
library_packages=(libcli11-dev libfmt-dev libglm-dev libtbb-dev libtomlplusplus-dev libxsimd-dev nlohmann-json3-dev)
drawing_packages=(libegl-dev libgl-dev libpng-dev libstb-dev python3-glad)
desktop_packages=(ffmpeg fonts-dejavu-core libegl-mesa0 libgl1-mesa-dri libglfw3-dev libglx-mesa0 libimgui-dev libopenal-dev)
mesh_packages=(libassimp-dev libtinyxml2-dev liburdfdom-dev)
test_packages=(libeigen3-dev libgtest-dev)

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. If the build fails, install your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() elevate=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run this as root first: apt-get install ${missing[*]}"
    elevate=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${elevate[@]}" apt-get update -qq >&2
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_for_program() {
  install_packages "${tool_packages[@]}" "${library_packages[@]}" "${mesh_packages[@]}" "${drawing_packages[@]}" "${desktop_packages[@]}" "$@"
}
install_for_tests() { install_for_program "${test_packages[@]}" xdotool xvfb; }

# Puts what the Python module, its tests and its linters need into $venv.
venv=$root/build/venv
install_for_python() {
  install_packages "${tool_packages[@]}" time
  local wanted=$root/python/requirements-test.txt
  ! cmp --silent "$wanted" "$venv/installed.txt" || return 0
  /usr/bin/python3 -m venv "$venv" 2>/dev/null || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" "$venv/installed.txt"
}

# conda_create PREFIX PACKAGE..., from conda-forge
conda_create() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "This needs packages from conda-forge: install micromamba or conda." >&2
    return 1
  }
  "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# compare_hashes COMMAND...: another build of the program must give the bits of build/clatter, in scenes that between
# them have particles, patches, impacts, meshes, grains and soft bodies.
compare_hashes() {
  local scene ours theirs
  for scene in jenga-collapse:1 billiards:0.5 chain:0.3 tumbler:0.2 hourglass:0.1 jelly:0.1; do
    local arguments=(run "${scene%:*}" --seconds "${scene#*:}" --backend cpu --json)
    ours=$("$root/build/clatter" "${arguments[@]}" | grep -oP '"hash":"\K\w+')
    theirs=$("$@" "${arguments[@]}" | grep -oP '"hash":"\K\w+')
    [[ $ours == "$theirs" ]] || fail "${scene%:*} ends with the hash $theirs, and not $ours"
    echo "${scene%:*}: $ours in both"
  done
}

has_nvidia_card() { [[ -e /dev/nvidiactl ]] || nvidia-smi --list-gpus &>/dev/null; }
is_configured() { [[ -f $root/$1/CMakeCache.txt ]]; }

# configure FOLDER [CMAKE OPTION...]. Like `build`, it leaves stdout to the program that is run afterwards.
configure() {
  local folder=$root/$1 generator=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$folder" "${generator[@]}" "$@" >&2
}

# build FOLDER [TARGET...]
build() {
  local folder=$root/$1
  shift
  cmake --build "$folder" --parallel "$jobs" ${1:+--target} "$@" >&2
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() {
  local folder=$root/$1
  shift
  ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}
