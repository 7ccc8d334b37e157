#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# show, report, dump and follow with several names.
# guest-kernel: any
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/follow

# Two events whose sources have the same id and CPU. Records 1 to 6 alternate between them.
record_in_turn() {
	local n

	create a "$EMIT" 'filter=(fd == 1)'
	create bb "$EMIT" 'filter=(fd == 2)'
	for n in 1 3 5; do
		emit -c 0 -t 1 -s "$n" 1
		emit -c 0 -t 2 -s $((n + 1)) 1
	done
}

# told FILE: each record's event and number.
told() {
	jq -sr 'map("\(.event)\(.fields.offset)") | join(" ")' "$@"
}

@test "show and follow merge by time and tell each record's event, but not for one name" {
	record_in_turn
	persist-ctl show bb a bb --json >shown
	assert_equal "$(told shown)" 'a1 bb2 a3 bb4 a5 bb6'
	persist-ctl follow bb a bb --json --once | cmp - shown
	persist-ctl show a bb >text
	assert_equal "$(cut -c1-3 text | tr -d '\n')" 'a  bb a  bb a  bb '
	persist-ctl follow a bb --once | cmp - text

	assert_equal "$(persist-ctl show a a)" "$(sed -n 's/^a  //p' text)"
	assert_equal "$(persist-ctl show a a --json)" "$(sed -n 's/,"event":"a"}$/}/p' shown)"
	run -1 persist-ctl show a b
	assert_output --partial "no event is named 'b'"
}

@test "every reader tells which event had a loss" {
	create whole "$EMIT"
	create small "$EMIT" size=4K
	emit -c 1 500
	tally_cpu small 1

	run -0 persist-ctl show whole small --json
	assert_equal "$(grep lost <<<"$output")" "{\"lost\":$lost,\"cpu\":1,\"event\":\"small\"}"
	assert_equal "${#lines[@]}" $((500 + shown + 1))
	assert_equal "$(persist-ctl show whole small | grep lost)" "small -- CPU 1: $lost records lost --"

	persist-ctl report whole small --json >summary
	run -0 jq -c '[.name, .records, .lost], (.merged | map([.event, .records, .lost])),
		(.sources | map([.event, .records]))' summary
	assert_output "[\"whole+small\",$((500 + shown)),$lost]
[[\"whole\",500,0],[\"small\",$shown,$lost]]
[[\"whole\",500],[\"small\",$shown]]"
	run -0 persist-ctl report whole small
	assert_line --regexp "^ +$shown +[0-9.]+% +$lost +[0-9.]+ +[0-9.]+ +small$"
	assert_line --regexp "^ +500 +[0-9.]+% +500 +whole +$EMIT$"

	run -0 --separate-stderr persist-ctl report whole small --trace trace
	assert_equal "$stderr" "persist-ctl: small: $lost records lost"
	run -0 jq -c '.traceEvents | (map(select(.name == "process_name") | [.pid, .args.name]),
		map(select(.cat == "gap") | [.pid, .args.lost]))' trace
	assert_output "[[1,\"whole\"],[2,\"small\"]]"$'\n'"[[2,$lost]]"

	run -0 persist-ctl dump whole small -o out.data
	assert_output "persist-ctl: small: CPU 1: $lost records lost"
	run -0 perf report -i out.data --header-only
	assert_output --partial "persist-ctl dump whole small # small: CPU 1: $lost records lost"
}

@test "stock perf reads a merged dump, as a file and as a pipe, with each event's symbols" {
	create a "$EMIT"
	create b "$RETURN"
	create c "$EMIT" callchain
	emit -c 0 -d 50000 2
	persist-ctl dump a b c -o out.data
	run -0 perf script -i out.data -G -F comm,event
	assert_equal "$(xargs <<<"$output" | sed "s/$EMIT/in/g; s/$RETURN/out/g")" \
		'emit in: emit in: emit out: emit in: emit in: emit out:'
	assert_equal "$(persist-ctl dump a b c -o - | perf script -i - -G -F comm,event)" "$output"
	assert_equal "$(perf script -i out.data | grep -c ' emit_one+')" 2
	assert_equal "$(persist-ctl show a b c | grep -c '^c .* emit_one+')" 2
}

@test "a selection spans the events" {
	create a "$EMIT"
	create b "$RETURN"
	emit 2
	echo 0 >"$P/instances/a/enable"
	emit 1
	echo 0 >"$P/instances/b/enable"
	assert_equal "$(persist-ctl show a b -e "$RETURN" | cut -c1 | xargs)" 'b b b'
	assert_equal "$(persist-ctl follow a b --once -e "$EMIT" | cut -c1 | xargs)" 'a a'
	# Both have stopped, so it counts back from the newest record of all.
	assert_equal "$(persist-ctl show a b --last 1ns | cut -c1)" b
	assert_equal "$(persist-ctl follow a b --once --last 1ns | cut -c1)" b
	run -1 persist-ctl show a b -e cs
	assert_output "persist-ctl: no source of 'a+b' matches 'cs'; it has $EMIT, $RETURN"
}

@test "an adopted event's times are converted to boottime, also in a dump" {
	local -r names=type=1,config=9,names,forward,writable,pages=8,cpu=0

	create own "$EMIT"
	opener plain "$(emit_spec),pages=4,cpu=0" "$names"
	opener mono "$(emit_spec),pages=4,cpu=0,clock=1"
	# It must get its name on the CPU that is watched.
	taskset -c 0 emit -d 100000 3
	run -0 --separate-stderr persist-ctl show plain own mono --json
	assert_regex "$stderr" "^persist-ctl: the times of 'plain' are converted from its clock, perf, [^"$'\n'"]*$"
	echo "$output" >shown
	assert_equal "$(jq -sc 'map(.fields.offset), (map(.event) | unique)' shown)" \
		'[1,1,1,2,2,2,3,3,3]'$'\n''["mono","own","plain"]'
	assert_equal "$(jq -r 'select(.event == "plain").comm' shown | xargs)" 'emit emit emit'

	persist-ctl dump plain own mono -o out.data 2>/dev/null
	run -0 perf script -i out.data -F trace
	assert_equal "$(grep -o 'offset: 0x0*[1-3]' <<<"$output" | sed 's/.*0//' | xargs)" '1 1 1 2 2 2 3 3 3'
	assert_equal "$(persist-ctl report plain own --json 2>/dev/null | jq -r .clock)" boottime
}

@test "events that cannot be put in one order are refused, with the cause" {
	create own "$EMIT"
	create counts "$EMIT" mode=count
	# perf gives that clock only to software events; this one is page-faults.
	opener real type=1,config=2,pages=4,cpu=0,clock=0
	opener real2 type=1,config=2,pages=4,cpu=0,clock=0
	# Only the thread and the raw record.
	opener timeless "$(emit_spec),pages=4,cpu=0,sample=0x402"
	taskset -c 0 emit 1
	run -1 persist-ctl dump own real -o out.data
	assert_output --partial "cannot merge 'real' with events on another clock: its own, realtime, may have been set"
	assert [ ! -e out.data ]
	assert_equal "$(persist-ctl report real real2 --json | jq -c '[.clock, .records > 1]')" '["realtime",true]'
	run -1 persist-ctl show own timeless
	assert_output --partial "cannot merge 'timeless' by time: its samples have none"
	run -1 persist-ctl report own counts
	assert_output --partial "'counts' only counts"
}

@test "one cursor serves several names, and each of them alone" {
	record_in_turn
	persist-ctl follow a --json --once --cursor cursor >out
	persist-ctl follow a bb --json --once --cursor cursor >>out
	emit -c 1 -t 2 -s 7 1
	emit -c 1 -t 1 -s 8 1
	persist-ctl follow bb --json --once --cursor cursor >>out
	persist-ctl follow bb a --json --once --cursor cursor >>out
	assert_equal "$(told out)" 'null1 null3 null5 bb2 bb4 bb6 null7 a8'
	assert_equal "$(head -n 1 cursor)" 'persist-ctl cursor 1'
}
