# SPDX-License-Identifier: GPL-2.0
# persist-ctl apply and save. docs/user/config.md is the manual.
#
# apply runs in an initramfs, so it needs no program but persist-io.

use sets

config_folder=/etc/persist-ctl.d

help_apply() {
	cat <<-'EOF'
		usage: persist-ctl apply [--dry-run] [--update] [--replace] [FILE|DIR...]

		Create the events that /etc/persist-ctl.d/*.conf define, or those in each
		FILE and DIR/*.conf; '-' is standard input. It is safe to run again: events
		that exist keep their records, and are neither started nor stopped.

		  -n, --dry-run  change nothing; print what would be done, and any errors
		      --update   if an event's size, sources, triggers or filters have changed,
		                 change the event and keep its records
		      --replace  if its definition has changed otherwise, or without --update,
		                 discard its records and create it anew

		A line is NAME SOURCE... [size=S] [mode=M] [period=N] [freq=N] [cpus=LIST]
		[cgroup=PATH] [callchain] [survive] [disabled] [freeze_on=TRIGGER]...
		[snapshot_on=TRIGGER]... [snapshots=N] [after=DURATION]. A SOURCE may be a glob
		or a set such as @sched, and is optional after a '?'. filter=(EXPR) follows its
		source or trigger. Without --update, sources that appear after NAME was created
		go to the event NAME--late1. A frozen event is never replaced.
		'?survive' is 'survive' if reserved memory has room, and otherwise nothing.

		example:
		  disks block:block_rq_error ?nvme:* size=1M mode=keep  # a comment
	EOF
}

help_save() {
	cat <<-'EOF'
		usage: persist-ctl save

		Print the definitions of the detached events, for 'persist-ctl apply'.
		Their records are not saved; 'persist-ctl dump' does that. An event that
		is adopted, or records one process, is left out with a note; a snapshot is
		left out without one.
	EOF
}

run_apply() {
	only_paths='' dry_run='' update='' replace=''
	# Options are taken out, and paths go round to the end.
	for argument; do
		shift
		case $only_paths$argument in
		--) only_paths=1 ;;
		-n | --dry-run) dry_run=dry-run ;;
		--update) update=update ;;
		--replace) replace=replace ;;
		-?*) parse_names "$argument" ;;
		*) set -- "$@" "$argument" ;;
		esac
	done
	[ $# -gt 0 ] || [ ! -e "$config_folder" ] || set -- "$config_folder"
	sets_exec apply "$dry_run" "$update" "$replace" "$@"
}

run_save() {
	parse_names "$@"
	[ -z "$names" ] || usage_error "save takes no names"
	exec "$io" save
}
