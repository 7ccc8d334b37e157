#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# report --trace: threads, wakeups, calls, requests, marks and pauses. report.bats has the CPUs.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; slow_disk sets $disk.

load ../lib/ctl

# jq's numbers are doubles, as a viewer's are. Some add them, and some first make nanoseconds.
PRELUDE='
	def slices($cat): map(select(.cat == $cat and .ph == "X"));
	def track($name): first(.[] | select(.name == "thread_name" and .args.name == $name).tid) as $tid |
		map(select(.tid == $tid and .ts));
	def overlap($next; whole): (.ts * 1000 | whole) + (.dur * 1000 | whole) > ($next.ts * 1000 | whole);
	def overlaps: map(select(.ph == "X")) | group_by(.tid) | map(sort_by(.ts + 0, .dur + 0) |
		range(1; length) as $i | .[$i] as $next | .[$i - 1] |
		select(.ts + .dur > $next.ts or overlap($next; floor) or overlap($next; round)) | [., $next]);
	.traceEvents | '

# are FILTER WANTED: of the events in a.json.
are() {
	assert_equal "$(jq -c "$PRELUDE $1" a.json)" "$2"
}

@test "a stalled thread is runnable for that long, with an arrow from its waker, up to the trigger" {
	local victim hog spun

	persist-ctl create a -e @sched --size 4M --freeze-on slow-runq:300ms --filter 'comm == "victim"' \
		--after 20ms
	persist-ctl mark a $'deploy\n"1"'
	read -r victim hog spun < <(stall 400)
	persist-ctl wait a --timeout 30s
	persist-ctl report a --trace a.json

	# The kernel's stopper thread may cut the hog's run in two.
	are "track(\"victim [$victim]\") as \$victim | track(\"hog [$hog]\") as \$hog | $spun as \$spun |"'
		($victim | slices("state") | sort_by(.ts)) as $states |
		($states | map(.name == "Runnable" and .dur * 1000 >= $spun) | index(true)) as $i |
		$states[$i] as $wait | ($victim[] | select(.ph == "f" and .ts == $wait.ts).id) as $arrow |
		($states[$i - 1:$i + 2] | map(.name)),
		($hog | map(select(.ph == "s" and .id == $arrow).ts == $wait.ts)),
		($hog | slices("state") | map(select(.name == "Running" and .ts + .dur > $wait.ts)) |
			(map(.ts) | min) <= $wait.ts and (map(.dur) | add) * 1000 >= 0.9 * $spun),
		map(select(.cat == "mark").name),
		map(select(.cat == "trigger") | [.args.source, .args.cpu, .ts > $wait.ts + $spun / 1000]),
		overlaps' '["Sleeping","Runnable","Running"]
[true]
true
["deploy\n\"1\""]
[["persistent:slow_runq",1,true]]
[]'
}

@test "system calls have their names, and requests at one time have a track each" {
	local device reader readers=()

	slow_disk 300
	read -r device <"/sys/block/${disk##*/}/dev"
	persist-ctl create a -e @sched,@io,@syscalls --size 8M
	for reader in 1 2 3; do
		dd if="$disk" of=/dev/null bs=4k count=1 skip="$reader" iflag=direct 2>/dev/null &
		readers+=($!)
	done
	wait "${readers[@]}"
	emit 3
	persist-ctl stop a
	persist-ctl report a --trace a.json --comm dd --comm emit

	are "track(\"dd [${readers[0]}] calls\") as \$calls | track(\"dd [${readers[0]}]\") as \$states |"'
		(slices("io") | map([.name, .args.sector, .args.sectors, .args.tid, .dur > 299000]) | sort),
		($calls | map(select(.name == "read" and .dur > 299000).args.ret)),
		($states | any(.name == "Blocked" and .dur > 100000)),
		(slices("syscall") | map(select(.name == "fadvise64").args | .ret < 0 and has("errno"))),
		(map(select(.name == "thread_name").args.name | select(startswith("Disk"))) | unique),
		overlaps' \
		"[[\"read\",8,8,${readers[0]},true],[\"read\",16,8,${readers[1]},true],[\"read\",24,8,${readers[2]},true]]
[4096]
true
[true,true,true]
[\"Disk $device\"]
[]"
}

@test "a stop and a freeze are pauses, not loss, and no slice crosses one" {
	local command

	persist-ctl create a -e @sched --size 4M
	# It keeps its CPU through both, and so looks the same before and after.
	taskset -pc 0 "$BASHPID" >/dev/null
	emit -c 1 -n spinner -b 600000 &
	for command in stop freeze; do
		persist-ctl "$command" a
		sleep 0.5
		persist-ctl start a
	done
	kill $!
	wait $! || :
	run -0 persist-ctl report a --trace a.json
	assert_output ''
	are 'slices("pause") as $pauses | ($pauses | map([.name, .dur > 500000])), slices("gap"),
		(slices("state") | length > 0),
		map(select(.ph == "X" and .cat != "pause") | . as $slice |
			select(any($pauses[]; .ts + .dur / 2 | . > $slice.ts and . < $slice.ts + $slice.dur)))' \
		'[["stopped",true],["frozen",true]]
[]
true
[]'
}

@test "a timed wait is a slice even with no other source" {
	local victim spun

	persist-ctl create a -e slow-runq:150ms
	read -r victim _ spun < <(stall 200)
	persist-ctl report a --trace a.json
	are "track(\"victim [$victim]\") | map(select(.dur * 1000 >= $spun).name)" '["Runnable"]'
}

@test "slices do not overlap as doubles, at any uptime" {
	persist-ctl create a -e sched:sched_switch -C 1
	taskset -c 1 perf bench sched pipe -l 100 >/dev/null
	persist-ctl report a --trace a.json
	are '[(slices("task") | length > 100), overlaps[:1]]' '[true,[]]'

	# Lengths are exact for 6.5 days, and then never 10 ns short in a month.
	slices >a.json
	are 'def short: .args.length - (.dur * 1000 | round); [length, overlaps[:1],
		all(select(.tid < 49) | short == 0), all(select(.tid < 52) | short < 10)]' \
		'[1980,[],true,true]'
}
