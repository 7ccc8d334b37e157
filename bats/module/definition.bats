#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The text of definitions, and the caps on what they may ask for.

load ../lib/module

bad() {
	refused "$P/create" "$@"
	assert_equal "$(echo "$P"/instances/*)" "$P/instances/*"
}

@test "blanks, tabs, commas, CRLF and a missing newline are fine" {
	local text

	for text in 'x cs size=1m\n' '  x\tcs \t size=1M\r\n' 'x,cs,size=1024k' \
		'\nx cs,,size=1MiB\n\n' 'x context-switches cs size=600000\0'; do
		# shellcheck disable=SC2059 # The escapes are the point.
		printf "$text" >text
		cat text >"$P/create"
		assert_attr x buffer_size 1048576
		assert_regex "$(attr x definition)" '^x (cs|context-switches) size=1M mode=overwrite$'
		echo '!x' >"$P/detached"
	done
}

@test "a definition can be written back" {
	local text

	create 'x,sched:sched_switch,cpus=0,1-2,1:2,mode=keep,period=3,callchain,disabled,size=5k'
	text=$(attr x definition)
	assert_equal "$text" \
		'x sched:sched_switch 1:2 size=8K mode=keep period=3 cpus=0-2 callchain disabled'
	assert_attr x enable 0
	echo '!x' >"$P/detached"
	create "$text"
	assert_attr x definition "$text"
}

@test "a bad name is refused" {
	local long name

	printf -v long 'n%063d' 0
	bad '' 'Invalid argument' 'the definition is empty'
	bad 'x' 'Invalid argument' 'no source' x
	bad '1x cs' 'Invalid argument' 'start with a letter' 1x
	bad 'sched:sched_switch cs' 'Invalid argument' 'only letters' sched:sched_switch
	bad '../x cs' 'Invalid argument' 'start with a letter' ../x
	bad $'a\e[2J\xe9 cs' 'Invalid argument' 'only letters' 'a?[2J?'
	bad "$long cs" 'Invalid argument' 'at most 63' "$long"
	for name in cs Cycles time event period LLC-loads duration_time; do
		bad "$name page-faults" 'Invalid argument' reserved "$name"
	done

	create "${long%0}" cs
	create Mixed cs
	refused "$P/create" 'mIXED cs' 'File exists' 'Mixed exists' mIXED
}

@test "a bad word is refused and named" {
	local word cause

	while read -r word cause; do
		bad "x cs $word" 'Invalid argument' "$cause" "$word"
	done <<-EOF
		size= size must be
		size=0 size must be
		size=-1 size must be
		size=1.5M size must be
		size=2G size must be
		size=18446744073709555712 size must be
		size=17179869185G size must be
		mode=ring mode must be
		period=0 from 1 to
		period=9223372036854775808 from 1 to
		freq=100001 from 1 to
		freq=x from 1 to
		cpus= list of numbers
		cpus=1-0 list of numbers
		cpus=0- list of numbers
		cpus=0-4294967295 no such CPU
		cpus=3 no such CPU
		colour=red unknown option
		1:x TYPE:CONFIG
		4294967297:0 TYPE:CONFIG
		$(<"$P/type"):1 cannot be a source
	EOF
	bad 'x cs period=2 freq=3' 'Invalid argument' 'exclude each other' freq=3
	bad 'x cs size=4k size=8k' 'Invalid argument' 'another value' size=8k
	bad 'x cs callchain mode=count' 'Invalid argument' 'no samples' callchain
	bad 'x cs sched:sched_swich' 'No such file' 'no such tracepoint' sched:sched_swich
	bad 'x cs :' 'No such file' 'no such tracepoint' :
	bad 'x cs cpu-clok' 'No such file' 'unknown source' cpu-clok
	bad 'x cs 4000:0' 'No such device' 'no PMU' 4000:0
	bad 'x cs 4000:0 cpus=2' 'No such device' 'no PMU' 4000:0
	bad 'x cs 2:65000' 'Invalid argument' 'perf refuses' 2:65000
}

@test "a write with two lines or a NUL is refused" {
	printf 'x cs\ny cs\n' >two
	run ! dd if=two of="$P/create"
	printf 'x cs\0 mode=count\n' >nul
	run ! dd if=nul of="$P/create"
	run cat "$P/error_log"
	assert_line --partial "one definition, on one line: 'y'"
	assert_line --partial 'NUL byte'
	assert_gone x
}

@test "error_log points at the word, and keeps the last 16" {
	refused "$P/create" 'x cs mode=fast size=4k' 'Invalid argument' 'mode must be' mode=fast
	run cat "$P/error_log"
	assert_line -n 1 '  Command: x cs mode=fast size=4k'
	assert_line -n 2 '                ^'

	for i in {1..20}; do
		create x "bad$i" 2>/dev/null || :
	done
	run grep -o "'bad.*" "$P/error_log"
	assert_output "$(printf "'bad%d'\n" {5..20})"
}

@test "the control device tells its own file what was wrong" {
	exec {control}>/dev/persistent-control
	run ! sh -c "echo x no:such >&$control"
	assert_equal "$(poke "$control" refusal)" 'ok ENOENT: no such tracepoint: no:such'
	echo 'x cs' >&"$control"
	assert_equal "$(poke "$control" refusal)" ok
	exec {control}>&-
}

@test "a definition longer than a page is taken whole, from any shell" {
	local pad shell file

	printf -v pad 'cpu-clock %.0s' {1..1000}
	for shell in bash dash sh; do
		for file in "$P/create" /dev/persistent-control; do
			# shellcheck disable=SC2016 # For the inner shell.
			run "$shell" -c '{ echo x cs $1 faults >&3 && cat "$P/instances/x/definition"; } 3>"$2"' \
				- "$pad" "$file"
			assert_output 'x cs cpu-clock faults size=512K mode=overwrite'
			[[ $file != "$P/create" ]] || echo '!x' >"$P/detached"
		done
	done
	bad "x cs $pad nope" 'No such file' 'unknown source' nope
	printf -v pad '%300000s' ''
	bad "x cs $pad y cs" 'Argument list too long' 'longer than'
}

@test "a write that may be only the start of a command is not run, and is logged" {
	echo >"$P/error_log"
	printf '%-4096s' 'x cs' >"$P/create"
	wait_until 10 grep -q 'must end in a newline' "$P/error_log"
	assert_gone x
	create y cs
	assert_attr y definition 'y cs size=512K mode=overwrite'
}

@test "on the control device, a close ends such a command" {
	exec {control}>/dev/persistent-control
	printf '%-4096s' 'x cs' >&"$control"
	echo 'y cs' >&"$control"
	assert_attr x refcount 1
	assert_attr y refcount 1
	exec {control}>&-
}

@test "the caps default to a tenth of RAM and 4096 events" {
	local kib

	read -r _ kib _ </proc/meminfo
	assert_equal "$(<"$PARAMETERS/max_events")" 4096
	# Memory that was freed after the module loaded moves MemTotal a little.
	assert [ $((($(<"$PARAMETERS/max_memory") * 1000 / 1024 / kib + 1) / 3)) -eq 33 ]
	bad 'x cs size=1G' 'Cannot allocate memory' max_memory size=1G
}

@test "max_memory counts every event, and a release gives its memory back" {
	echo 5M >"$PARAMETERS/max_memory"
	create a cs size=1M
	assert [ "$(attr a memory)" -gt $((3 << 20)) ]
	refused "$P/create" 'b cs size=1M' 'Cannot allocate memory' max_memory size=1M
	assert_gone b
	create small cs size=1M cpus=1
	echo '!a' >"$P/detached"
	create b cs size=1M
	run ! sh -c "echo lots >$PARAMETERS/max_memory"
}

@test "max_events counts every event" {
	echo 2 >"$PARAMETERS/max_events"
	create a cs
	create b cs mode=count
	refused "$P/create" 'c cs' 'No space left' 'max_events is 2' c
	assert_gone c
	echo '!a' >"$P/detached"
	create c cs
}

@test "the caps can be set when the module loads" {
	rmmod perf_persistent
	modprobe perf_persistent max_memory=1m max_events=7
	assert_equal "$(cat "$PARAMETERS"/max_{memory,events})" $'1048576\n7'
}

@test "a ring comes from its CPU's node, at creation, and goes back" {
	# In MiB. Unlike MemFree, this counts the pages that linger on per-CPU lists.
	node_free() {
		awk -v node="$1," '$1 == "Node" { ours = $2 == node }
			ours && $1 == "pages" && $2 == "free" { pages += $3 }
			ours && $1 == "count:" { pages += $2 }
			END { print int(pages / 256) }' /proc/zoneinfo
	}
	local before

	before=$(node_free 1)
	taskset -c 0 sh -c "echo x cs size=64M cpus=1 >$P/create"
	assert [ $((before - $(node_free 1))) -gt 48 ]
	before=$(node_free 1)
	echo '!x' >"$P/detached"
	assert [ $(($(node_free 1) - before)) -gt 48 ]
}
