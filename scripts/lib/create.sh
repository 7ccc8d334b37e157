# SPDX-License-Identifier: GPL-2.0
# persist-ctl create.

use sets

help_create() {
	cat <<-'EOF'
		usage: persist-ctl create NAME -e SOURCE... [OPTION...]

		Create a detached event. It records until 'persist-ctl release NAME'.
		A NAME is a letter, then up to 62 letters, digits, '_' or '-'.

		  -e, --event SOURCE  a tracepoint or probe (sched:sched_switch), a glob of
		                      them ('sched:*'), one of perf's names (cpu-clock,
		                      cycles), PMU/ALIAS/, PMU/TERM=VALUE,.../,
		                      TYPE:CONFIG, a breakpoint, mem:ADDR[/LEN][:rwx], or a
		                      set (@sched); repeat it, or use commas
		      --freeze-on TRIGGER  stop, and keep the records, when this tracepoint
		                      fires; 'warn' is a kernel warning; may be repeated
		      --filter EXPR   record only the hits that match, of the tracepoints
		                      in the -e before it; before any -e, of all
		  -p, --pid PID       record only this process, with all its threads and
		                      the threads and children that it starts later
		  -G, --cgroup PATH   record only this cgroup, and those below it
		  -g, --callchain     record kernel and user call chains
		      --no-callchain  record none, even if a set asks for them
		  -F, --freq HZ       take about HZ samples a second
		  -c, --period N      take a sample every N events
		  -C, --cpus LIST     record only on these CPUs, such as 0-3,8
		      --size SIZE     ring size for each CPU, such as 4M; rounded up to a
		                      power of two, and at most 1G (default 512K)
		      --mode MODE     overwrite: keep the newest records (default)
		                      keep: keep the oldest; count: only count
		      --disabled      wait for 'persist-ctl start NAME'

		Without -F or -c, clocks and hardware events are sampled at 997 Hz, and
		other sources record every event.

		The sets are @sched, @io, @mem, @net, @irq, @syscalls, @ras and @profile. Add
		to one, or make your own, in /etc/persist-ctl.d/sets/NAME.set. Options
		override a set's settings, and sources that this kernel lacks are skipped.

		examples:
		  persist-ctl create sched -e 'sched:sched_wak*,sched:sched_switch'
		  persist-ctl create kills -e signal:signal_generate --filter 'sig == 9'
		  persist-ctl create web -e cpu-clock -g -G system.slice/nginx.service
		  persist-ctl create oom -e @mem --freeze-on oom:mark_victim
	EOF
}

# persist-io runs this script again if it comes upon --help among other arguments.
run_create() {
	[ "${1-}" != --help ] || parse_names --help
	sets_exec create "$@"
}
