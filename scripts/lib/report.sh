# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl report.

use selection

help_report() {
	cat <<-'EOF'
		usage: persist-ctl report NAME... [--json] [--top N] [OPTION...]
		       persist-ctl report NAME... --folded [OPTION...]
		       persist-ctl report NAME... --flamegraph FILE.svg [OPTION...]
		       persist-ctl report NAME... --trace FILE.json [OPTION...]

		Sum up the records by source, process and CPU, with the losses and the top
		symbols of a profile; or give their stacks, or a timeline. An older FILE is
		replaced only when the new one is complete, and '-' is stdout. Several
		events are merged by time.

		      --json             print the summary as an object
		      --top N            list N names, processes and symbols (default 10;
		                         with --json, all)
		      --folded           print each stack and its count: outer;inner 12
		      --flamegraph FILE  draw the stacks as SVG, with zoom and search
		      --trace FILE       write a timeline that Perfetto opens, with
		                         sched:sched_switch as slices on each CPU

	EOF
	help_selection
	cat <<-'EOF'

		example: persist-ctl report profile --last 5m --flamegraph cpu.svg
	EOF
}
