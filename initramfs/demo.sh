# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the demonstrations. The guest has it as /demo.sh.

say() {
	printf '\n# %s\n' "$*"
}

fail() {
	printf '\nThe demonstration failed: %s\n' "$*"
	exit 1
}

# step COMMAND [REGEX]: show and run a command, whose output has to match.
step() {
	local output

	printf '$ %s\n' "$1"
	output=$(bash -c "$1" 2>&1) || fail "exit status $?: $output"
	[ -z "$output" ] || printf '%s\n' "$output"
	[[ $output =~ ${2:-^$} ]] || fail "expected output that matches '${2:-^$}'"
}
