# SPDX-License-Identifier: GPL-2.0
# bash completion for persist-ctl. Commands and options come from its --help.

# _persist_ctl_offer WORD: reply with the lines of stdin that start with WORD.
# compgen -W would expand them, and they are not all ours.
_persist_ctl_offer() {
	local line

	while IFS= read -r line; do
		[[ $line != "$1"* ]] || COMPREPLY+=("$line")
	done
}

_persist_ctl_events() {
	local path

	for path in /sys/bus/event_source/devices/persistent/instances/*; do
		[[ ! -d $path ]] || printf '%s\n' "${path##*/}"
	done
}

# _persist_ctl_options HELP: print a line 'OPTION VALUE' for each option. VALUE may be empty.
_persist_ctl_options() {
	local line pattern='^ {2,6}((-[[:alnum:]]), )?(--[a-z-]+)( ([A-Z]+))?'

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		[[ -z ${BASH_REMATCH[2]} ]] || echo "${BASH_REMATCH[2]} ${BASH_REMATCH[5]}"
		echo "${BASH_REMATCH[3]} ${BASH_REMATCH[5]}"
	done <<<"$1"
	echo '--help '
}

# _persist_ctl_sets COMMAND
_persist_ctl_sets() {
	local path

	path=$(readlink -f "$(type -P "$1")")
	for path in {"${path%/*}"/../share/persist-ctl,/etc/persist-ctl.d}/sets/*.set; do
		path=${path##*/}
		[[ $path == '*.set' ]] || printf '@%s\n' "${path%.set}"
	done
}

# _persist_ctl_sources KIND COMMAND SUBCOMMAND
_persist_ctl_sources() {
	cat /sys/kernel/tracing/available_events 2>/dev/null
	printf '%s\n' slow-runq:50ms slow-io:100ms slow-syscall:1s
	if [[ $1 == TRIGGER ]]; then
		echo warn
		return
	fi
	printf '%s\n' cpu-clock page-faults major-faults context-switches cycles instructions
	[[ $3 != create && $3 != change ]] || _persist_ctl_sets "$2"
}

# _persist_ctl_value KIND WORD COMMAND SUBCOMMAND
_persist_ctl_value() {
	case $1 in
	PATH) _persist_ctl_offer "$2" < <(cd /sys/fs/cgroup 2>/dev/null && compgen -d -- "$2") ;;
	FILE) _filedir ;;
	DIR) _filedir -d ;;
	PID) _pids ;;
	MODE) _persist_ctl_offer "$2" < <(printf '%s\n' overwrite keep count) ;;
	SOURCE | TRIGGER)
		_persist_ctl_offer "${2##*,}" < <(_persist_ctl_sources "$1" "$3" "$4")
		[[ $2 != *,* ]] || COMPREPLY=("${COMPREPLY[@]/#/${2%,*},}")
		__ltrim_colon_completions "$2"
		;;
	esac
}

_persist_ctl() {
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword split help options kind

	_init_completion -s -n :@ || return
	if ((cword == 1)) || [[ ${words[1]} == help ]]; then
		_persist_ctl_offer "$cur" < <("$1" --help 2>/dev/null |
			sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
		return
	fi
	# What follows '--' is another program's.
	[[ " ${words[*]:0:cword} " != *' -- '* ]] || return

	help=$("$1" help "${words[1]}" 2>/dev/null) || return
	options=$(_persist_ctl_options "$help")
	kind=$(awk -v option="$prev" '$1 == option { print $2 }' <<<"$options")
	if [[ -n $kind ]]; then
		_persist_ctl_value "$kind" "$cur" "$1" "${words[1]}"
	elif [[ $cur == -* ]]; then
		_persist_ctl_offer "$cur" < <(cut -d' ' -f1 <<<"$options")
	else
		case ${help%%$'\n'*} in
		*' NAME [--] TEXT'*) ((cword != 2)) || _persist_ctl_offer "$cur" < <(_persist_ctl_events) ;;
		*' NAME PID'*) ((cword != 3)) || _pids ;;
		# These make an event, so its name is a new one.
		*' NAME -e '* | *' NAME -- '*) ;;
		*NAME*) _persist_ctl_offer "$cur" < <(_persist_ctl_events) ;;
		*'[FILE'*) _filedir ;;
		esac
	fi
}

complete -F _persist_ctl persist-ctl
