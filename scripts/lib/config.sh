# SPDX-License-Identifier: GPL-2.0
# persist-ctl apply and save: the config's files and lines. docs/user/config.md is the manual.
#
# apply runs in an initramfs, so it needs no program but persist-io.

use reconcile

config_folder=/etc/persist-ctl.d
control=/dev/persistent-control
# A line for each definition, "NAME FILE:LINE", to find a name that comes twice.
defined=$newline
locked=''
max_word=4096 max_definition=262144

help_apply() {
	cat <<-'EOF'
		usage: persist-ctl apply [--dry-run] [--replace] [FILE|DIR...]

		Create the events that /etc/persist-ctl.d/*.conf define, or those in each
		FILE and DIR/*.conf; '-' is standard input. It is safe to run again: events
		that exist keep their records, and are neither started nor stopped.

		  -n, --dry-run  change nothing; print what would be done, and any errors
		      --replace  if an event's definition has changed, discard its records
		                 and create it anew, rather than report it

		A line is NAME SOURCE... [size=S] [mode=M] [period=N] [freq=N] [cpus=LIST]
		[callchain] [disabled] [freeze_on=TRIGGER]... A SOURCE may be a glob or a set
		such as @sched, and is optional after a '?'. Sources that appear after NAME
		was created go to the event NAME--late1. A frozen event is never replaced.

		example:
		  disks block:block_rq_error ?nvme:* size=1M mode=keep  # a comment
	EOF
}

help_save() {
	cat <<-'EOF'
		usage: persist-ctl save

		Print the definitions of the detached events, for 'persist-ctl apply'.
		Their records are not saved; 'persist-ctl dump' does that.
	EOF
}

# Sets $settings, $required and $optional from the words after the name.
sort_words() {
	settings='' required='' optional='' start_as='' no_callchain='' in_cpus=''
	length=0
	for word; do
		case $word in
		\#*) break ;;
		esac
		# persist-io could not even be run with much more, and that would end the whole apply.
		length=$((length + ${#word} + 1))
		if [ ${#word} -gt "$max_word" ]; then
			complain "$name: a word of ${#word} bytes is too long for a source or a setting"
			return 1
		elif [ "$length" -gt "$max_definition" ]; then
			complain "$name: the definition is longer than $max_definition bytes"
			return 1
		fi
		case $in_cpus:$word in
		1:*:*) ;;
		1:[0-9]*)
			settings="$settings $word"
			continue
			;;
		esac
		in_cpus=
		case $word in
		\? | \?*=* | \?callchain | \?disabled)
			complain "$word: '?' goes directly before a source"
			return 1
			;;
		*/*)
			complain "$word: a definition has no such source; give a PMU's event as TYPE:CONFIG"
			return 1
			;;
		\?*) optional="$optional ${word#?}" ;;
		cpus=*) settings="$settings $word" in_cpus=1 ;;
		*=* | callchain) settings="$settings $word" ;;
		!callchain) no_callchain=$word ;;
		disabled) start_as=disabled ;;
		*) required="$required $word" ;;
		esac
	done
	[ -z "$required$optional" ] || return 0
	complain "$name: the event has no source"
	return 1
}

claim_name() {
	if ! is_name "$name"; then
		complain "$name: a name is a letter, then up to 62 letters, digits, '_' or '-'"
	elif is_companion "$name"; then
		complain "$name: names that end in --late and a number are kept for late sources"
	else
		case $defined in
		*"$newline$name "*)
			first=${defined#*"$newline$name "}
			complain "$name: the name is already defined at ${first%%"$newline"*}"
			;;
		*)
			defined="$defined$name $place$newline"
			return 0
			;;
		esac
	fi
	return 1
}

# Runs of apply take turns. Only root can open this file, so nobody else can hold them up.
take_lock() {
	[ -z "$locked" ] || return 0
	load_module
	[ -e "$control" ] || die "cannot find $control; is devtmpfs mounted on /dev?"
	[ -w "$control" ] || die "cannot apply the config: $control is closed to this user; run it as root"
	exec 9<"$control"
	"$io" lock <&9 || exit
	locked=1
}

apply_line() {
	IFS=$separators
	# shellcheck disable=SC2086 # A list of words.
	set -- $1
	unset IFS
	# Commas in a row leave empty words.
	# shellcheck disable=SC2048,SC2086
	set -- $*
	case ${1-#} in
	\#*) return ;;
	esac
	name=$1
	shift
	claim_name && sort_words "$@" || return
	take_lock
	reconcile
}

# apply_input LABEL
apply_input() {
	number=0
	while IFS= read -r line || [ -n "$line" ]; do
		number=$((number + 1))
		place=$1:$number
		# Not only on the first line: files get joined.
		case $line in
		"$byte_order_mark"*) line=${line#???} ;;
		esac
		apply_line "$line"
	done
	return 0
}

apply_file() {
	place=$1
	if [ ! -e "$1" ]; then
		complain 'no such file or folder'
	elif [ ! -r "$1" ]; then
		complain 'cannot read it: permission denied'
	else
		# shellcheck disable=SC2094 # The argument is only a label.
		apply_input "$1" <"$1" || failed=1
	fi
}

apply_folder() {
	place=$1
	if [ ! -r "$1" ] || [ ! -x "$1" ]; then
		complain 'cannot read it: permission denied'
		return
	fi
	set +f
	set -- "${1%/}"/*.conf
	set -f
	for place; do
		if [ -f "$place" ]; then
			apply_file "$place"
		elif [ -h "$place" ] && [ ! -e "$place" ]; then
			complain 'the link leads nowhere'
		elif [ -e "$place" ] && [ ! -c "$place" ]; then
			# A FIFO would hang the boot. A link to /dev/null is the usual way to mask a file.
			complain 'not a regular file'
		fi
	done
}

run_apply() {
	only_paths=
	# Options are taken out, and paths go round to the end.
	for argument; do
		shift
		case $only_paths$argument in
		--) only_paths=1 ;;
		-n | --dry-run) dry_run=1 ;;
		--replace) replace=1 ;;
		-?*) parse_arguments '' '' "$argument" ;;
		*) set -- "$@" "$argument" ;;
		esac
	done
	[ $# -gt 0 ] || [ ! -e "$config_folder" ] || set -- "$config_folder"

	separators=$(printf ' \t\r,\357\273\277')
	byte_order_mark=${separators#*,} separators=${separators%%,*},
	for path; do
		if [ "$path" = - ]; then
			apply_input '(standard input)'
		elif [ -d "$path" ]; then
			apply_folder "$path"
		else
			apply_file "$path"
		fi
	done
	[ -z "$failed" ]
}

# read_definition EVENT: set $its_sources and $its_settings, or $left_out to why it cannot be saved.
read_definition() {
	definition='' detached='' left_out=''
	read -r detached 2>/dev/null <"$pmu/instances/$1/detached" || return
	read -r definition 2>/dev/null <"$pmu/instances/$1/definition"
	[ "$detached" = 1 ] || left_out='it is not detached'
	[ -n "$definition" ] || left_out='it has no definition, having been opened through perf'

	its_sources='' its_settings=''
	for word in $definition; do
		case $word in
		*=* | callchain) its_settings="$its_settings $word" ;;
		"$1" | disabled) ;;
		*) its_sources="$its_sources $word" ;;
		esac
	done
}

# Print $name and its companions as one line.
save_family() {
	find_family
	sources='' settings='' start_as=''
	for member in $family; do
		read_definition "$member" || continue
		if [ -z "$left_out" ] && [ -z "$sources" ]; then
			settings=$its_settings
			# It was running until it froze, and the next boot should find it armed.
			is_frozen "$member" || copy_state "$member"
		fi
		[ "$its_settings" = "$settings" ] || : "${left_out:="its settings are not those of $name"}"
		if [ -n "$left_out" ]; then
			note "'$member' is not saved: $left_out"
			printf '# %s is not saved: %s\n' "$member" "$left_out" || return
		else
			sources=$sources$its_sources
		fi
	done
	[ -z "$sources" ] || printf '%s\n' "$name$sources$settings${start_as:+ $start_as}"
}

run_save() {
	parse_arguments '' '' "$@"
	[ -z "$names" ] || usage_error "save takes no names"
	set +f
	set -- "$pmu"/instances/*
	set -f
	orphans=
	for path; do
		name=${path##*/}
		[ -d "$path" ] || continue
		if is_companion "$name"; then
			name=${name%--late*}
			if [ -d "$pmu/instances/$name" ] || is_listed "$name" "$orphans"; then
				continue
			fi
			orphans="$orphans $name"
		fi
		save_family || die 'cannot write the definitions'
	done
}
