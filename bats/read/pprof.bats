#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# report --pprof, as Go's pprof reads it.
# guest-kernel: any
# guest-programs: pprof
# shellcheck disable=SC2016,SC2154 # awk and jq have variables too; 'run' sets $stderr.

load ../lib/ctl

# parse FILE: pprof's account of it goes to 'raw', and its samples to 'samples', each as the
# line 'COMM;OUTER;INNER VALUE...'.
parse() {
	HOME=$PWD pprof -raw "$1" >raw 2>err || fail "$(<err)"
	assert_equal "$(<err)" ''
	awk '
		/^(Samples:|Locations|Mappings)$/ { part = $1; next }
		part == "Samples:" && /^[ 0-9]+:/ { split($0, half, ":"); values[++n] = half[1]; ids[n] = half[2] }
		part == "Samples:" && match($0, /comm:\[[^]]*/) { comm[n] = substr($0, RSTART + 6, RLENGTH - 6) }
		part == "Locations" { name[$1 + 0] = $4 }
		END {
			for (i = 1; i <= n; i++) {
				line = comm[i]
				for (depth = split(ids[i], id, " "); depth; depth--)
					line = line ";" name[id[depth]]
				gsub(/ +/, " ", values[i])
				print line (values[i] ~ /^ / ? "" : " ") values[i]
			}
		}' raw >samples
}

# has LINE...: each is a whole line of pprof's account.
has() {
	local line

	for line; do
		grep -qxF -- "$line" raw || fail "no '$line' in: $(head -n 40 raw)"
	done
}

# sums FIELD: that field of the lines on stdin, added up for each stack.
sums() {
	awk -v field="$1" '{ gsub(/_\[k\]/, ""); sum[$1] += $field } END { for (s in sum) if (sum[s]) print s, sum[s] }' | sort
}

# total FIELD [REGEX]: the same for all the samples that match.
total() {
	awk -v field="$1" -v stack="${2-}" '$1 ~ stack { sum += $field } END { printf "%.0f\n", sum }' samples
}

@test "a profile has the stacks and counts of --folded, in the types that servers expect" {
	local pid

	persist-ctl create a -e cpu-clock -c 5000000 -g
	emit -n burner -b 500 &
	pid=$!
	wait "$pid"
	sleep 0.2
	persist-ctl stop a
	persist-ctl report a --pprof a.pb.gz
	persist-ctl report a --folded >folded
	persist-ctl report a --json >summary
	parse a.pb.gz

	assert_equal "$(sums 2 <samples)" "$(sums 2 <folded)"
	(($(total 2 '^burner;.*;main;emit_burn$') > 0 && $(total 2 '^swapper;') > 0))
	assert_equal "$(total 2) $(total 3)" "$(jq -r '"\(.records) \(.sources[0].events)"' summary)"
	has 'PeriodType: cpu nanoseconds' 'Period: 5000000' 'samples/count cpu/nanoseconds[dflt]'
	grep -qE "^Comment: a: $(total 2) records in .*; 0 records lost$" raw
	grep -qE "^ +pid:\[$pid\]$" raw
	grep -qE "^[0-9]+: 0x0/0x0/0x0 $(command -v emit) +\[FN\]$" raw
	grep -qE '^[0-9]+: 0x0/0x0/0x0 \[kernel\] +\[FN\]$' raw

	# pprof prints the time in full, and the first four characters of the duration.
	run -0 jq --argjson time "$(date -u -d "$(sed -n 's/^Time: \([^.]*\).*/\1/p' raw)" +%s)" \
		--arg duration "$(sed -n 's/^Duration: //p' raw)" '(.last_time - .first_time) as $span |
		[(.first_wall_time / 1e9 - $time | . > -0.1 and . < 1.1),
		($span / (if $span < 1e9 then 1e6 else 1e9 end) | tostring[:3]) == $duration[:3]] | all' summary
	assert_output true

	persist-ctl report a --no-idle --pprof - >b.pb.gz
	parse b.pb.gz
	assert_equal "$(sums 2 <samples)" "$(grep -v '^swapper;' folded | sums 2)"

	# A profile with no samples can still be merged with the others.
	persist-ctl report a --comm nobody --pprof empty.pb.gz
	HOME=$PWD run -0 pprof -top -sample_index=samples -tagfocus=comm=burner a.pb.gz empty.pb.gz
	assert_line --regexp "^ +$(awk '/^burner;.*;emit_burn / { sum += $2 } END { print sum }' folded) .* emit_burn$"
}

@test "each source of each event has values of its own, and any name is valid UTF-8" {
	local name=${EMIT/:/_}

	persist-ctl create a -e cpu-clock -c 1000000 -C 0
	persist-ctl create b -e "$EMIT" -c 3 -C 1
	persist-ctl create c -e "$EMIT" -C 1
	emit -c 0 -b 50
	emit -c 1 -n $'\xff\xc3\xa9\n' 30
	echo 0 | tee "$P"/instances/{a,b,c}/enable
	persist-ctl report a b c --pprof a.pb.gz
	parse a.pb.gz
	has "samples/count cpu/nanoseconds[dflt] ${name}_samples/count $name/count ${name}_in_c_samples/count ${name}_in_c/count"
	assert_equal "$(total 2) $(total 3)" "$(persist-ctl status a --json | jq -r '"\(.records) \(.records * 1e6)"')"
	grep -qxF '\xffé\n;[unknown] 0 0 10 30 30 30' samples || fail "$(<samples)"

	persist-ctl report b --pprof b.pb.gz
	parse b.pb.gz
	has "PeriodType: $name count" 'Period: 3' "samples/count $name/count[dflt]"
}

@test "a recording with no time of day gives a profile with none" {
	perf record -q -e "$EMIT" -o a.data emit -d 1000 5
	persist-ctl report -i a.data --pprof a.pb.gz
	parse a.pb.gz
	assert_equal "$(total 2) $(grep -c '^Duration: ' raw) $(grep -c '^Time: ' raw)" '5 1 0'
}

@test "time off the CPU is that of --folded, in nanoseconds" {
	persist-ctl create a -e @sched -g --size 4M
	emit -n sleeper -d 100000 3
	persist-ctl stop a
	persist-ctl report a --off-cpu --comm sleeper --pprof a.pb.gz
	persist-ctl report a --off-cpu --comm sleeper --folded >folded
	parse a.pb.gz
	has 'PeriodType: off_cpu nanoseconds' 'waits/count off_cpu/nanoseconds[dflt]'
	assert_equal "$(total 2 'do_nanosleep;.*;.sleeping.$')" 3
	(($(total 3 'do_nanosleep;.*;.sleeping.$') > 290000000))
	assert_equal "$(sums 3 <samples | awk '$2 >= 500 { print $1, int(($2 + 500) / 1000) }')" "$(sums 2 <folded)"
}
