# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl ras.

help_ras() {
	cat <<-'EOF'
		usage: persist-ctl ras [--once] [--json] [--cursor FILE] [--syslog | --summary]

		Log hardware errors in words: the records of mce:mce_record, ras:*, cxl:* and
		memory_failure:*, from every event that has them. Then wait for more, until
		SIGINT or SIGTERM.

		  --once         stop at the newest record, and do not wait for more
		  --json         give one JSON object for each error
		  --cursor FILE  keep the place in FILE, and resume from it next time; also log
		                 what earlier boots never did, once 'recover' has saved them
		  --syslog       send the lines to /dev/log, with a priority by severity
		  --summary      only count the errors so far, by CPU, bank, DIMM and device

		To record them, link share/persist-ctl/ras.conf into /etc/persist-ctl.d/ and
		run 'persist-ctl apply'.

		example: persist-ctl ras --syslog --cursor /var/lib/ras.cursor
	EOF
}
