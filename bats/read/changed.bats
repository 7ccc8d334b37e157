#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Readers of probes, of marks, and of events that change while they are open.
# guest-kernel: any
# shellcheck disable=SC2154 # start_follower sets $follower.

load ../lib/follow

change() {
	echo "${*:2}" >"$P/instances/$1/change"
}

mark() {
	printf %s "$2" >"$P/instances/$1/mark"
}

@test "a follower decodes sources that come after it, and goes on through a resize" {
	create a "$EMIT" size=64K
	follow out a --cursor cursor
	emit 1
	wait_for out 1
	mark a hello
	change a "$RETURN" size=256K
	emit -s 2 1
	change a "!$RETURN" size=16K
	emit -s 3 1
	wait_for out 3
	finish
	change a size=1M
	emit -s 4 1
	persist-ctl follow a --json --once --cursor cursor >>out
	assert_equal "$(jq -sc 'map(.fields | .offset // .text // .ret)' out)" '[1,"hello",2,-9,3,4]'
	assert_equal "$(<out.err)" ''
	persist-ctl show a --json | cmp - out
}

@test "a follower's selection takes a new source only if it matches, and waits for a first mark" {
	create a "$EMIT"
	follow marks a -e persistent:mark
	local -r first=$follower
	wait_idle
	follow calls a -e 'syscalls:*'
	wait_idle
	change a "$RETURN"
	mark a hello
	emit 1
	finish
	finish TERM "$first"
	assert_equal "$(jq -r .source marks)" persistent:mark
	assert_equal "$(jq -r .source calls | xargs)" "$EMIT $RETURN"
}

@test "a change in the middle of a dump costs it no record" {
	local dumper

	create a "$EMIT" size=2M cpus=0
	# More than a reader takes in one call.
	emit -c 0 15000
	mkfifo fifo
	persist-ctl dump a -o fifo 2>err &
	dumper=$!
	wait_until 30 is_in "$dumper" wait_for_partner
	change a "$RETURN" size=4M
	mark a hello
	emit -c 0 -s 15001 5
	cat fifo >out.data
	wait "$dumper"
	assert_equal "$(<err)" ''
	assert_equal "$(perf script -i - -F event <out.data | uniq -c | xargs)" "15000 $EMIT:"
}

@test "a probe that comes back with other arguments is one source, with each record's own fields" {
	local -r probe=kprobe:$EMIT_FUNCTION

	requires kprobes
	create a "$probe(old=$EMIT_FETCH:u64)"
	emit 1
	change a "!$probe" "$probe(pad=\\7:u32,new=$EMIT_FETCH:u64)"
	emit -s 2 1
	change a "$RETURN" "!$probe"

	run -0 persist-ctl show a -e "$probe"
	assert_line --index 0 --regexp ": $probe: \($EMIT_FUNCTION\+0x[04].*\) old=1$"
	assert_line --index 1 --regexp ": $probe: .* pad=7 new=2$"
	assert_equal "$(persist-ctl show a --json | jq -sc 'map([.source, .fields.old, .fields.new])')" \
		"[[\"$probe\",1,null],[\"$probe\",null,2]]"
	assert_equal "$(persist-ctl report a --json | jq -c '.sources | map([.name, .records])')" "[[\"$probe\",2]]"
	run -1 persist-ctl show a -e cs
	assert_output --regexp "it has $probe, $RETURN$"

	persist-ctl dump a -o out.data
	run -0 --separate-stderr perf script -i out.data -F event,trace
	assert_line --index 0 --regexp "^ *$probe: .* old=1$"
	assert_line --index 1 --regexp "^ *$probe: .* pad=7 new=2$"
}

@test "uprobes and marks, which tracefs has never heard of, reach every reader and stock perf" {
	local -r probe=uprobe:$(command -v emit):emit_one text=$'say "%s\\n"\n\033[2J\xc3\xa9\xff'

	requires uprobes
	persist-ctl create a -e "$probe(n=$EMIT_REGISTER:u64)"
	create b cs disabled
	emit -s 5 1
	persist-ctl mark a "$text"

	run -0 persist-ctl show a -e "$probe,persistent:mark"
	assert_equal "${#lines[@]}" 2
	assert_line --index 0 --regexp ": $probe: .* n=5$"
	assert_equal "${lines[1]#*: }" 'persistent:mark: say "%s\\n"\n\x1b[2J'$'\xc3\xa9''\xff'
	persist-ctl show a --json >out
	assert_equal "$(jq -r '.source, .fields.n // .fields.text' out)" \
		"$probe"$'\n5\npersistent:mark\n'"${text%$'\xff'}"$'\xef\xbf\xbd'
	assert_equal "$(persist-ctl report a --folded 2>/dev/null | cut -d';' -f1 | xargs)" "persistent:mark $probe"
	assert_equal "$(persist-ctl report a --trace - | jq -r '.traceEvents[] | select(.cat == "record").name' | xargs)" \
		"$probe persistent:mark"

	persist-ctl dump b a -o out.data
	run -0 perf script -i out.data
	assert_line --regexp " $probe: .* n=5$"
	assert_line --partial 'persistent:mark: say "%s\n"'
	run -0 sh -c 'persist-ctl dump a -o - | perf script -i -'
	assert_line --regexp " $probe: .* n=5$"
	assert_line --partial 'persistent:mark: say "%s\n"'
}
