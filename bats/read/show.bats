#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl show.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/helpers

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -e restricted ]] || cat restricted >/proc/sys/kernel/kptr_restrict
	[[ ! -e probed ]] || wait_until 5 sh -c "echo -:show/advise >>$T/kprobe_events" || status=1
	return "$status"
}

# shown NAME FILTER WANTED: FILTER gets an array of all the lines.
shown() {
	persist-ctl show "$1" --json >shown.json 2>shown.err
	assert_equal "$(<shown.err)" ''
	assert_equal "$(jq -sc "$2" shown.json)" "$3"
}

@test "the CPUs are merged by time, and exited processes have their names" {
	local pid

	persist-ctl create a -e "$EMIT"
	emit -c 1 -n one -s 1 2 &
	pid=$!
	wait "$pid"
	emit -c 0 -n two -s 3 2
	emit -c 1 -n three -s 5 1
	shown a 'map("\(.fields.offset) \(.cpu) \(.comm)")' \
		'["1 1 one","2 1 one","3 0 two","4 0 two","5 1 three"]'
	assert_equal "$(jq -sc '.[0] | keys_unsorted' shown.json)" \
		'["time","cpu","pid","tid","comm","source","fields"]'

	run -0 persist-ctl show a
	assert_equal "${#lines[@]}" 5
	assert_line -n 0 --regexp \
		"^ +one +$pid/$pid +\[001\] [.a-zA-Z0-9]{5} +[0-9]+\.[0-9]{6}: $EMIT: fd: 0x000003e8, offset: 0x00000001,"
}

@test "two busy CPUs come out whole and in order, through several reads a ring" {
	persist-ctl create a -e "$EMIT" --size 2M -C 0-1
	emit -c 0 -t 1000 16000 &
	emit -c 1 -t 1001 16000
	wait
	persist-ctl show a --json >all
	assert_equal "$(wc -l <all)" 32000
	cut -d, -f1 all | cut -d: -f2 | sort -nc
	grep '"cpu":1,' all | cut -d, -f9 | cut -d: -f2 >numbers
	seq 16000 | cmp - numbers
}

@test "a gap is shown where records were lost, and the numbers add up" {
	persist-ctl create new -e "$EMIT" --size 4K
	persist-ctl create old -e "$EMIT" --size 4K --mode keep
	emit -c 1 500
	shown new '[.[0].cpu, .[0].lost + length - 1, .[1].fields.offset - .[0].lost, .[-1].fields.offset]' \
		'[1,500,1,500]'
	shown old '[.[-1].cpu, .[-1].lost + length - 1, .[0].fields.offset]' '[1,500,1]'
	run -0 persist-ctl show new
	assert_line -n 0 "-- CPU 1: $((501 - ${#lines[@]})) records lost --"
}

@test "a writer that laps the reader leaves gaps of the exact size" {
	persist-ctl create a -e "$EMIT" --size 2M -C 1
	# It overwrites part of what is still to be read, and then all of it.
	for lap in '20000 record' '50000 gap'; do
		persist-ctl clear a
		emit -c 1 50000
		# The pipe holds show back, between its first read and its second.
		persist-ctl show a --json | {
			read -r line
			emit -c 1 -s 50001 "${lap% *}"
			echo "$line"
			cat
		} >all
		run -0 awk -F'[:,]' '/"lost"/ { number += $2; gaps++; last = "gap"; next }
			{ number++; last = "record" }
			$20 != number { print "wanted", number, "in", $0; exit 1 }
			END { print gaps, number, last }' all
		assert_output "2 50000 ${lap#* }"
	done
}

@test "hostile names and strings stay text" {
	local program=$'./x\n"\\\e\xffé'

	persist-ctl create a -e "$EMIT,sched:sched_process_exec"
	cp "$(command -v emit)" "$program"
	"$program" -n $'\xc2\x9b\xed\xa0\x80\t\xe2\x82' 1
	persist-ctl stop a

	persist-ctl show a --json >all
	assert grep -qF '"filename":"./x\n\"\\\u001b\ufffdé"' all
	assert grep -qF '"comm":"\u009b\ufffd\ufffd\ufffd\t\ufffd\ufffd"' all
	run -0 persist-ctl show a
	assert_equal "${#lines[@]}" "$(jq -s length all)"
	assert_line --partial 'filename=./x\n"\\\x1b\xffé pid='
	assert_line --partial '\xc2\x9b\xed\xa0\x80\t\xe2\x82 '
}

@test "fields keep their sign, all 64 bits, and their elements" {
	local big=1311768467463790321

	persist-ctl create a -e raw_syscalls:sys_enter,raw_syscalls:sys_exit -C 1
	emit -c 1 -s "$big" 1
	persist-ctl stop a
	persist-ctl show a --json | grep "\"id\":$EMIT_CALL," >calls
	assert grep -qF "\"args\":[1000,$big,$((big * 7 + 1000))," calls
	assert grep -qF '"ret":-9}' calls
}

@test "print formats give symbols, flags and the kernel's own strings" {
	requires rcu:rcu_utilization
	persist-ctl create a -e kmem:kmalloc,kmem:mm_page_alloc,rcu:rcu_utilization,sched:sched_switch
	cat /proc/self/maps >/dev/null
	persist-ctl stop a
	persist-ctl show a >all 2>err
	assert_equal "$(<err)" ''
	assert grep -qE 'kmem:kmalloc: call_site=[a-z_]+\+0x.* gfp_flags=GFP_KERNEL' all
	# Without a virtual memory map, this format has C statements, and so gives plain fields.
	grep -qF '({' "$T/events/kmem/mm_page_alloc/format" ||
		assert grep -qE 'kmem:mm_page_alloc: pfn=0x[0-9a-f]+ order=0 .*gfp_flags=GFP_' all
	assert grep -qE 'rcu:rcu_utilization: Start context switch$' all
	assert grep -qE '\] d.{4} .* prev_state=S ==> next_comm=' all
	persist-ctl show a --json >all
	assert grep -qF '"fields":{"s":"Start context switch"}' all
}

@test "a print format that libtraceevent cannot parse gives plain fields, quietly" {
	requires maple_tree:ma_write
	persist-ctl create a -e maple_tree:ma_write
	emit 1
	run -0 --separate-stderr persist-ctl show a
	assert_equal "$stderr" ''
	assert_line -n 0 --regexp 'maple_tree:ma_write: fn=.* min=[0-9]+ max=[0-9]+ .* node=0x[0-9a-f]+$'
}

@test "a kprobe shows its place and its arguments" {
	requires kprobes
	echo "p:show/advise $EMIT_FUNCTION n=$EMIT_FETCH:s64 who=\$comm" >>"$T/kprobe_events"
	touch probed
	persist-ctl create a -e 'show:*'
	emit -n prober -s 42 1
	shown a 'map(.fields | [.n, .who])' '[[42,"prober"]]'
	run -0 persist-ctl show a
	assert_output --regexp 'show:advise: \('"$EMIT_FUNCTION"'\+0x[0-9a-f]+\) n=42 who="prober"$'
}

@test "a tracepoint given by number is decoded too" {
	persist-ctl create a -e "2:$(<"$T/events/${EMIT/://}/id")"
	emit -s 9 1
	shown a 'map([.source, .fields.offset])' "[[\"$EMIT\",9]]"
}

@test "call chains have the symbols of the kernel and of modules, unless they are hidden" {
	modprobe test_tracepoint
	persist-ctl create a -e test_tracepoint:test_hit -g
	echo -5 >/sys/module/test_tracepoint/parameters/hit
	# A newer C library makes the call in a function that has no symbol.
	shown a '.[0] | [.fields.value, (.callchain | any(.module == "test_tracepoint"),
		any(.symbol == "vfs_write"), (map(select(.kernel | not))[0] | .kernel, (.symbol // .object | test("write|libc"))))]' \
		'[-5,true,true,false,true]'
	run -0 persist-ctl show a
	assert_output --regexp 'value=-5 callchain: .*\[test_tracepoint\] <- .*vfs_write\+0x.* <- 0x'
	local user=0x7f
	[[ $output != *'[libc'* ]] || user='[a-z_]*write\+0x[0-9a-f]+ \[libc'

	cat /proc/sys/kernel/kptr_restrict >restricted
	echo 2 >/proc/sys/kernel/kptr_restrict
	run -0 --separate-stderr persist-ctl show a
	assert_output --regexp "callchain: (0xf[0-9a-f]+ <- )+$user"
	assert_regex "$stderr" kptr_restrict
}

@test "a profile has periods and places, and each CPU's idle task has its name" {
	persist-ctl create a -e cpu-clock -c 2000000
	sleep 0.3
	persist-ctl stop a
	shown a 'map(select(.pid == 0 and .symbol) | [.cpu, .comm, .period]) | unique' \
		'[[0,"swapper/0",2000000],[1,"swapper/1",2000000]]'
}

@test "wall-clock time is right on both sides of a suspend" {
	local marks=()

	requires suspend
	persist-ctl create a -e "$EMIT"
	marks+=("$EPOCHREALTIME")
	emit -c 0 1
	marks+=("$EPOCHREALTIME")
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	echo +3 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
	sleep 0.2
	marks+=("$EPOCHREALTIME")
	emit -c 0 1
	marks+=("$EPOCHREALTIME")

	persist-ctl show a --json -T >all
	assert jq -se "map(.wall_time / 1e9) | [${marks[0]}, .[0], ${marks[1]}, ${marks[2]}, .[1], ${marks[3]}] |
		. == sort" all
	run -0 env TZ=XXX-5:30 persist-ctl show a --wall-clock
	assert_line -n 1 --regexp \
		" $(jq -sr '.[1].wall_time / 1e9 + 19800 | floor | todate[:-1]' all)\.[0-9]{6}\+05:30: "
}

@test "a reader without tracefs gets decoded fields, once the device is open to them" {
	persist-ctl create a -e "$EMIT"
	emit -s 255 1
	run -1 setpriv --reuid=nobody persist-ctl show a
	assert_output --partial 'get read access to /dev/persistent/a'

	chmod a+r /dev/persistent/a
	run -1 setpriv --reuid=nobody cat "$T/events/${EMIT/://}/format"
	run -0 setpriv --reuid=nobody persist-ctl show a --json
	assert_equal "$(jq -c '[.source, .fields.offset]' <<<"$output")" "[\"$EMIT\",255]"
}

@test "nothing to show, and nowhere to show it" {
	persist-ctl create a -e "$EMIT"
	run -0 persist-ctl show a
	assert_output ''
	persist-ctl create n -e "$EMIT" --mode count
	run -1 persist-ctl show n
	assert_output --partial 'only counts'

	emit 3000
	run -1 sh -c 'persist-ctl show a >/dev/full'
	assert_output --partial 'No space left'
	run -1 bash -c 'set -o pipefail; persist-ctl show a | true'
	assert_output ''
}
