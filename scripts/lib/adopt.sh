# SPDX-License-Identifier: GPL-2.0
# persist-ctl adopt and record.

help_adopt() {
	cat <<-'EOF'
		usage: persist-ctl adopt NAME PID

		Take over the perf events of a running process, such as 'perf record
		--overwrite' or 'perf stat', with all that they have recorded so far.
		The process is not disturbed, and the events outlive it.

		End perf with 'kill -KILL' and recording goes on. If perf exits by itself
		or on Ctrl-C, it stops its events; 'persist-ctl start NAME' revives them.

		example: persist-ctl adopt flight "$(pgrep -nx perf)"
	EOF
}

help_record() {
	cat <<-'EOF'
		usage: persist-ctl record NAME -- PERF-RECORD-ARGUMENT...

		Have 'perf record --overwrite' set up events, adopt them, and end perf.
		They record until 'persist-ctl release NAME'. No file is written.

		With no target, such as -p PID, the whole system is recorded. A command
		for perf to run is refused: start it yourself, and give -p or -G.

		example: persist-ctl record stacks -- -e cpu-clock -F 49 --call-graph dwarf
	EOF
}

# adopt_by ARGUMENT...: have persist-io adopt events as $name.
adopt_by() {
	"$io" "$@" || exit 1
	read -r enabled 2>/dev/null <"$pmu/instances/$name/enable" || return 0
	[ "$enabled" = 1 ] || note "'$name' is not recording yet; 'persist-ctl start $name' starts it"
}

run_adopt() {
	# A name starts with a letter, so the pid is the word that starts with a digit.
	pid=
	for argument; do
		shift
		case $pid:$argument in
		:[0-9]*) pid=$argument ;;
		*) set -- "$@" "$argument" ;;
		esac
	done
	parse_names "$@"
	[ -n "$pid" ] || usage_error "the process id is missing"
	need_pid "$pid"
	need_one_name
	adopt_by adopt "$name" "$pid"
}

run_record() {
	while [ $# -gt 0 ] && [ "$1" != -- ]; do
		case $1 in
		-h | --help | [!-]*) parse_names "$1" ;;
		*) usage_error "unknown option '$1'; put '--' before perf's arguments" ;;
		esac
		shift
	done
	need_one_name
	[ $# -gt 0 ] || usage_error "perf's arguments are missing; add them after '--'"
	shift
	command -v perf >/dev/null ||
		die "cannot find perf in PATH; install it, or use 'persist-ctl create', which needs none"
	adopt_by record "$name" "$@"
}
