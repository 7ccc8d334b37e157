# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl archive.

help_archive() {
	cat <<-'EOF'
		usage: persist-ctl archive NAME... -d DIR [--keep DURATION] [--max-size SIZE]

		Save each event's records since the last run as one more compressed dump in
		DIR, and print its path. Run it more often than the rings fill, as the timer
		perf-persistent-archive@NAME does. Each record is saved once, or counted as
		lost. Read the folder with 'persist-ctl report -i DIR'.

		  -d, --dir DIR        the folder, which is made if need be
		      --keep DURATION  delete these events' files after so long, as in 30d
		      --max-size SIZE  and the oldest of them beyond this total, as in 2G

		example: persist-ctl archive prof -d /var/log/prof --keep 4w
	EOF
}
