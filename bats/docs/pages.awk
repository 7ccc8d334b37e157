# SPDX-License-Identifier: GPL-2.0
# awk -v out=FOLDER -f pages.awk PAGE...
#
# Write each fenced block to FOLDER/NAME, and print an index of the pages:
#   block PAGE NAME
#   anchor PAGE ANCHOR
#   link PAGE TARGET
# A block is named after its page and section, as user/config#late-sources. Those
# before the first section have only the page, and a section's second ends in ':2'.

FNR == 1 {
	page = FILENAME
	sub(/^docs\//, "", page)
	sub(/\.md$/, "", page)
	section = page
	file = ""
}

/^ *```/ {
	if (file) {
		close(file)
		file = ""
		next
	}
	name = section (++blocks[section] > 1 ? ":" blocks[section] : "")
	file = out "/" name
	print "block", FILENAME, name
	next
}

file { print >file; next }

# As GitHub makes them.
/^#+ / {
	anchor = tolower($0)
	sub(/^#+ /, "", anchor)
	gsub(/[^a-z0-9 _-]/, "", anchor)
	gsub(/ /, "-", anchor)
	repeats = headings[page, anchor]++
	if (repeats)
		anchor = anchor "-" repeats
	print "anchor", FILENAME, anchor
	if ($1 != "#")
		section = page "#" anchor
}

index($0, "](") {
	rest = $0
	gsub(/`[^`]*`/, "", rest)
	while (match(rest, /\]\([^)]*\)/)) {
		print "link", FILENAME, substr(rest, RSTART + 2, RLENGTH - 3)
		rest = substr(rest, RSTART + RLENGTH)
	}
}
