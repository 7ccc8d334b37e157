# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl wait.

help_wait() {
	cat <<-'EOF'
		usage: persist-ctl wait NAME [OPTION...]

		Sleep until an event is frozen or has a new snapshot, then print which, when
		and why. For a frozen event or a snapshot, return at once. Waiting does not
		keep the event alive; if it goes, that is an error.

		  --timeout DURATION  give up after 30s, 5m, 1h30m..., with exit status 124;
		                      0 only checks
		  --dump-dir DIR      then save a dump in DIR, unless it is there already, and
		                      print the file's path instead; snapshots that were
		                      never saved there are saved at once
		  --max-size SIZE     then delete the oldest snapshots in DIR, of any event, until
		                      the rest fit in SIZE, such as 2G; never the new one
		  --companions        then do the same for NAME--late1 and on, which 'apply'
		                      has made, unless they are stopped
		  --if-exists         if the event has gone, only say so, with exit status 0

		example: persist-ctl wait oom && persist-ctl show oom --last 5s
	EOF
}
