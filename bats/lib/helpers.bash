# SPDX-License-Identifier: GPL-2.0
# Shared by every test file, through 'load ../lib/helpers'. A fork costs tens of
# milliseconds under emulation, so whatever runs for each test uses builtins.

# To name the line that failed, bats records the stack before every command,
# which makes shell code dozens of times slower. These replacements for its trap
# handlers record it once, at the failure. They come first, since loading the
# libraries would be as slow.
bats_debug_trap() {
	trap - DEBUG
}

# shellcheck disable=SC2034 # bats reads the variable.
bats_error_trap() {
	bats_check_status_from_trap
	bats_capture_stack_trace
	BATS_DEBUG_LAST_STACK_TRACE_IS_VALID=1
}

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert
# shellcheck source=bats/lib/emit.bash
. "${BASH_SOURCE[0]%/*}/emit.bash"

export P=/sys/bus/event_source/devices/persistent
export T=/sys/kernel/tracing

_CPUS=/sys/devices/system/cpu
_PARAMETERS=/sys/module/perf_persistent/parameters
_CGROUP=/sys/fs/cgroup/job

# bats 1.8's own runs 'date' twice, and gets only whole seconds from busybox. Later
# versions name a variable for the result.
get_mills_since_epoch() {
	local now=$((${EPOCHREALTIME/./} / 1000))

	if (($#)); then
		printf -v "$1" %d "$now"
	else
		echo "$now"
	fi
}

# wait_until SECONDS COMMAND...: retry until the command succeeds.
wait_until() {
	local - _limit=$1 _uptime _deadline
	shift
	# With errexit, bash 5.2 exits when $(<FILE) fails, even in a condition. What we
	# poll may be a file that is not there yet, or one of a process that has just gone.
	set +e
	# Unlike the wall clock, uptime cannot be set by a test.
	read -r _uptime _ </proc/uptime
	_deadline=$((10#${_uptime/./} + _limit * 100))
	until "$@"; do
		read -r _uptime _ </proc/uptime
		if ((10#${_uptime/./} > _deadline)); then
			echo "still false after $_limit s: $*" >&2
			return 1
		fi
		sleep 0.02
	done
}

# attr NAME FILE: print one of an event's sysfs files.
attr() {
	cat "$P/instances/$1/$2"
}

# howto NAME [N]: print the shell blocks of docs/howto/NAME.md, or only the Nth.
howto() {
	awk -v wanted="${2:-0}" '
		/^```/ { inside = $0 == "```sh"; block += inside; next }
		inside && (!wanted || block == wanted) { print; found = 1 }
		END { exit !found }' "/howto/$1.md"
}

has_hardware_counters() {
	[[ -d ${P%/*}/cpu || -d ${P%/*}/cpu_core ]] || compgen -G "${P%/*}/armv8_*" >/dev/null
}

is_preempt_rt() {
	[[ $(</proc/version) == *PREEMPT_RT* ]]
}

# requires PREREQUISITE...: skip the test unless the guest has them all.
requires() {
	local what

	for what; do
		case $what in
		hardware-counters) has_hardware_counters ;;
		kprobes) [[ -e $T/kprobe_events ]] ;;
		uprobes) [[ -e $T/uprobe_events ]] ;;
		suspend) grep -qsw deep /sys/power/mem_sleep ;;
		lockdown) [[ -e /sys/kernel/security/lockdown ]] ;;
		fault-injection) [[ -d /sys/kernel/debug/failslab ]] ;;
		kmemleak) [[ -e /sys/kernel/debug/kmemleak ]] ;;
		mce-inject) [[ -d /sys/kernel/debug/mce-inject ]] || modprobe -q mce-inject ;;
		linux-7) [[ $(</proc/sys/kernel/osrelease) != 6.* ]] ;;
		null-blk) modprobe -q configfs || : && modprobe -q null_blk nr_devices=0 ;;
		test-nmi) modprobe -q test_nmi ;;
		/*) [[ -e $what ]] ;;
		*:*) [[ -d $T/events/${what/://} ]] ;;
		*)
			echo "requires: unknown prerequisite '$what'" >&2
			return 1
			;;
		esac || skip "requires $what"
	done
}

# Remember, once a boot, the values that teardown puts back.
_save_settings() {
	local file

	for file in "$_CPUS"/cpu*/online "$_PARAMETERS"/{max_memory,max_events,direct} \
		/proc/sys/kernel/{randomize_va_space,perf_cpu_time_max_percent,perf_event_max_sample_rate}; do
		[[ ! -e $file ]] || echo "$file $(<"$file")"
	done >/run/settings
}

_restore_settings() {
	local file wanted value status=0

	while read -r file wanted; do
		# A test may leave the module unloaded.
		[[ -e $file ]] || continue
		read -r value <"$file"
		[[ $value == "$wanted" ]] || echo "$wanted" >"$file" || status=1
	done </run/settings
	return "$status"
}

_no_processes() {
	local key value

	while read -r key value; do
		[[ "$key $value" != 'populated 1' ]] || return 1
	done <"$_CGROUP/test/cgroup.events"
}

# The cgroup also catches grandchildren and daemons, which 'jobs' would miss.
_kill_processes() {
	echo 0 >"$_CGROUP/cgroup.procs"
	disown -a
	echo 1 >"$_CGROUP/test/cgroup.kill"
	wait_until 10 _no_processes
}

_release_events() {
	local name names status=0

	[[ -e $P/detached ]] || return 0
	mapfile -t names <"$P/detached"
	for name in "${names[@]}"; do
		echo "!$name" >"$P/detached" || status=1
	done
	return "$status"
}

_no_events() {
	! compgen -G "$P/instances/*" >/dev/null
}

common_setup() {
	# Shows which test a kernel message belongs to.
	echo "<5>bats: $BATS_TEST_DESCRIPTION" >/dev/kmsg
	[[ -d $P ]] || modprobe perf_persistent
	[[ -e /run/settings ]] || _save_settings
	# bats's timeout is a background job, for which a bare 'wait' would wait.
	disown -a
	echo 0 >"$_CGROUP/test/cgroup.procs"
	cd "$BATS_TEST_TMPDIR" || return
}

# bats runs teardown without errexit, and every step is wanted anyway.
common_teardown() {
	local status=0

	_kill_processes || status=1
	_release_events || status=1
	_restore_settings || status=1
	if ! wait_until 3 _no_events 2>/dev/null; then
		echo "events left behind:" "$P"/instances/* >&2
		status=1
	fi
	return "$status"
}

setup() {
	common_setup
}

teardown() {
	common_teardown
}
