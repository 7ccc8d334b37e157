#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The pages as a whole: their links lead somewhere, and no example goes untested.
# guest-kernel: any

load docs

# in_tree PATH: set $path to the guest's copy of that file of the repository.
in_tree() {
	path=$TREE/$1
	[[ $1 != bats* ]] || path=/$1
}

# Print each row of 'elsewhere' with tabs between its three fields.
rows() {
	sed -e '/^#/d' -e '/^$/d' -e 's/  *| /\t/g' /bats/docs/elsewhere
}

# commands NAME: print the block's commands, one a line, without comments.
commands() {
	local words

	# shellcheck disable=SC2162 # A backslash continues the line.
	while read -a words; do
		words=("${words[*]}")
		echo "${words[0]%% # *}"
	done <"$BLOCKS/$1"
}

@test "every relative link and anchor resolves" {
	local kind page target file path checked=0 broken=''
	local -A anchors

	while read -r kind page target; do
		[[ $kind != anchor ]] || anchors["$page $target"]=1
	done <"$BLOCKS/index"
	while read -r kind page target; do
		[[ $kind == link && $target != *://* ]] || continue
		file=/$page
		[[ $target == '#'* ]] || file=${file%/*}/${target%%#*}
		while [[ $file =~ /[^/.][^/]*/\.\./ ]]; do
			file=${file/"${BASH_REMATCH[0]}"//}
		done
		in_tree "${file#/}"
		[[ -e $path && ($target != *'#'* || ${anchors["${file#/} ${target#*#}"]-}) ]] ||
			broken+="$page: $target"$'\n'
		checked=$((checked + 1))
	done <"$BLOCKS/index"
	assert_equal "$broken" ''
	assert [ "$checked" -gt 0 ]
}

@test "the README leads to every how-to and user page, and the API's index to each of its own" {
	local -r index=$(<"$BLOCKS/index")$'\n'
	local page unlisted=''

	cd "$TREE"
	for page in docs/{howto,user}/*.md docs/api/README.md; do
		[[ $index == *"link README.md $page"$'\n'* ]] || unlisted+=" $page"
	done
	for page in docs/api/[a-z]*.md; do
		[[ $index == *"link docs/api/README.md ${page##*/}"$'\n'* ]] || unlisted+=" $page"
	done
	assert_equal "$unlisted" ''
}

@test "every block is used by a test here, or each of its commands is accounted for" {
	local kind page name command checked=0 untested=''
	local -A used listed

	while read -r name; do
		[[ -s $BLOCKS/$name ]] || fail "a test uses $name, which no page has"
		used[$name]=1
	done < <(grep -hv '^\s*#' /bats/docs/*.bats | grep -oE 'block (README|[a-z]+/)[a-z0-9#:_-]*' |
		cut -d' ' -f2)
	while IFS=$'\t' read -r name command _; do
		listed["$name $command"]=1
	done < <(rows)

	while read -r kind page name; do
		[[ $kind == block && $page != docs/dev/* ]] || continue
		checked=$((checked + 1))
		[[ ! ${used[$name]-} && ! ${listed["$name *"]-} ]] || continue
		while read -r command; do
			[[ ${listed["$name $command"]-} ]] || untested+="$name | $command"$'\n'
		done < <(commands "$name")
	done <"$BLOCKS/index"
	[[ ! $untested ]] || fail $'run these in bats/docs, or list them in bats/docs/elsewhere:\n'"$untested"
	assert [ "$checked" -gt 0 ]
}

@test "each row of 'elsewhere' names a command that exists, and a file that runs it" {
	local name command place path stale=''

	while IFS=$'\t' read -r name command place; do
		in_tree "${place%%: *}"
		[[ -e $BLOCKS/$name && ($command == '*' || $'\n'$(commands "$name")$'\n' == *$'\n'"$command"$'\n'*) ]] ||
			stale+="$name has no '$command'"$'\n'
		[[ $place == 'by hand: '?* || $(<"$path") == *"${place#*: }"* ]] || stale+="$name: not in $place"$'\n'
	done < <(rows)
	assert_equal "$stale" ''
}

@test "the manual page's examples are those of --help, letter for letter" {
	"$TREE/docs/man/generate" persist-ctl >page
	# shellcheck disable=SC2016 # For sed.
	run -0 sed -n -e '/^\(\\&\)\{0,1\}Examples\{0,1\}:$/,/^\.fi$/!d' -e '/^\./d; /Examples\{0,1\}:$/d' \
		-e "s/^\\\\&//; s/\\\\-/-/g; s/\\\\(aq/'/g; s/\\\\e/\\\\/g; p" page
	assert_output "$(cd "$BLOCKS" && sed -n 's/^block --help //p' index | xargs cat)"
}
