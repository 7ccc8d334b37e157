#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The pages' queries, evaluated by Prometheus's own program over series that we export.
# guest-kernel: any
# guest-programs: prometheus/promtool

load docs

# grows PATTERN STEP: give promtool the exported series that matches, growing by STEP a minute.
grows() {
	local series

	series=$(grep "^perf_persistent_$1" exported)
	echo "  - {series: '${series% *}', values: 0+$2x70}"
}

# gives QUERY VALUE
gives() {
	echo "  - {expr: 'round(sum(${1//$'\n'/}))', eval_time: 65m, exp_samples: [{labels: '{}', value: $2}]}"
}

@test "the queries count an hour's OOM kills, and scale a multiplexed rate" {
	local -r shown=$(block howto/counters:4)
	local type

	requires /usr/bin/promtool
	modprobe test_pmu
	read -r type <"${P%/*}/test_pmu/type"
	create fleet context-switches oom:mark_victim "$type:1" mode=count cpus=0
	persist-ctl metrics >exported
	# node_exporter sorts the labels.
	sed -E 's/\{(.*),(cpu="0")\}/{\2,\1}/' exported | grep -F "${shown% *} "

	cat >test.yml <<-END
		tests:
		- interval: 1m
		  input_series:
		$(grows 'count_total.*oom:mark_victim' 2)
		$(grows "count_total.*\"$type:1\"" 600)
		$(grows enabled_seconds_total 60)
		$(grows running_seconds_total 15)
		  promql_expr_test:
		$(gives "$(block howto/counters:5)" 120)
		$(gives "$(block user/metrics#multiplexing)" 40)
	END
	run -0 promtool test rules test.yml
	assert_output --partial SUCCESS
}
