# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl recover.

help_recover() {
	cat <<-'EOF'
		usage: persist-ctl recover [-d DIR] [--keep N] [--vmcore FILE | --image FILE]

		Save what the last boot left in reserved memory as dumps, and print their
		paths: one for each event that had --survive, and one with the kernel's last
		messages. Say how that boot ended, and what is lost. It can be run again.
		Read the folder with 'persist-ctl show -i DIR'.

		  -d, --dir DIR      the folder (default /var/log/perf-persistent/boots)
		      --keep N       then delete all but N boots from it: the oldest, but
		                     those that were shut down before those that crashed
		      --vmcore FILE  take every event from a kdump image instead
		      --image FILE   or read a copy of /dev/persistent-reserved

		The last two need no module and no root.

		example: persist-ctl recover -d /root/crash
	EOF
}
