# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl list, status, show, follow and dump.

use selection

help_list() {
	cat <<-'EOF'
		usage: persist-ctl list [--json]

		List every event, with its memory, counts, losses, age, creator and holders.

		  --json  print an array of objects
	EOF
}

help_status() {
	cat <<-'EOF'
		usage: persist-ctl status NAME|-i FILE [--json]

		Describe one event, with its counts for each source and CPU.

		  -i, --input FILE|DIR  describe what these dumps hold; may be repeated
		      --json            print an object; with -i, a line for each event
	EOF
}

help_show() {
	cat <<-'EOF'
		usage: persist-ctl show NAME... [--json] [-T] [OPTION...]

		Print the records in time order, one a line, and say where any were lost or
		the event was stopped or frozen. Reading neither removes records nor pauses
		recording. Several events are merged by time, and each line tells its event.

		      --json        print one JSON object a line
		  -T, --wall-clock  give the date and time of day, not seconds since boot
		      --debuginfod  fetch symbols from the servers in DEBUGINFOD_URLS

	EOF
	help_input
	help_selection
	cat <<-'EOF'

		example: persist-ctl show sched --last 30s -e 'sched:sched_wak*' --comm nginx
	EOF
}

help_follow() {
	cat <<-'EOF'
		usage: persist-ctl follow NAME... [--json] [-T] [--cursor FILE] [OPTION...]

		Print the records as 'show' does, then new ones as they come, until SIGINT
		or SIGTERM, or the time of --until. Any number of followers each get every
		record. The records of several events are merged by time.

		      --json         print one JSON object a line
		  -T, --wall-clock   give the date and time of day, not seconds since boot
		      --cursor FILE  keep the place in FILE, and resume from it next time
		      --once         stop at the newest record, and do not wait for more

	EOF
	help_selection
	cat <<-'EOF'

		example: persist-ctl follow mce --json --cursor /var/lib/mce.cursor >>mce.log
	EOF
}

help_dump() {
	cat <<-'EOF'
		usage: persist-ctl dump NAME... -o FILE [OPTION...]

		Save the records with their names, to be read anywhere with -i FILE, or by
		stock perf. An older FILE is replaced only when the new one is complete.
		Several events are merged by time.

		  -o, --output FILE  where to write; '-' is stdout, in perf's pipe format
		      --debuginfod   fetch symbols from the servers in DEBUGINFOD_URLS
		  -z, --compress     compress it with zstd, as 'perf record -z' does

	EOF
	help_input
	help_selection
	cat <<-'EOF'

		example: persist-ctl dump sched -o - | perf script -i -
	EOF
}
