# SPDX-License-Identifier: GPL-2.0
# persist-ctl mark.

help_mark() {
	cat <<-'EOF'
		usage: persist-ctl mark NAME [--] TEXT

		Put a note among an event's records, whatever its filters: a record of the
		source persistent:mark, whose field 'text' has up to 1024 bytes. The event
		must be recording. Write '--' before a TEXT that may start with '-'.

		example: persist-ctl mark sched 'deploy 1.4.2'
	EOF
}

take_mark_word() {
	if [ -z "$names" ]; then
		add_name "$1"
	elif [ -z "${text+set}" ]; then
		text=$1
	else
		usage_error "mark takes one name and one text; put the text in quotes"
	fi
}

run_mark() {
	unset text
	take_word=take_mark_word
	parse_names "$@"
	need_one_name
	[ -n "${text+set}" ] || usage_error "the text is missing"
	# The module drops one newline at the end.
	kept=${text%"$newline"}
	[ -n "$kept" ] || usage_error "the text is empty"
	[ ${#kept} -le 1024 ] || usage_error "the text has ${#kept} bytes, and the limit is 1024"
	need_event "$name"
	exec "$io" mark "$name" "$text"
}
