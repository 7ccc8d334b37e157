#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --where, against what the same expression keeps as a filter.
# guest-kernel: any

load ../lib/ctl

# record SOURCE EXPRESSION...: 'all' has every hit, and 'keptN' those of expression N.
record() {
	expressions=("${@:2}")
	create all "$1"
	for i in "${!expressions[@]}"; do
		create "kept$i" "$1" "filter=(${expressions[i]})"
	done
}

stop_all() {
	local file

	for file in "$P"/instances/*/enable; do
		echo 0 >"$file"
	done
}

# Each event reads the clock for itself, so the times differ. No expression may be trivial.
assert_same_as_filters() {
	local i

	persist-ctl show all --json >everything
	for i in "${!expressions[@]}"; do
		persist-ctl show "kept$i" --json | cut -d, -f2- >wanted
		persist-ctl show all --json --where "${expressions[i]}" | cut -d, -f2- >found
		diff wanted found || fail "they differ in: ${expressions[i]}"
		[[ -s found && $(wc -l <found) -lt $(wc -l <everything) ]] ||
			fail "all or nothing: ${expressions[i]}"
	done
}

# blamed 'TEXT' COLUMN: the last two lines on stderr show TEXT, with a caret at COLUMN, from 0.
blamed() {
	local caret

	printf -v caret '%*s^' "$2" ''
	assert_equal "$(tail -n 2 err)" "persist-ctl:   $1"$'\n'"persist-ctl:   $caret"
}

@test "numbers, the task and the CPU select what a filter keeps" {
	local gated

	mkfifo go
	(read -r _ <go && exec emit -c 1 -n web-2 -s 11 -t 3 10) &
	gated=$!
	record "$EMIT" 'offset > 3 && offset <= 012 || !(len & 0x3)' "common_pid == $gated" \
		'comm ~ "web-[1-2]" && cpu != 1' 'cpu & CPUS{1,2} && (fd == 3 || COMM == "x")'
	emit -c 0 -n web-1 10
	echo >go
	wait "$gated"
	emit -c 1 -s 21 5
	assert_same_as_filters
}

@test "strings of each kind, and signed numbers, select what a filter keeps" {
	record sched:sched_process_exec 'filename ~ "*/emit"' "filename == '/bin/true' || pid < -1"
	emit 1
	/bin/true
	stop_all
	assert_same_as_filters
	persist-ctl release all kept0 kept1

	record task:task_rename 'newcomm ~ "*b-?"' 'oldcomm == "emit" && newcomm != "web-1"'
	emit -n web-1 1
	emit -n other 1
	stop_all
	assert_same_as_filters
}

@test "a source that lacks a field does not match, in any reader" {
	create a "$EMIT" "$RETURN"
	opener b "$(emit_spec),cpu=1,pages=8,names,clock=1"
	emit -c 0 3
	taskset 2 emit -n named -s 4 1

	assert_equal "$(persist-ctl show a --json --where '!(offset == 2)' --where 'cpu == 0' |
		jq -sc 'map(.fields.offset)')" '[1,3]'
	assert_equal "$(persist-ctl follow a b --once --json --where 'comm == "named"' |
		jq -sc 'map(.event) | sort')" '["a","a","b"]'
	assert_equal "$(persist-ctl report a --json --where 'ret < 0' | jq .records)" 4
	persist-ctl dump a b -o a.data --where 'offset >= 3'
	assert_equal "$(perf script -i a.data | grep -cE 'fadvise64(_64)?: ')" 3

	run -0 persist-ctl show a --where 'text ~ "deploy*"'
	assert_output --partial 'no record is selected'
	echo 'deploy 2' >"$P/instances/a/mark"
	run -0 persist-ctl show a --where 'text ~ "deploy*"'
	assert_output --regexp $'^[^\n]*persistent:mark: deploy 2$'
}

@test "an address is placed in a function, and a sample with no fields has a task" {
	local name

	create a kmem:kmalloc cpu-clock cpus=0
	emit -c 0 -n burner -b 50
	echo 0 >"$P/instances/a/enable"
	persist-ctl show a >everything
	name=$(sed -n 's/.* call_site=\([a-z_]*\)+.*/\1/p' everything | head -n 1)
	persist-ctl show a --where "call_site.function == $name" >found
	grep " call_site=$name+" everything | diff - found
	persist-ctl show a -e cpu-clock --where 'comm == "burner"' >found
	grep '^ *burner .* cpu-clock: ' everything | diff - found
}

@test "an expression that cannot be answered is refused, with its cause and place" {
	create a "$EMIT" "$RETURN"
	create paths syscalls:sys_enter_openat
	opener bare "$(emit_spec),cpu=1,pages=1,sample=0x400"

	fails 'no source has this field' show a --where 'fd == 1 && ofset == 2'
	blamed 'fd == 1 && ofset == 2' 11
	fails "for $EMIT: no such field; there are *offset" dump a -e "$EMIT" -o a.data --where 'ret < 0'
	fails 'no source has both' report a --where 'fd == 1 || ret < 0'
	fails 'fd is a number, not a string' follow a --cursor cursor --where 'fd == "1"'
	assert [ ! -e cursor -a ! -e a.data ]
	fails 'this bracket is not closed' show a --where $'(fd == 1\t'
	blamed '(fd == 1 ' 0
	fails "only the address of this string, in the process's memory" show paths \
		--where 'comm == "filename" && filename.ustring ~ "/etc/*"'
	blamed 'comm == "filename" && filename.ustring ~ "/etc/*"' 22
	fails "in the kernel's memory" show paths --where 'filename == "x"'
	fails 'do not tell their process' show bare --where 'comm == "emit"'
	fails 'needs quotes' show a -e persistent:mark --where 'text == deploy'
	fails 'at most 4096 bytes' show a --where "$(printf '%5000s' 'fd == 1')"
	run -2 persist-ctl show a --where ''
}
