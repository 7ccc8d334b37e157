#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Commands that act on more than the named event: --companions and release --all.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/ctl

# family WORD...: an event, two companions, and two events whose names only look like theirs.
family() {
	local name

	for name in a a--late1 a--late12 a--late1x ab--late1; do
		create "$name" "$EMIT" size=4K "$@"
	done
}

# each FILE: its value for those five.
each() {
	cat "$P"/instances/{a,a--late1,a--late12,a--late1x,ab--late1}/"$1" | xargs
}

@test "stop, start and clear name the companions that they leave, or include them" {
	family
	emit 1
	run -0 persist-ctl stop a
	assert_output --partial "companions of 'a' are left as they were: a--late1 a--late12; --companions"
	assert_equal "$(each enable)" '0 1 1 1 1'
	# They are recording already.
	run -0 persist-ctl start a
	assert_output ''
	run -0 persist-ctl stop --companions a
	assert_output ''
	assert_equal "$(each enable)" '0 0 0 1 1'
	run -0 persist-ctl start a
	assert_output --partial ': a--late1 a--late12;'
	persist-ctl start a --companions
	assert_equal "$(each enable)" '1 1 1 1 1'
	run -0 persist-ctl clear a
	assert_output --partial ': a--late1 a--late12;'
	persist-ctl clear a --companions
	assert_equal "$(each count)" '0 0 0 1 1'
	run -2 persist-ctl start a --companion
	assert_output --partial 'did you mean --companions?'
}

@test "release names the companions that it leaves, or includes them" {
	family
	run -0 persist-ctl release a a--late1
	assert_output --partial "companions of 'a' are left behind; run 'persist-ctl release a--late12'"
	assert_equal "${#lines[@]}" 1
	create a cs
	run -0 persist-ctl release a --companions
	assert_output ''
	assert_equal "$(sort "$P/detached" | xargs)" 'a--late1x ab--late1'
}

@test "wait names the companions that it leaves out, or reports and saves them too" {
	family "freeze_on=$RETURN"
	persist-ctl stop a--late12
	emit 1
	run -0 --separate-stderr persist-ctl wait a
	assert_regex "$output" '^a froze [^'$'\n'']*$'
	assert_regex "$stderr" "companions of 'a' are left out: a--late1 a--late12; --companions"
	run -0 --separate-stderr persist-ctl wait a --companions --dump-dir dumps
	assert_regex "${lines[*]}" '^dumps/a\.[^ ]*\.data dumps/a--late1\.[^ ]*\.data$'
	assert [ -s "${lines[1]}" ]
	assert_regex "$stderr" "'a--late12' is left out, since it is stopped"

	persist-ctl start a--late1
	run -124 persist-ctl wait a --companions --timeout 10ms
	assert_line --partial "timed out: 'a--late1' is not frozen"
}

@test "release --all releases what is detached, and tells of the rest" {
	local control device

	run -0 persist-ctl release --all
	assert_output ''
	family
	run -2 persist-ctl release --all a
	assert_output --partial '--all takes no name'
	run -1 as_nobody persist-ctl release --all
	assert_output --partial 'cannot release all events: '

	exec {control}>/dev/persistent-control {device}</dev/persistent/a
	echo 'opened cs' >&"$control"
	run -0 persist-ctl release --all
	assert_line --index 0 --partial "'opened' stays, since it is not detached; it is held by"
	assert_line --index 1 --partial "'a' is released, but lives on"
	assert_equal "${#lines[@]}" 2
	exec {control}>&- {device}<&-
	wait_until 10 test ! -e "$P/instances/a" -a ! -e "$P/instances/opened"
	assert_no_events
}
