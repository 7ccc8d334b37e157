#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl report: summaries, stacks, flame graphs and timelines.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/ctl

SWITCH=sched:sched_switch

# is FILE FILTER WANTED
is() {
	assert_equal "$(jq -c "$2" "$1")" "$3"
}

# has FILE LINE...: each is a whole line of the file.
has() {
	local line

	for line in "${@:2}"; do
		grep -qxF -- "$line" "$1" || fail "no '$line' in: $(head -n 60 "$1")"
	done
}

@test "a summary counts by source, name, process and CPU, and a reused pid gets each name" {
	local pid

	requires /proc/sys/kernel/ns_last_pid
	persist-ctl create a -e "$EMIT,$RETURN"
	emit -c 0 -n first 30 &
	pid=$!
	wait "$pid"
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	emit -c 1 -n second 20 &
	assert_equal $! "$pid"
	wait "$pid"
	emit -c 1 -n second 15

	persist-ctl report a --json >out
	is out '[.records, .lost, (.sources | map([.name, .records, .events, .symbols]))]' \
		"[130,0,[[\"$EMIT\",65,65,[]],[\"$RETURN\",65,65,[]]]]"
	is out '.processes[:2] | map([.pid, .comm, .records])' "[[$pid,\"first\",60],[$pid,\"second\",40]]"
	is out '[(.comms | map([.comm, .records, .processes])), (.cpus | map([.cpu, .records, .lost]))]' \
		'[[["second",70,2],["first",60,1]],[[0,60,0],[1,70,0]]]'
	is out '[.first_time, .last_time]' "$(persist-ctl status a --json | jq -c '[.first_time, .last_time]')"

	run -0 persist-ctl report a -e "$EMIT" --top 1
	assert_line -n 0 --regexp '^a: 65 records in [0-9.]+ s, from 2.* to 2'
	assert_line --regexp '^ +35 +53.8% +2  second$'
	assert_line --regexp "^ +30 +46.2% +$pid  first$"
	assert_line '(2 more; see --top)'

	run -0 --separate-stderr persist-ctl report a --folded --comm first
	assert_output "$EMIT;first 30"$'\n'"$RETURN;first 30"
	assert_regex "$stderr" 'no call chains'
}

@test "hostile names stay text in every form, for a user who may only read" {
	local name nobody=(setpriv --reuid=nobody persist-ctl report a)

	persist-ctl create a -e "$EMIT" -g
	for name in '</script><a>' ']]>&"'\' $'a;b\n\e[m' $'\xff\xef\xbf\xbe\xc3\xa9' '# 12'; do
		# A process that never leaves its CPU may be gone before its maps are read.
		emit -n "$name" -d 20000 2
	done
	chmod a+r /dev/persistent/a

	"${nobody[@]}" --folded >out
	assert_equal "$(grep -c ';main;emit_all;emit_one.* 2$' out) $(wc -l <out)" '5 5'
	cut -d';' -f1 out >names
	has names '</script><a>' ']]>&"'\' 'a\x3bb\n\x1b[m' $'\\xff\xef\xbf\xbe\xc3\xa9' '\x23\x2012'

	"${nobody[@]}" --flamegraph - >a.svg
	sed -n 's/^1 2 [0-9]* //p' a.svg >names
	has names '&#60;/script&#62;&#60;a&#62;' ']]&#62;&#38;&#34;&#39;' 'a;b\n\x1b[m' '\xff\xef\xbf\xbeé'
	assert_equal "$(grep -aE '</script|]]>' a.svg)" ']]></script>'
	assert_equal "$(grep -c '<title>emit_one (2 samples, 20.00%)</title><rect .* width="236.0"' a.svg)" 5

	"${nobody[@]}" >out
	run -1 grep -a $'[\e\xff]' out a.svg
	"${nobody[@]}" --json >out
	is out '.comms | map(.comm)[:4]' '["# 12","</script><a>","]]>&\"'\''","a;b\n\u001b[m"]'
	"${nobody[@]}" --trace - >out
	is out '[.traceEvents[] | select(.args.comm == "a;b\n\u001b[m") | .args |
		[.fields.offset, (.stack | index("emit_all") - index("emit_one"))]]' '[[1,1],[2,1]]'
}

@test "hostile symbols and file names stay text" {
	LC_ALL=C sed $'s|emit_one|</script|g; s|emit_all|]]>"\x01\xff;<|g' "$(command -v emit)" >'x<;'
	chmod +x 'x<;'
	persist-ctl create a -e "$EMIT" -g
	'./x<;' -d 5000 3
	run -0 --separate-stderr persist-ctl report a --folded
	assert_output --partial ';main;]]>"\x01\xff\x3b<;</script'
	persist-ctl report a --flamegraph a.svg
	grep -qF '<title>]]&#62;&#34;\x01\xff;&#60; (3 samples' a.svg
	assert_equal "$(grep -aE $'</script|]]>|x<;|[\x01\xff]' a.svg)" ']]></script>'
}

@test "a timeline has a slice between two switches, and each record within its thread's" {
	persist-ctl create a -e "$SWITCH,$EMIT"
	emit -c 0 -n zero -d 1000 20
	emit -c 1 -n one -d 1000 20
	persist-ctl stop a
	persist-ctl report a --trace a.json
	is a.json '[.traceEvents[] | select(.name == "thread_name" and .pid == 1) | [.tid, .args.name]] | sort' \
		'[[1000,"CPU 0"],[1001,"CPU 1"]]'
	is a.json '.traceEvents | map(select(.cat == "task")) as $slices | map(select(.args.fields.offset) |
		. as $r | [.tid, ($slices[] | select(.tid == $r.tid and .ts <= $r.ts and $r.ts <= .ts + .dur) |
		.name, .args.tid == $r.args.tid)]) | [length, unique]' '[40,[[1000,"zero",true],[1001,"one",true]]]'

	persist-ctl show a --json -e "$SWITCH" -C 1 >switches
	is a.json '[.traceEvents[] | select(.name == "one" and .args.fields) | [.ts, .dur] | map(. * 1000 | round)]' \
		"$(jq -sc '[range(1; length) as $i | select(.[$i].comm == "one") |
			[.[$i - 1].time, .[$i].time - .[$i - 1].time]]' switches)"

	# Without the switches to it, a thread must not seem to have run through its sleeps.
	persist-ctl report a --trace a.json --comm one
	is a.json '[.traceEvents[] | select(.name == "one")] | length' 0
}

@test "every form tells of loss, and no slice crosses a gap" {
	local mode lost

	for mode in overwrite keep; do
		persist-ctl create "in-$mode" -e "$SWITCH,$EMIT" --size 16K --mode "$mode"
	done
	emit -c 1 -d 1 1000
	for mode in overwrite keep; do
		persist-ctl stop "in-$mode"
		lost=$(persist-ctl status "in-$mode" --json | jq '.rings[1].lost')
		((lost > 1000))
		run -0 persist-ctl report "in-$mode" --trace "$mode.json"
		assert_line "persist-ctl: CPU 1: $lost records lost"
		is "$mode.json" '.traceEvents | map(select(.tid == 1001 and .ts)) |
			map(select(.cat == "gap")) as [$gap] | map(select(.cat != "gap")) | [$gap.args.lost,
			any(.cat == "task"), all(.ts >= $gap.ts + $gap.dur - 0.0005),
			all(.ts + (.dur // 0) <= $gap.ts + 0.0005)]' \
			"[$lost,true,$([[ $mode == keep ]] && echo false,true || echo true,false)]"
	done

	run -0 persist-ctl report in-keep -C 1
	assert_line -n 1 "$lost records lost"
	run -0 persist-ctl report in-keep -C 1 --flamegraph a.svg
	assert_line "persist-ctl: CPU 1: $lost records lost"
	grep -qF "; $lost records lost</text>" a.svg
}

@test "a thread's slice is cut where the writer overtakes the report" {
	local fd

	persist-ctl create a -e "$SWITCH,$EMIT" -C 1 --size 2M
	chrt -f 1 emit -c 1 -n long 24000
	# The report reads part of the ring, and then waits for us to take its output.
	exec {fd}< <(persist-ctl report a --trace - 2>err)
	read -r _ <&"$fd"
	until (($(attr a lost) > 18000)); do
		emit -c 1 3000
	done
	grep -E '"cat":"(task|gap)"' <&"$fd" | sed 's/,$//' | jq -s . >out
	exec {fd}<&-
	is out 'map(select(.cat == "gap")) as [$gap] | map(select(.cat == "task")) | [$gap.dur > 0,
		any(.name == "long" and .args.unfinished),
		all(.ts + .dur <= $gap.ts + 0.0005 or .ts >= $gap.ts + $gap.dur - 0.0005)]' '[true,true,true]'
}

@test "adopted events are reported with whatever their samples tell" {
	local id

	read -r id <"$T/events/${EMIT/://}/id"
	persist-ctl record a -- -a -g -e cpu-clock -F 199
	emit -n burner -b 300
	persist-ctl report a --json --comm burner >out
	is out '[.clock, .comms[].comm, .sources[0].symbols[0].symbol]' '["perf","burner","emit_burn"]'
	persist-ctl report a --folded >out
	grep -qE '^burner;.*emit_burn [0-9]+$' out

	# PERF_SAMPLE_PERIOD alone.
	opener bare "config=$id,cpu=1,sample=0x100,pages=8"
	emit -c 1 5
	persist-ctl report bare --json >out
	is out '[.first_time, .processes, .cpus[].cpu]' '[null,[{"records":5,"pid":null,"comm":null}],1]'
	echo old >a.json
	fails 'have no times' report bare --trace a.json
	assert_equal "$(<a.json)" old
}

@test "wrong usage, no records and a failed write leave no broken file" {
	run -2 persist-ctl report a --folded --json
	assert_output --partial '--folded and --json exclude each other'
	run -2 persist-ctl report a --flamegraph --last 1m
	assert_output --partial "needs a file name, not '--last'"
	run -2 persist-ctl report a --top 0
	assert_output --partial 'whole number above 0'

	persist-ctl create a -e "$EMIT"
	run -0 persist-ctl report a
	assert_output $'a: 0 records\n0 records lost'
	run -0 persist-ctl report a --trace a.json
	assert_output --partial 'no records'
	is a.json '[.traceEvents[].ph]' '["M"]'
	persist-ctl report a --flamegraph a.svg
	grep -qF '>0 samples; ' a.svg

	emit 1
	cp a.svg old.svg
	run -1 bash -c 'ulimit -f 1; persist-ctl report a --flamegraph a.svg'
	assert_output --partial 'cannot write to a.svg'
	cmp a.svg old.svg
}

@test "how-to: find which program, since exited, burned the CPU" {
	howto cpu 1 | sh -e
	emit -n culprit -b 1500
	howto cpu 2 | sh -e >out
	run -0 awk '/PID +NAME/ { found = 1; next } found && $4 != "swapper" { print $4; exit }' out
	assert_output culprit
	grep -qE '% +[^ ]*emit +emit_burn$' out || fail "$(<out)"
	howto cpu 3 | sh -e
	grep -qE '<title>culprit \([0-9]{2,} samples' cpu.svg
	grep -qE '<title>emit_burn \([0-9]{2,} samples' cpu.svg
	howto cpu 4 | sh -e
	wait_until 3 test ! -d "$P/instances/profile"
}
