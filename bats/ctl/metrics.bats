#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl metrics, judged by Prometheus's own programs.
# guest-kernel: any
# guest-append: memmap=16M$0x10000000
# guest-programs: prometheus/promtool prometheus-node-exporter/prometheus-node-exporter
# shellcheck disable=SC2154 # 'run --separate-stderr' sets $stderr.

load ../lib/ctl

COLLECTED=/var/lib/prometheus/node-exporter
BOOTS=/var/log/perf-persistent/boots
declare -gA series

# load_series FILE: fill $series, whose keys have no prefix and no quotes. None may come twice.
load_series() {
	local line key

	series=()
	while IFS= read -r line; do
		[[ $line == perf_persistent_* ]] || continue
		key=${line% *}
		key=${key#perf_persistent_}
		key=${key//\"/}
		[[ -z ${series[$key]-} ]] || fail "twice: $line"
		series[$key]=${line##* }
	done <"$1"
}

# scrape [NAME...]
scrape() {
	persist-ctl metrics "$@" >out 2>err || fail "status $?: $(<err)"
	assert_equal "$(<err)" ''
	load_series out
}

# has KEY VALUE; 'none' is for a series that is absent.
has() {
	[[ ${series[$1]-none} == "$2" ]] || fail "$1 is ${series[$1]-none}, not $2, in: $(<out)"
}

@test "counts, losses and states are exact, and promtool accepts every metric" {
	local id type on='event=ring,cpu=1'

	requires /usr/bin/promtool
	modprobe test_tracepoint
	modprobe test_pmu
	read -r id <"$T/events/${EMIT/://}/id"
	read -r type <"${P%/*}/test_pmu/type"
	echo "n $EMIT cpu-clock $type:1 mode=count" >"$P/create"
	echo "ring $EMIT size=4K" >"$P/create"
	echo "off $EMIT disabled" >"$P/create"
	echo "cold $EMIT freeze_on=test_tracepoint:test_hit" >"$P/create"
	persist-ctl snapshot off
	opener twins "config=$id,cpu=1,pages=1" "config=$id,cpu=1,pages=1,period=100" \
		"config=$id,cpu=0,pages=1" "config=$id,cpu=0,pages=1" "config=$id,pid=1,cpu=-1,pages=1"
	emit -c 0 7
	emit -c 1 500
	echo 1 >/sys/module/test_tracepoint/parameters/hit
	scrape

	has module_loaded 1
	has "count_total{event=n,source=$EMIT,cpu=0}" 7
	has "count_total{event=n,source=$EMIT,cpu=1}" 500
	has "count_total{event=n,source=$EMIT,cpu=2}" none
	has "count_total{event=off,source=$EMIT,cpu=1}" 0
	has 'count_total{event=n,source=cpu-clock,cpu=0}' none
	assert_regex "${series['clock_seconds_total{event=n,source=cpu-clock,cpu=0}']}" '^[0-9]{1,3}\.[0-9]{9}$'
	has 'event_info{event=n,mode=count,origin=kernel}' 1
	has 'memory_bytes{event=ring}' "$(attr ring memory)"
	has "lost_records_total{$on}" "$(attr ring lost)"
	has "records{$on}" $((500 - $(attr ring lost)))
	has 'freezes_total{event=cold}' 1
	assert_equal "$(sed -n 's/.*_state{event="\(.*\)",state="\(.*\)"} 1/\1 \2/p' out | xargs)" \
		'cold frozen n counting off stopped ring recording twins recording'

	has "count_total{event=twins,source=$EMIT,cpu=0}" 14
	has "count_total{event=twins,source=$EMIT,cpu=1}" 500
	has "count_total{event=twins,source=$EMIT#2,cpu=1}" 500
	has "count_total{event=twins,source=$EMIT,cpu=any}" 0
	has 'loss_unknown{event=twins}' 1
	has 'lost_records_total{event=twins,cpu=1}' none
	has 'records{event=twins,cpu=0}' 14

	assert_equal "$(grep -c '^# TYPE' out)" 23
	run -0 promtool check metrics <out
	assert_output ''

	# What a CPU has counted stays when it goes.
	echo 0 >/sys/devices/system/cpu/cpu1/online
	scrape n n
	has "count_total{event=n,source=$EMIT,cpu=1}" 500
	has 'readable{event=ring}' none
}

# has_run SOURCE...: each has had the counter for a second.
has_run() {
	local source

	scrape
	for source; do
		[[ ${series["running_seconds_total{event=m,source=$source,cpu=1}"]} != 0.* ]] || return
	done
}

@test "a multiplexed count is scaled in a gauge, and its counter stays raw" {
	local type config labels enabled

	modprobe test_pmu
	read -r type <"${P%/*}/test_pmu/type"
	echo "m $type:1 $type:2 mode=count cpus=1" >"$P/create"
	wait_until 60 has_run "$type:1" "$type:2"

	# This PMU counts nanoseconds, so the true count is the time for which it was enabled.
	for config in 1 2; do
		labels="{event=m,source=$type:$config,cpu=1}"
		enabled=${series[enabled_seconds_total$labels]/./}
		assert [ "${series[count_total$labels]}" -lt $((enabled * 9 / 10)) ]
		assert [ "${series[count_scaled$labels]}" -gt $((enabled * 9 / 10)) ]
		assert [ "${series[count_scaled$labels]}" -lt $((enabled * 11 / 10)) ]
	done
}

@test "-o replaces the file whole, even while events come and go" {
	local i old

	mkdir folder
	echo "a $EMIT mode=count" >"$P/create"
	(umask 077 && persist-ctl metrics -o folder/a.prom)
	assert_equal "$(stat -c %a folder/a.prom)" 644
	exec {old}<folder/a.prom
	cp folder/a.prom first
	emit -c 1 3

	while :; do
		echo "brief $EMIT size=4K" >"$P/create" && echo '!brief' >"$P/detached" || :
	done 2>/dev/null &
	for ((i = 0; i < 8; i++)); do
		scrape -o folder/a.prom
		load_series folder/a.prom
		has "count_total{event=a,source=$EMIT,cpu=1}" 3
	done
	cmp first - <&"$old"
	exec {old}<&-

	cp folder/a.prom last
	fails "no event is named 'b'" metrics a b -o folder/a.prom
	fails 'cannot create a file in nowhere' metrics -o nowhere/a.prom
	(ulimit -f 1 && fails 'File too large' metrics -o folder/a.prom)
	cmp last folder/a.prom
	assert_equal "$(ls -A folder)" a.prom
}

@test "without rights, or without the module, the output says so" {
	echo "a $EMIT" >"$P/create"
	as_nobody persist-ctl metrics >out 2>err
	assert_regex "$(<err)" 'counts and losses are left out'
	load_series out
	has 'readable{event=a}' 0
	has 'state{event=a,state=recording}' 1
	has "count_total{event=a,source=$EMIT,cpu=0}" none

	echo '!a' >"$P/detached"
	wait_until 10 rmmod perf_persistent
	scrape
	assert_equal "$(grep -v '^# HELP' out)" \
		$'# TYPE perf_persistent_module_loaded gauge\nperf_persistent_module_loaded 0'
}

@test "the how-to gets counters through node_exporter, and so does a hostile label" {
	local minute hour day month weekday user command

	requires /usr/bin/prometheus-node-exporter
	# What Debian's packages of cron and node_exporter provide.
	mkdir -p /etc/cron.d "$COLLECTED"
	ip link set lo up
	as_nobody prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.textfile --web.disable-exporter-metrics 2>log &

	sh -ec "$(howto counters 1)"
	sh -ec "$(howto counters 2)"
	labeller odd $'a"} 1\nb\\c' $'\xff' $'\xfe' 'é'
	persist-ctl stop fleet

	# cron's part: the variables, and then the command.
	read -r minute hour day month weekday user command < <(tail -n 1 /etc/cron.d/perf-persistent-metrics)
	assert_equal "$minute $hour $day $month $weekday $user" '* * * * * root'
	env -i "$(grep ^PATH= /etc/cron.d/perf-persistent-metrics)" /bin/sh -c "$command"

	wait_until 60 grep -q 'Listening on' log
	sh -ec "$(howto counters 3)" >out
	load_series out
	assert_regex "${series['count_total{cpu=0,event=fleet,source=context-switches}']}" '^[1-9]'
	has 'count_total{cpu=0,event=fleet,source=context-switches}' \
		"$(persist-ctl status fleet --json | jq '.sources[0].per_cpu[0].count')"
	has 'count_total{cpu=1,event=fleet,source=oom:mark_victim}' 0
	run -0 sed -n 's/.*event="odd",source="\(.*\)"} [^ ]*$/\1/p' out
	assert_output $'\\\\xfe\n\\\\xff\na\\"} 1\\\\nb\\\\\\\\c\né'

	wget -qO all http://127.0.0.1:9100/metrics
	assert grep -qx 'node_textfile_scrape_error 0' all
	assert_equal "$(grep -c ^perf_persistent_ all)" "$(grep -c ^perf_persistent_ "$COLLECTED/perf_persistent.prom")"
}

# kept DAY ENDING STATE
kept() {
	printf '%s\n' "state $3" "ending $2" "time 17672256$1" >"$BOOTS/202601${1}T000000Z-000000$1.boot"
}

@test "the recovered boots have series, unless events are named or there are none" {
	create a cs
	scrape
	has kept_boots none
	has reserved_bytes none

	mkdir -p "$BOOTS"
	kept 01 panic lost
	kept 02 unknown saved
	kept 03 restart saved
	scrape a
	has kept_boots none
	scrape
	rm -r "${BOOTS%/*}"
	promtool check metrics <out
	has kept_boots 3
	has crashed_boots 2
	has lost_boots 1
	has 'last_boot_ending{ending=restart}' 1
	has 'last_boot_ending{ending=panic}' 0
	has last_boot_end_timestamp_seconds 1767225603.000000000
	has last_crash_timestamp_seconds 1767225602.000000000
}

@test "the reserved memory has its size, and a room that an event's rings take from" {
	local room

	requires /sys/firmware/memmap
	wait_until 5 rmmod perf_persistent
	modprobe perf_persistent reserved=16M@0x10000000
	create a "$EMIT survive size=4K"
	scrape
	promtool check metrics <out
	has reserved_bytes 16777216
	has kept_boots 0
	room=${series[reserved_free_bytes]}
	create b "$EMIT survive size=1M cpus=0"
	scrape
	room=$((room - series[reserved_free_bytes]))
	persist-ctl release a b
	wait_until 5 rmmod perf_persistent
	((room > 1 << 20 && room < 5 << 18))
}
