# SPDX-License-Identifier: GPL-2.0
# For the tests of the docs, through 'load docs'. pages.awk says how blocks are named.
# The examples in a command's --help are the block help/COMMAND.

load ../lib/ras

# Links to the rest of the repository, which the guest gets with bats/.
TREE=/bats/docs/tree
BLOCKS=$BATS_RUN_TMPDIR/blocks

# The first file of a run of bats does this for all.
setup_file() {
	[[ ! -d $BLOCKS ]] || return 0
	mkdir -p "$BLOCKS"/{api,dev,help,howto,user}
	(cd "$TREE" && awk -v out="$BLOCKS" -f /bats/docs/pages.awk README.md docs/*/*.md) >"$BLOCKS/index"
	split_help >>"$BLOCKS/index"
}

split_help() {
	local line command inside
	local -A seen

	while IFS= read -r line; do
		[[ $line =~ ^\ \ ([a-z][a-z-]*)\  && ! ${seen[${BASH_REMATCH[1]}]-} ]] || continue
		command=${BASH_REMATCH[1]} inside=
		seen[$command]=1
		persist-ctl "$command" --help >"$BLOCKS/usage"
		while read -r line; do
			if [[ $line =~ ^examples?:\ *(.*) ]]; then
				line=${BASH_REMATCH[1]} inside=1
				echo "block --help help/$command"
			fi
			[[ ! $inside || ! $line ]] || echo "$line" >>"$BLOCKS/help/$command"
		done <"$BLOCKS/usage"
	done <<<"$(persist-ctl --help)"
}

# The examples use real paths, and later files share this boot.
teardown() {
	local status=0 module

	common_teardown || status=1
	rm -rf /etc/persist-ctl.d /var/lib /dev/log
	[[ ! -d /sys/fs/cgroup/system.slice ]] || rmdir /sys/fs/cgroup/system.slice{/nginx.service,} || status=1
	[[ ! -d $T/events/nvme ]] || echo -:nvme/nvme_sq >>"$T/kprobe_events" || status=1
	for module in test_tracepoint test_pmu; do
		[[ ! -d /sys/module/$module ]] || rmmod "$module" || status=1
	done
	return "$status"
}

# block NAME: print it.
block() {
	printf '%s\n' "$(<"$BLOCKS/$1")"
}

# run_block NAME: every command must succeed. Sets $output and $lines.
run_block() {
	run -0 sh -e "$BLOCKS/$1" 3>&-
}

# source_block NAME: run it in the test's own shell, to share its $! or its functions.
source_block() {
	# shellcheck disable=SC1090 # It comes from a page.
	. "$BLOCKS/$1"
}

# start_block NAME: as run_block, for commands that wait. end_block must follow.
start_block() {
	sh -e "$BLOCKS/$1" >block.out 2>&1 3>&- &
	shell=$!
}

end_block() {
	wait "$shell" || fail "status $?: $(<block.out)"
	run cat block.out
}

# Set $waiter to the started block's command, if that sleeps until records come.
find_waiter() {
	waiter=$(pgrep -P "$shell") && [[ $(<"/proc/$waiter/wchan") == *poll* ]]
} 2>/dev/null

# End that command, as its user would.
interrupt() {
	wait_until 60 find_waiter
	kill -TERM "$waiter"
	wait_until 30 test ! -d "/proc/$waiter"
}

# assert_defined NAME PATTERN: the event records, and its definition has this.
assert_defined() {
	assert_attr "$1" enable 1
	assert_regex "$(<"$P/instances/$1/definition")" "$2"
}

# An event 'sched' in which a task called nginx wakes another. It is stopped, so
# that --last reaches those records however slow the guest is.
record_nginx() {
	create sched sched:sched_waking sched:sched_switch
	emit -n nginx -d 1000 3
	echo 0 >"$P/instances/sched/enable"
}
