#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stock perf as a reader, through the persistent PMU.

load ../lib/module

# record NAME COUNT OPTION...: run perf until perf.data has COUNT samples, and $live meanwhile.
record() {
	local name=$1 count=$2 recorder
	shift 2

	mkfifo stop control
	perf record -B -N -o perf.data --control fifo:control -e "persistent/$name/" -R "$@" \
		-- cat stop 2>record.log &
	recorder=$!
	if [[ -n ${live:-} ]]; then
		wait_until 120 has_samples 1
		"$live"
	fi
	wait_until 120 has_samples "$count"
	echo >stop
	wait "$recorder"
}

# This tag's bytes spell WXYZ. perf empties a ring that is under half full only if woken.
TAG=$((0x5a595857))
has_samples() {
	[[ -s perf.data ]] && echo ping >control && (($(strings perf.data | grep -c WXYZ) >= $1))
}

samples() {
	perf script -i perf.data -F "$1" "${@:2}" 2>script.log
}

# ring_holds PAGES: at most so many of emit's samples, which take 96 bytes or more in perf's ring.
ring_holds() {
	awk -v pages="$1" '/^KernelPageSize/ { print int(pages * $2 * 1024 / 96); exit }' /proc/self/smaps
}

# per_cpu MOST: how many different samples each CPU has.
# perf reads its ring's head twice, and saves twice what comes in between. That is rare, so one
# such stretch passes, of no more than the MOST samples that its ring holds. Any others are told.
per_cpu() {
	samples cpu,time --ns | sort | uniq -c | awk -v most="$1" '
		$2 != cpu { cpu = $2; order[++cpus] = cpu; twice = 0 }
		{ different[cpu]++; extra += $1 - 1 }
		$1 > 2 || ($1 == 2 && !twice && stretches[cpu]++) { scattered = 1 }
		{ twice = $1 == 2 }
		END {
			for (i = 1; i <= cpus; i++)
				print different[order[i]], order[i]
			if (scattered || extra > most)
				print "and", extra, "duplicates"
		}' | xargs
}

@test "perf lists the events, and perf stat reads their counts" {
	create k "$EMIT"
	create n "$EMIT" mode=count
	opener a "$(emit_spec),cpu=0,period=0"
	emit -c 0 40
	run -0 perf list --raw-dump pmu
	assert_output --partial persistent/k/
	assert_output --partial persistent/a/

	run -0 perf stat -x, -e persistent/k/,persistent/n/,persistent/a/ emit -c 0 2
	assert_equal "$(cut -d, -f1,3 <<<"$output" | xargs)" \
		'42,persistent/k/ 42,persistent/n/ 42,persistent/a/'
	run -0 perf stat -a -x, -e persistent/k/ emit -c 1 3
	assert_output --regexp '^45,'
}

@test "perf record gets a backlog of 30,000 through -m 8, in order and with none lost" {
	create k "$EMIT" size=2m
	emit -c 0 -t "$TAG" 15000 &
	emit -c 1 -t "$TAG" 15000
	wait $!
	record k 30000 -m 8 --sample-cpu
	assert_attr k written 30000
	assert_equal "$(per_cpu "$(ring_holds 8)")" '15000 [000] 15000 [001]'
	assert_equal "$(<script.log)" ''
	refute grep -Ei 'lost|order' record.log
}

@test "perf record -a gets original times, pids and call chains, and then live records" {
	local pid

	create k "$EMIT" callchain
	emit -c 1 -t "$TAG" 20 &
	pid=$!
	wait "$pid"
	emit_live() { emit -c 0 -t "$TAG" 5; }
	live=emit_live record k 25 -a -g
	assert_equal "$(samples pid,time --ns -G | tr -d .: | xargs)" \
		"$(persist-ctl show k --json | jq -r '.pid, .time' | xargs)"
	assert_equal "$(samples pid -G | grep -cw "$pid")" 20
	# emit_one, emit_all and main, at least.
	assert [ "$(samples ip | grep -Ec '^\s+4[0-9a-f]{5}$')" -ge 75 ]
	# Our pings make perf save its own fresh records ahead of the backlog, so order may suffer.
	refute grep -i lost record.log script.log
}

@test "perf record goes on across resizes" {
	create k "$EMIT" size=16k
	emit -c 1 -t "$TAG" 100
	change_size() {
		echo size=1M >"$P/instances/k/change"
		emit -c 1 -t "$TAG" 1000
		echo size=128k >"$P/instances/k/change"
		emit -c 0 -t "$TAG" 50
	}
	live=change_size record k 1150 -m 8 --sample-cpu
	assert_equal "$(per_cpu "$(ring_holds 8)")" '50 [000] 1100 [001]'
	refute grep -i lost record.log script.log
}

@test "perf record reads an adopted event, and holds it meanwhile" {
	opener a "$(emit_spec),cpu=0,pages=16" "$(emit_spec),cpu=1,pages=16"
	emit -c 0 -t "$TAG" 300
	emit -c 1 -t "$TAG" 200
	let_go() {
		echo '!a' >"$P/detached"
		emit -c 1 -t "$TAG" 10
	}
	live=let_go record a 510 -m 2 --sample-cpu
	assert_equal "$(per_cpu "$(ring_holds 2)")" '300 [000] 210 [001]'
	wait_until 10 [ ! -e "$P/instances/a" ]
}

@test "the PMU refuses an unprivileged user, a missing event, and samples of a counter" {
	local pmu paranoid

	create k "$EMIT"
	create n "$EMIT" mode=count
	pmu=type=$(<"$P/type")
	paranoid=$(</proc/sys/kernel/perf_event_paranoid)
	echo -1 >/proc/sys/kernel/perf_event_paranoid
	run as_nobody opener -n x "$pmu,config=$(attr k id),pid=0,period=0"
	echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
	assert_output --partial 'Permission denied'

	run -0 opener -n x "$pmu,config=$(attr k id),pid=0,period=0"
	run -2 opener -n x "$pmu,config=999999,cpu=0"
	run -2 opener -n x "$pmu,config=$(attr n id),cpu=0"
	assert_output --partial 'not supported'
	run -2 opener -n x "$pmu,config=$(attr k id),cpu=1"
	assert_output --partial 'Invalid argument'
}

@test "a task that was read through the PMU outlives the module" {
	create k "$EMIT"
	sleep 1000 &
	wait_until 10 grep -q '^State:.S' "/proc/$!/status"
	opener -n x "type=$(<"$P/type"),config=$(attr k id),pid=$!,period=0"
	echo '!k' >"$P/detached"
	wait_until 10 rmmod perf_persistent
	kill $!
	wait $! || assert_equal $? 143
}
