# SPDX-License-Identifier: GPL-2.0
# persist-ctl create and change.

use sets

help_create() {
	cat <<-'EOF'
		usage: persist-ctl create NAME -e SOURCE... [OPTION...]

		Create a detached event. It records until 'persist-ctl release NAME'.
		A NAME is a letter, then up to 62 letters, digits, '_' or '-'.

		  -e, --event SOURCE  a tracepoint (sched:sched_switch), a glob of them
		                      ('sched:*'), a set (@sched), one of perf's names
		                      (cpu-clock, cycles), PMU/ALIAS/, PMU/TERM=VALUE,.../,
		                      TYPE:CONFIG, a breakpoint (mem:ADDR[/LEN][:rwx]), a
		                      probe or a wait; repeat it, or use commas
		      --freeze-on TRIGGER  stop, and keep the records, when this tracepoint,
		                      probe or wait fires; 'warn' is a kernel warning; may be
		                      repeated
		      --snapshot-on TRIGGER  the same, but keep a copy, NAME--snapN, and go on
		                      recording
		      --snapshots N   keep the newest N copies, from 1 to 64 (default 2); each
		                      takes as much memory as the rings, from the start
		      --after DURATION  record this much longer after a trigger, such as 200ms
		      --filter EXPR   take only the hits that match, of the -e or the trigger
		                      before it; before any, of every source
		  -p, --pid PID       record only this process, with all its threads and
		                      the threads and children that it starts later
		  -G, --cgroup PATH   record only this cgroup, and those below it, also
		                      after it is removed and made again
		  -g, --callchain     record kernel and user call chains
		      --no-callchain  record none, even if a set asks for them
		  -F, --freq HZ       take about HZ samples a second
		  -c, --period N      take a sample every N events
		  -C, --cpus LIST     record only on these CPUs, such as 0-3,8
		      --size SIZE     ring size for each CPU, such as 4M; rounded up to a
		                      power of two, and at most 1G (default 512K, or a set's)
		      --mode MODE     overwrite: keep the newest records (default)
		                      keep: keep the oldest; count: only count
		      --survive       put the rings in reserved memory, which outlasts a
		                      crash; see 'persist-ctl reserve' and 'recover'
		      --disabled      wait for 'persist-ctl start NAME'

		Without -F or -c, clocks and hardware events are sampled at 997 Hz, and
		other sources record every event.

		A probe is kprobe:FUNCTION, kretprobe:FUNCTION, uprobe:PATH:FUNCTION or
		uretprobe:PATH:FUNCTION, with any arguments in brackets. It goes with the event.

		A wait is slow-runq:50ms for a CPU, slow-io:100ms for a block request, or
		slow-syscall:1s. It fires when one that took at least so long ends, and as a
		trigger needs no -e beside it.

		The sets are @sched, @io, @mem, @net, @irq, @syscalls, @ras and @profile. Add
		to one, or make your own, in /etc/persist-ctl.d/sets/NAME.set. Options
		override a set's settings, and sources that this kernel lacks are skipped.

		examples:
		  persist-ctl create sched -e 'sched:sched_wak*,sched:sched_switch'
		  persist-ctl create kills -e signal:signal_generate --filter 'sig == 9'
		  persist-ctl create web -e cpu-clock -g -G system.slice/nginx.service
		  persist-ctl create opens -e 'kretprobe:do_sys_openat2(fd=$retval:s32)'
		  persist-ctl create oom -e @mem --freeze-on oom:mark_victim
		  persist-ctl create stalls -e @sched --snapshot-on slow-runq:50ms --after 200ms
	EOF
}

help_change() {
	cat <<-'EOF'
		usage: persist-ctl change NAME OPTION...

		Change an event while it records. Its records stay, and its followers go on.
		All of the change is made, or none.

		      --size SIZE     ring size for each CPU; in a smaller ring the oldest
		                      records may be lost, but never in mode keep
		  -e, --event SOURCE  add a source, glob or set; one that the event has gets
		                      the filters given here, or none, in place of its own
		      --remove SOURCE  stop recording a source, glob or set
		      --freeze-on TRIGGER  add a trigger, or replace its filters
		      --no-freeze-on TRIGGER  remove a trigger
		      --snapshot-on TRIGGER  add one that takes a snapshot, or replace its
		                      filters
		      --no-snapshot-on TRIGGER  remove such a trigger; its snapshots stay
		      --filter EXPR   as for 'persist-ctl create'
		  -n, --dry-run       change nothing; print what would be done, or the error

		If two options name one source, the later holds. To give a probe other
		arguments, --remove it and then add it. The mode, rate, CPUs, call chains,
		cgroup, pid, --snapshots, --after and --survive are fixed, and so is all of an
		adopted event or a snapshot.

		examples:
		  persist-ctl change sched --size 8M -e sched:sched_migrate_task
		  persist-ctl change sched -e sched:sched_switch --filter 'prev_pid != 0'
		  persist-ctl change sched --remove 'sched:sched_wak*'
	EOF
}

# persist-io runs this script again if it comes upon --help among other arguments.
run_create() {
	[ "${1-}" != --help ] || parse_names --help
	sets_exec "$command" "$@"
}

run_change() {
	run_create "$@"
}
