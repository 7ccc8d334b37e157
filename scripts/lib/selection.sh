# SPDX-License-Identifier: GPL-2.0
# The help of the options that select records, for show, follow, dump and report.

help_input() {
	cat <<-'EOF'
		In place of a NAME:
		  -i, --input FILE|DIR  read a dump, a file from 'perf record', or all *.data
		                        in a folder; '-' is stdin. It may be repeated, and
		                        needs neither the module nor root.

	EOF
}

help_selection() {
	cat <<-'EOF'
		Only the records that pass all of these options are taken:

		      --last DURATION  the last 30s, 5m, 1h30m, 500ms...; counts back from
		                       --until, or else from now, or from the newest record
		                       if the event is stopped or frozen
		      --since TIME     from this time on: 14:05, '2025-03-01 14:05:30',
		                       2025-03-01T13:05:30Z, -5m, '5m ago', or seconds since
		                       boot as 'show' prints them
		      --until TIME     up to this time
		  -e, --event SOURCE   these sources, or a glob of them ('sched:*'); repeat
		                       it, or use commas
		  -C, --cpus LIST      these CPUs, such as 0-3,8
		  -p, --pid PID        these processes or threads; repeat it, or use commas
		      --comm PATTERN   tasks of this name, or a glob; may be repeated
		      --cgroup PATH    tasks in this cgroup or below it, such as
		                       system.slice/nginx.service; may be repeated
		      --where EXPR     records whose fields pass a filter, such as
		                       'prev_pid == 1 && cpu < 4'; may be repeated
		      --tail N         of those, only the last N
	EOF
}
