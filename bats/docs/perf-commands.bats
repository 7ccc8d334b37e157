#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# perf sched, data convert, buildid-list and archive, on a dump and on perf's file of the same work.
# The scheduler's tracepoints differ between kernels, so these run on each.
# shellcheck disable=SC2016 # awk and jq have variables too.

load docs

# run_time FILE COMM: in microseconds, from perf sched latency.
run_time() {
	perf sched latency -i "$1" 2>err | awk -v comm="$2:" 'index($1, comm) == 1 { printf "%d\n", $3 * 1000 }'
	[[ ! -s err ]] || fail "$(<err)"
}

# between VALUE LEAST MOST
between() {
	[[ $1 && $1 -ge $2 && $1 -le $3 ]] || fail "'$1' is not between $2 and $3"
}

# rows FILE PID: the thread and the CPU of each row of perf sched timehist, and whether it was delayed.
rows() {
	perf sched timehist -i "$1" -p "$2" 2>/dev/null |
		awk '$2 ~ /^\[[0-9]+\]$/ { sub(/^[^[]*/, "", $3); print $2, $3, ($5 > 0) }'
}

# has_no_sums FILE
has_no_sums() {
	run -0 perf evlist -i "$1"
	assert_line sched:sched_switch
	refute_output --partial sched_stat_runtime
}

@test "perf sched gives the run times and rows that it does for its own recording" {
	local comm theirs victim family pid

	cat >work <<-'END'
		stall 30 60 >stalls
		emit -c 0 -n burner -b 200
		family >ready &
		echo $! >family.pid
		until [ -s ready ]; do usleep 10000; done
		kill -USR1 $!
		wait
	END
	source_block user/perf#perf-sched >/dev/null 2>&1
	persist-ctl create stacks -e @sched -g
	perf sched record -o perf.data -- sh work 2>/dev/null
	persist-ctl dump flight -o sched.data
	read -r victim _ <stalls
	family=$(<family.pid)

	# The kernel reads its clock a little before a switch, and an emulator may stall in between.
	for comm in hog burner; do
		theirs=$(run_time perf.data "$comm")
		between "$theirs" 90000 60000000
		between "$(run_time sched.data "$comm")" $((theirs * 8 / 10)) $((theirs * 12 / 10))
	done
	# Our own rows are exact.
	theirs=$(perf sched timehist -i sched.data 2>/dev/null | awk -v tid="[$victim]" '
		index($3, tid) { sum += $6 * 1000 } END { printf "%d\n", sum }')
	between "$(run_time sched.data victim)" $((theirs - 50)) $((theirs + 50))

	for pid in "$victim" "$family"; do
		# perf has no ids for a thread's last switch.
		rows perf.data "$pid" | sort >theirs
		rows sched.data "$pid" | sort >ours
		between "$(wc -l <theirs)" 3 1000
		assert_equal "$(comm -23 theirs ours)" ''
		between "$(comm -13 theirs ours | wc -l)" 0 3
	done
	assert_equal "$(cut -d' ' -f2 ours | sort -u | grep -c "/$family]")" 2

	persist-ctl stop stacks
	persist-ctl dump stacks -o stacks.data 2>/dev/null
	run -0 perf sched timehist -i stacks.data -p "$victim"
	assert_line --regexp 'victim.* <- '
	assert_equal "$(perf script -i stacks.data -F event -G | wc -l)" "$(persist-ctl show stacks --json | grep -c sched:)"
}

@test "a run time leaves out a pause, has a run that has not ended, and is absent if it would be short" {
	local before after ran

	persist-ctl create a -e @sched --disabled
	persist-ctl create filtered -e @sched --filter 'common_pid > 0'
	persist-ctl create own -e @sched,sched:sched_stat_runtime
	taskset -pc 0 "$BASHPID" >/dev/null
	persist-ctl start a
	chrt -f 1 emit -c 1 -n burner -b 60000 &
	# Its name comes after its last switch to CPU 1, so give it another.
	wait_until 30 grep -q burner "/proc/$!/comm"
	chrt -f 2 taskset -c 1 true
	persist-ctl stop a
	sleep 1
	persist-ctl start a
	chrt -f 2 taskset -c 1 true
	sleep 0.3
	persist-ctl stop a
	kill "$!"

	persist-ctl dump a -o a.data 2>notes
	read -r before after < <(sed -n 's/.*stopped for .* from \([0-9.]*\) to \([0-9.]*\).*/\1 \2/p' notes)
	ran=$(persist-ctl show a | awk -v from="$before" -v to="$after" '
		{ for (i = 1; $i !~ /^[0-9]+\.[0-9]+:$/ && i < NF; i++) continue }
		i < NF { last = $i + 0; if (!first) first = last }
		END { printf "%d\n", (last - first - (to - from)) * 1e6 }')
	between "$(run_time a.data burner)" 240000 "$ran"

	persist-ctl dump a --pid "$!" -o some.data 2>/dev/null
	has_no_sums some.data
	persist-ctl dump filtered -o filtered.data
	has_no_sums filtered.data
	persist-ctl dump own -o own.data
	assert_equal "$(perf evlist -i own.data | grep -c sched_stat_runtime)" 1
}

@test "a thread that is first woken and then runs after many records still gets its process" {
	local pid

	persist-ctl create a -e "@sched,$EMIT" --size 8M
	taskset -pc 0 "$BASHPID" >/dev/null
	chrt -f 1 emit -c 1 -n burner -b 60000 &
	wait_until 30 grep -q burner "/proc/$!/comm"
	taskset -c 1 sleep 60 &
	pid=$!
	emit -c 0 30000
	pkill -x burner
	persist-ctl dump a -o a.data
	between "$(rows a.data "$pid" | wc -l)" 1 1000
	persist-ctl dump a -o - | perf script -i - -F comm,pid,tid | awk '{ print $NF }' | sort -u >ids
	refute grep -- -1 ids
}

@test "perf data convert gives each sample, and the header of perf's own file" {
	local fields='.headers | [.hostname, ."os-release", .arch, .cpuid, ."nrcpus-online"]'
	# An older perf clears an arm64 CPU's variant and revision.
	local stepping='s/^(# cpuid : 0x.{10}).(.{4}).$/\10\20/'

	persist-ctl create a -e "$EMIT" -g
	perf record -e "$EMIT" -g -o perf.data -- emit -n one 20 2>/dev/null
	persist-ctl dump a -o sched.data 2>/dev/null
	run_block user/perf#perf-data-convert
	assert_equal "$(jq -c '[(.samples | length), (.samples | map(.comm) | unique)]' sched.json)" '[20,["one"]]'
	perf report -i perf.data --header-only | grep -E '^# (cpuid|cpudesc|arch) ' | sed -E "$stepping" >theirs
	perf report -i sched.data --header-only | sed -E "$stepping" >ours
	assert_equal "$(grep -vFxf ours theirs)" ''
	assert_equal "$(jq -c "$fields | map(. != null and . != \"\") | all" sched.json)" true

	# So too for a dump of perf's file, whose formats are restated.
	persist-ctl dump -i perf.data -o again.data 2>/dev/null
	perf script -i perf.data -F comm,event,trace -G >theirs
	perf script -i again.data -F comm,event,trace -G | cmp - theirs
	assert_equal "$(wc -l <theirs)" 20
}

@test "the build ids are those of perf's own file, and perf archive packs the files" {
	local id

	requires /usr/lib/perf-core/perf-archive
	export HOME=$PWD
	cp "$(command -v stall)" 'my stall'
	persist-ctl create a -e cpu-clock -F 499 -g --size 8M
	# The real hog may have no sample in the kernel.
	emit -n hog -d 1 300
	perf record -N -e cpu-clock -g -o perf.data -- './my stall' 300 >/dev/null 2>&1
	persist-ctl stop a
	persist-ctl dump a -o cpu.data 2>/dev/null
	perf buildid-list -i cpu.data >ours
	perf buildid-list -i perf.data | cut -d' ' -f1 | grep . >theirs
	between "$(wc -l <theirs)" 2 100
	assert_equal "$(cut -d' ' -f1 ours | grep -vFxf - theirs)" ''
	assert_equal "$(sort ours | uniq -d)" ''
	assert grep -q ' \[kernel.kallsyms\]$' ours

	# bzip2 is slow under emulation, so leave out perf's own large files.
	persist-ctl dump a --comm hog -o cpu.data 2>/dev/null
	run_block user/perf#perf-buildid-list-and-perf-archive
	refute_output --partial 'tar:'
	rm -r .debug 'my stall'
	mkdir .debug
	tar xf cpu.data.tar.bz2 -C .debug
	id=$(sed -n 's/ \[kernel.kallsyms\]$//p' ours)
	assert [ -s ".debug/.build-id/${id:0:2}/${id:2}/kallsyms" ]
	run -0 perf script -i cpu.data -F ip,sym,dso
	assert_line --regexp 'hog_cpu.*my stall'
}
