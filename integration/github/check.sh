#!/usr/bin/env bash
# The main step of action.yml, which passes its inputs as INPUT_* variables. cuspill's status becomes
# an output, so that the reports are uploaded before the job fails.
set -euo pipefail

cuspill=${INPUT_EXECUTABLE:-$GITHUB_ACTION_PATH/build/bin/cuspill}
[[ -z $INPUT_PACKAGE ]] || cuspill=$("$GITHUB_ACTION_PATH/integration/unpack" "$INPUT_PACKAGE")
reports=$(mktemp -d "$RUNNER_TEMP/cuspill-reports.XXXXXX")

command=check
selection=()
add_path() {
  [[ -z $1 ]] || selection+=("${1/#-/./-}")
}

if [[ -n $INPUT_OLD_BINARIES ]]; then
  command="diff"
  add_path "$INPUT_OLD_BINARIES"
  add_path "$INPUT_BINARIES"
elif [[ -d $INPUT_BINARIES ]]; then
  selection+=("--binaries=$INPUT_BINARIES")
elif [[ -n $INPUT_BINARIES ]]; then
  add_path "$INPUT_BINARIES"
else
  while read -r path; do
    add_path "$path"
  done <<<"$INPUT_PATHS"
fi
# A compiled file cannot be compared with a revision.
[[ -z $INPUT_BINARIES$INPUT_OLD_BINARIES ]] || INPUT_AGAINST=
[[ -z $INPUT_BUILD_DIR ]] || selection+=(-p "$INPUT_BUILD_DIR")
[[ -z $INPUT_ARCH ]] || selection+=("--arch=$INPUT_ARCH")

if [[ -n $INPUT_BASELINE ]]; then
  selection+=("--baseline=$INPUT_BASELINE")
elif [[ -n $INPUT_AGAINST ]]; then
  if ! base=$(git merge-base --end-of-options HEAD "$INPUT_AGAINST"); then
    echo "::error::cuspill cannot find the commit to compare with. Check out with fetch-depth: 0."
    exit 2
  fi
  selection+=("--against=$(git rev-parse --short "$base")")
fi

read -r -a flags <<<"${INPUT_FLAGS//$'\n'/ }"
((${#flags[@]} == 0)) || selection+=(-- "${flags[@]}")

# check OPTIONS...: runs cuspill and keeps the highest status.
status=0
check() {
  "$cuspill" "$command" "$@" "${selection[@]}" || status=$(($? > status ? $? : status))
}

# Code scanning annotates only changed lines; the matcher marks errors wherever they are.
echo "::add-matcher::$GITHUB_ACTION_PATH/integration/github/matcher.json"
# The log quotes source, in which the runner must not look for commands.
token=$(head -c 32 /dev/urandom | sha256sum | cut -c 1-64)
echo "::stop-commands::$token"

verdict=("--fail-on=$INPUT_FAIL_ON" --report "markdown=$reports/summary.md")
project=(--report "sarif=$reports/cuspill.sarif" --report "json=$reports/cuspill.json"
  --report "html=$reports/cuspill.html")
if [[ -z $INPUT_BASELINE$INPUT_AGAINST$INPUT_OLD_BINARIES ]]; then
  check "${verdict[@]}" "${project[@]}" 2>&1
else
  # The verdict is about the change alone, but code scanning takes a finding that is missing from a
  # file as fixed. The second run finds its compiles in the cache.
  check "${verdict[@]}" 2>&1
  check --show-known --fail-on=never -o /dev/null "${project[@]}" 2>&1
fi

echo "::$token::"
echo "::remove-matcher owner=cuspill::"

[[ ! -f $reports/summary.md ]] || cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
complete=false
((status > 1)) || complete=true
printf '%s\n' "status=$status" "complete=$complete" "reports=$reports" >>"$GITHUB_OUTPUT"
