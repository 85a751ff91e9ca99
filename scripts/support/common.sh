# shellcheck shell=bash disable=SC2034 # The scripts that source this use its variables.

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
shared=$(dirname "$root")/shared

build_packages=(
  g++ cmake ninja-build libeigen3-dev libflatbuffers-dev flatbuffers-compiler
  libxxhash-dev libprotozero-dev libcli11-dev nlohmann-json3-dev libjpeg-dev libpng-dev zlib1g-dev
  opencl-c-headers libvulkan-dev glslang-tools
)
test_packages=(
  "${build_packages[@]}" libgtest-dev libgmock-dev libbenchmark-dev libonnx-testdata
  ocl-icd-libopencl1 pocl-opencl-icd oclgrind libclblast-dev
  libvulkan1 mesa-vulkan-drivers vulkan-validationlayers spirv-tools
  clang-19 lld-19 qemu-user g++-aarch64-linux-gnu default-jdk-headless
  pkg-config dpkg-dev file git
)
python_packages=(python3 python3-dev python3-venv)
# What makes a preset build the Python module, once install_python_tools has run.
python_options=(-DBATON_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$root/.venv/bin/python")

say() { echo "$*" >&2; }

fail() { say "$*" && exit 1; }

# Sets `full` from the arguments of a script that has no other option.
parse_full() {
  case $* in
    '') full=false ;;
    --full) full=true ;;
    *) say "usage: scripts/${0##*/} [--full]" && exit 2 ;;
  esac
}

has_cases() { [[ -f $shared/tools/check_cases.py ]]; }

has_apt() { [[ -f /etc/debian_version ]] && command -v apt-get >/dev/null; }

can_test_arm() { has_apt && [[ $(uname -m) == x86_64 ]]; }

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  ((EUID == 0)) || command=(sudo "${command[@]}")
  "${command[@]}" </dev/null >&2
}

# An unrelated repository that is down fails the update, and need not stop the installation.
update_package_lists() {
  [[ ${lists_updated-} ]] || apt_get update || true
  lists_updated=1
}

# Installs those of the named Debian packages that are missing. It carries on where it cannot,
# because the user may have the same software from elsewhere.
install_packages() {
  if ! has_apt; then
    say "This needs your system's equivalents of these Debian packages: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "$package" 2>&1) == *'<installed>'* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  update_package_lists
  apt_get install --yes --no-install-recommends "${missing[@]}" ||
    say "Could not install them; carrying on. As root, run: apt-get install ${missing[*]}"
}

install_test_packages() {
  install_packages "${test_packages[@]}"
  # On its own, so that a system without this package still gets the others.
  install_packages chromium
  # With those installed, a test that finds no GPU or Hexagon emulator has found a fault.
  if has_apt; then export BATON_TEST_NEEDS_GPU=1 BATON_TEST_NEEDS_HEXAGON=1; fi
}

# Puts the pinned tools that build, test and lint Python in .venv.
install_python_tools() {
  install_packages "${python_packages[@]}"
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  "$root/.venv/bin/pip" install --quiet --disable-pip-version-check \
    -r "$root/scripts/support/requirements.txt"
}

# The python3 on the PATH may be one, such as pyenv's, that does not see the system's packages.
find_numpy() {
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import numpy' 2>/dev/null && return
  done
  return 1
}

# Sets `python` to one that has numpy.
need_numpy() {
  find_numpy || install_packages python3-numpy
  find_numpy || fail "The cases need a python3 that has numpy."
}

# configure PRESET [cmake option]...
configure() { (cd "$root" && cmake --preset "$@" >/dev/null); }

# build PRESET [cmake --build option]...
build() { (cd "$root" && cmake --build --preset "$@" >&2); }

# run_ctest PRESET: shows only the tests that do not pass.
run_ctest() {
  echo "== Tests: $1"
  (cd "$root" && ctest --preset "$1" --parallel "$(getconf _NPROCESSORS_ONLN)") |
    grep --text --line-buffered -vE '^ *Start +[0-9]+: |Test +#[0-9]+: .* Passed +[0-9.]+ sec$'
}
