# shellcheck shell=bash
# All that the manager runs in an E2B sandbox, as: bash -p -c SCRIPT keeper STEP ARGUMENT... (-p ignores BASH_ENV).
# The main process is detached and its end is left in files, so that no connection has to outlast a pause or a restart
# of the manager. A later release may adopt the sandbox: keep these files as they are.
notes=/conclave/keeper

fail() {
  echo "$1" >&2
  exit 1
}

# As root. Arguments: the runtime's processor and archive, its folder, the agent's user, and the folders that it owns.
install() {
  local processor=$1 archive=$2 runtime=$3 user=$4
  shift 4
  [[ $(uname -m) == "$processor" ]] ||
    fail "it is for $(uname -m), and this server's worker is for $processor. Run the sandbox manager on $(uname -m)."
  getconf GNU_LIBC_VERSION >/dev/null 2>&1 ||
    fail "it has no glibc, which the worker needs. Build the template on Debian, Ubuntu or the like."
  mkdir -p "$runtime" "$notes" "$@" && chown "$user:" "$notes" "$@" &&
    tar -xzf "$archive" -C "$runtime" --no-same-owner && rm "$archive"
}

# Arguments: the memory limit in KiB, and the command.
start() {
  local name
  for name in JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS; do
    if [[ -n ${!name+set} ]]; then
      export "CONCLAVE_IMAGE_$name=${!name}"
      unset "$name"
    fi
  done
  export LANG=${LANG:-C.UTF-8}
  cd "$CONCLAVE_WORKSPACE" || exit
  # Without job control, a shell has its background processes and all their children ignore SIGINT.
  set -m
  keep "$@" </dev/null >/dev/null 2>&1 &
  echo $! >$notes/keeper
  set +m
  until [[ -s $notes/main ]]; do
    kill -0 $! || exit
    sleep 0.02
  done
}

keep() {
  local limit=$1 process main code starved=false kills page
  local -A of_template
  shift
  for process in /proc/[0-9]*; do of_template[$process]=1; done
  kills=$(grep '^oom_kill ' /proc/vmstat)
  page=$(($(getconf PAGESIZE) / 1024))
  set -m
  "$@" </dev/null >$notes/output 2>&1 &
  main=$!
  set +m
  echo $main >$notes/main
  while kill -0 $main; do
    enforce_memory
    sleep 0.1
  done
  wait $main
  code=$?
  if ((code == 137)) && [[ $kills != "$(grep '^oom_kill ' /proc/vmstat)" ]]; then starved=true; fi
  echo "$code $starved" >$notes/ending
  mv $notes/ending $notes/ended
}

# Over the limit, the largest process dies. If that is the main process or its child, the agent, the sandbox ends.
enforce_memory() {
  local process resident of_files pages total=0 most=0 largest
  for process in /proc/[0-9]*; do
    if [[ -z ${of_template[$process]} ]] && read -r _ resident of_files _ <"$process/statm"; then
      pages=$((resident - of_files))
      total=$((total + pages))
      if ((pages > most)); then most=$pages largest=${process#/proc/}; fi
    fi
  done
  if ((total * page > limit)); then
    if ((largest == main)) || grep -q "^PPid:.$main\$" "/proc/$largest/status"; then
      starved=true
      kill -KILL "$main"
    fi
    kill -KILL "$largest"
  fi
}

# Prints the exit code, whether memory ran out, and the end of the output. Prints nothing if the seconds pass first.
await() {
  local keeper
  read -r keeper <$notes/keeper
  while [[ ! -e $notes/ended ]] && kill -0 "$keeper" 2>/dev/null; do
    ((SECONDS < $1)) || return 0
    sleep 0.1
  done
  head -n 1 $notes/ended 2>/dev/null || echo "137 false"
  tail -c 2000 $notes/output
}

terminate() {
  [[ -e $notes/ended ]] || kill -TERM "$(<$notes/main)"
}

"$@"
