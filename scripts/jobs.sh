# shellcheck shell=bash
# Sourced by the scripts that run several jobs at once:
#
#   start types mypy
#   start imports lint-imports
#   finish

job_logs="$(mktemp -d)"
job_names=()
job_ids=()

stop_jobs() {
  for id in ${job_ids[@]+"${job_ids[@]}"}; do kill -- "-$id" 2>/dev/null || true; done
  rm -rf "$job_logs"
}
trap stop_jobs EXIT

# A name, then a command or function, which runs in the background with its output held back.
start() {
  # In a process group of its own, so that an interrupt can end its children too.
  set -m
  (
    set +m
    trap 'echo "($((SECONDS - began)) s)"' EXIT
    began=$SECONDS
    "${@:2}"
  ) </dev/null >"$job_logs/$1" 2>&1 &
  set +m
  job_names+=("$1")
  job_ids+=($!)
}

# Waits for every job and prints its output. Fails if any of them did.
finish() {
  local index status failed=()
  for index in "${!job_ids[@]}"; do
    status=passed
    wait "${job_ids[index]}" || { status=FAILED && failed+=("${job_names[index]}"); }
    echo "== ${job_names[index]}: $status"
    cat "$job_logs/${job_names[index]}"
  done
  job_names=()
  job_ids=()
  if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    return 1
  fi
}
