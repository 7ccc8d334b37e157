# SPDX-License-Identifier: GPL-2.0
# For the tests of the module's own interface, through 'load ../lib/module'.

load ../lib/helpers

export PARAMETERS=/sys/module/perf_persistent/parameters

create() {
	echo "$*" >"$P/create"
}

# create_adopted NAME OPTION...: 'persist-ctl create', made to open the event through perf as it
# does for a module that lists no features. One of the options must need that.
create_adopted() {
	# shellcheck disable=SC2016 # For the inner shell.
	unshare -m sh -c 'mount --bind /dev/null "$P/features" && exec persist-ctl create "$@"' sh "$@"
}

# assert_attr NAME FILE VALUE
assert_attr() {
	local value

	IFS= read -r value <"$P/instances/$1/$2" || :
	assert_equal "$2=$value" "$2=$3"
}

# attr_is NAME FILE VALUE: for wait_until.
attr_is() {
	[[ -e $P/instances/$1/$2 && $(<"$P/instances/$1/$2") == "$3" ]]
}

assert_gone() {
	assert [ ! -e "$P/instances/$1" ]
	assert [ ! -e "$P/events/$1" ]
	assert [ ! -e "/dev/persistent/$1" ]
}

# refused FILE TEXT STRERROR CAUSE [WORD]: the write fails, and error_log says why.
refused() {
	local said logged word=${5:+": '$5'"}

	echo >"$P/error_log"
	if { printf '%s\n' "$2" >"$1"; } 2>stderr; then
		fail "accepted: $2"
	fi
	read -r said <stderr
	read -r logged <"$P/error_log"
	[[ $said == *"$3"* ]] || fail "$2: wanted '$3', got '$said'"
	[[ $logged == *"error: "*"$4"*"$word" ]] || fail "${2:0:80}: logged '$logged'"
}

# tally_cpu NAME CPU: set shown, lost, first and last from what a reader gets.
tally_cpu() {
	local lines

	lines=$(tally "$1")
	[[ $lines =~ cpu=$2\ shown=([0-9]+)\ lost=(-?[0-9]+)\ first=([0-9]+)\ last=([0-9]+) ]] ||
		fail "nothing on CPU $2: $lines"
	# shellcheck disable=SC2034 # The caller reads these.
	shown=${BASH_REMATCH[1]} lost=${BASH_REMATCH[2]} first=${BASH_REMATCH[3]} last=${BASH_REMATCH[4]}
}

set_cpu() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

suspend_for() {
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	echo "+$1" >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
}

as_nobody() {
	setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
}

# Print how the test program opener spells emit's tracepoint.
emit_spec() {
	echo "config=$(<"$T/events/${EMIT/://}/id")"
}

# records_on NAME CPU: does a record made on that CPU count?
records_on() {
	local before

	before=$(attr "$1" count)
	emit -c "$2" 1
	[[ $(attr "$1" count) -gt $before ]]
}

# slow_disk MILLISECONDS [SETTING=VALUE...]: set $disk to a block device whose requests take that long.
slow_disk() {
	local folder=/sys/kernel/config/nullb/slow$1 node setting

	requires null-blk
	[[ -d ${folder%/*} ]] || mount -t configfs none /sys/kernel/config
	if [[ ! -d $folder ]]; then
		mkdir "$folder"
		echo 2 >"$folder/irqmode"
		echo $(($1 * 1000000)) >"$folder/completion_nsec"
		for setting in "${@:2}"; do
			echo "${setting#*=}" >"$folder/${setting%=*}"
		done
		echo 1 >"$folder/power"
	fi
	for node in "/dev/slow$1" "/dev/nullb$(<"$folder/index")"; do
		# shellcheck disable=SC2034 # The caller reads it.
		[[ ! -b $node ]] || disk=$node
	done
}

# For a file that has '# guest-append: memmap=32M$0x10000000 reserve_mem=32M:4096:persist'. Sets $RESERVED.
load_with_reserved_memory() {
	RESERVED=reserved=32M@0x10000000
	[[ $HOSTTYPE == x86_64 ]] || RESERVED=reserved=persist
	wait_until 5 rmmod perf_persistent
	modprobe perf_persistent "$RESERVED"
}

# create_fragile NAME: an event for CPU 2 alone, which is offline, with a source that can be refused.
create_fragile() {
	modprobe test_pmu
	create "$1" "$EMIT" test_pmu/config=9/ cpus=2
}

# lose_cpu NAME: that CPU comes up while the PMU refuses.
lose_cpu() {
	echo Y >/sys/module/test_pmu/parameters/refuse
	set_cpu 2 1
	wait_until 10 attr_is "$1" lost_cpus 2 || :
	echo N >/sys/module/test_pmu/parameters/refuse
}
