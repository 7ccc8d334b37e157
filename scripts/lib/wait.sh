# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl wait.

help_wait() {
	cat <<-'EOF'
		usage: persist-ctl wait NAME [--timeout DURATION] [--dump-dir DIR] [--companions]

		Sleep until an event made with --freeze-on is frozen, then print when and why
		it froze. Waiting does not keep the event alive; if it goes, that is an error.

		  --timeout DURATION  give up after 30s, 5m, 1h30m..., with exit status 124;
		                      0 only checks
		  --dump-dir DIR      then save a dump in DIR, unless this freeze is there
		                      already, and print the file's path instead
		  --companions        then do the same for NAME--late1 and on, which 'apply'
		                      has made, unless they are stopped

		example: persist-ctl wait oom && persist-ctl show oom --last 5s
	EOF
}
