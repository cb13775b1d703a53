# shellcheck shell=bash
# What the set-up scripts share. Sourced, never run.

# A service manager may start the launcher with no HOME. The shell then looks the account up.
: "${HOME:=$(cd ~ 2>/dev/null && pwd || echo /)}"

# Holds what the scripts install outside the system's packages, for every checkout of this user.
TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/conclave"

say() { printf 'conclave: %s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

is_root() { [ "$(id -u)" = 0 ]; }

# Puts the programs that 'setup' keeps in $TOOLS on the PATH, after the system's own.
use_installed_programs() { export PATH="$PATH:$TOOLS/programs/bin:$TOOLS/debian/usr/bin"; }

# Prints the folder of a JDK 25, or returns 1.
find_jdk() {
  local candidate on_path=""
  if hash javac 2>/dev/null; then on_path="$(readlink -f "${BASH_CMDS[javac]}")"; fi
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* "$HOME"/.sdkman/candidates/java/* "$TOOLS/jdk/lib/jvm" "$TOOLS/jdk"; do
    if [[ -x $candidate/bin/javac && -f $candidate/release && $(<"$candidate/release") == *JAVA_VERSION=\"25[.\"]* ]]; then
      printf '%s\n' "$candidate"
      return
    fi
  done
  return 1
}
