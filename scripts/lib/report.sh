# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl report.

use selection

help_report() {
	cat <<-'EOF'
		usage: persist-ctl report NAME... [--json] [--top N] [OPTION...]
		       persist-ctl report NAME... --latency [--json] [--top N] [OPTION...]
		       persist-ctl report NAME... --folded [--off-cpu] [OPTION...]
		       persist-ctl report NAME... --flamegraph FILE.svg [--off-cpu] [OPTION...]
		       persist-ctl report NAME... --pprof FILE.pb.gz [--off-cpu] [OPTION...]
		       persist-ctl report NAME... --diff FILE [--off-cpu] [OPTION...]
		       persist-ctl report NAME... --trace FILE.json [OPTION...]

		Sum up the records by source, service, process and CPU, with the losses and
		the top symbols of a profile; or give their waits, their stacks, or a
		timeline. An older FILE is replaced only when the new one is complete, and
		'-' is stdout. Several events are merged by time.

		      --json             print the summary as an object
		      --top N            list N services, names, processes and symbols
		                         (default 10; with --json, all)
		      --latency          measure waits for a CPU (@sched), block requests (@io)
		                         and system calls (@syscalls), and explain the
		                         trigger's and the N longest (5; with --json, 10).
		                         The options below choose whose waits count.
		      --folded           print each stack and its count: outer;inner 12
		      --flamegraph FILE  draw the stacks as SVG, with zoom and search
		      --pprof FILE       write the stacks for pprof, Pyroscope or Parca
		      --by-service       start each stack with its systemd unit or cgroup
		      --off-cpu          weigh the stacks by microseconds off the CPU; record
		                         @sched with -g
		      --trace FILE       write a timeline that Perfetto opens, with a track
		                         for each CPU and, from @sched, for each thread
		      --diff FILE        compare with this older dump, or folder of dumps:
		                         as tables, or with --json, --folded or --flamegraph.
		                         Times and --tail are for the new side only.
		      --diff-since TIME  the old side from this time on
		      --diff-until TIME  and up to this time
		      --no-idle          leave out the records of the idle tasks
		      --debuginfod       fetch symbols from the servers in DEBUGINFOD_URLS

	EOF
	help_input
	help_selection
	cat <<-'EOF'

		example: persist-ctl report profile --last 5m --flamegraph cpu.svg
	EOF
}
