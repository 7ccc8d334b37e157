# SPDX-License-Identifier: GPL-2.0
# The names of events on a command line that the shell reads itself.

names=''
# For parse_names: what takes the words that are no options, and the options without a value.
take_word=add_name flags=''
given=''

is_name() {
	case $1 in
	'' | [!A-Za-z]* | *[!A-Za-z0-9_-]*) return 1 ;;
	esac
	[ ${#1} -le 63 ]
}

# Names go into paths and into lists of words, so nothing else may pass for one.
add_name() {
	is_name "$1" ||
		usage_error "'$1' is not a name: use a letter, then up to 62 letters, digits, '_' or '-'"
	case "$names " in
	*" $1 "*) ;;
	*) names="$names $1" ;;
	esac
}

# Sets $name.
need_one_name() {
	name=${names# }
	case $name in
	'') usage_error "the event's name is missing" ;;
	*' '*) usage_error "$command takes one name, but got: $name" ;;
	esac
}

need_event() {
	[ -d "$pmu/instances/$1" ] && return
	[ -d "$pmu" ] || die "no event is named '$1'; the perf_persistent module is not even loaded"
	suggest "$1" "$(ls "$pmu/instances")"
	die "no event is named '$1'; ${hint:-"see 'persist-ctl list'"}"
}

need_events() {
	[ -n "$names" ] || usage_error "the event's name is missing"
	for name in $names; do
		need_event "$name"
	done
}

add_flag() {
	if ! is_listed "${1%%=*}" "$flags"; then
		hint=
		# shellcheck disable=SC2086 # A list of words.
		[ -z "$flags" ] || suggest "${1%%=*}" $flags
		usage_error "unknown option '${1%%=*}'${hint:+; $hint}"
	fi
	[ "$1" = "${1%%=*}" ] || usage_error "${1%%=*} takes no value"
	given="$given $1"
}

# parse_names ARGUMENT...: collect $names, and in $given those of $flags that are there.
# A command with other options leaves them to persist-io.
parse_names() {
	while [ $# -gt 0 ]; do
		argument=$1
		shift
		case $argument in
		--) break ;;
		-h* | --help | --help=*)
			"help_$command"
			exit
			;;
		--*) add_flag "$argument" ;;
		-?*) usage_error "unknown option '${argument%"${argument#-?}"}'" ;;
		*) "$take_word" "$argument" ;;
		esac
	done
	for argument; do
		"$take_word" "$argument"
	done
}

# need_pid TEXT
need_pid() {
	case $1 in
	'' | 0* | *[!0-9]* | ??????????*) usage_error "'$1' is not a process id" ;;
	esac
}
