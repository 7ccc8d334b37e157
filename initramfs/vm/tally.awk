# SPDX-License-Identifier: GPL-2.0
# Turn one boot's TAP, of one run of bats or several, into a line for each result: "passed",
# "skipped" or "failed WHAT", and "why TEXT" for the start of a failure's account.
# Takes the variables status (of the boot), label and console.

/^1\.\.[0-9]+$/ { planned += substr($0, 4) }
/^ok [0-9]/ { ran++; room = 0; print (/ # skip/ ? "skipped" : "passed") }
/^not ok [0-9]/ { ran++; failed++; room = 12; print "failed", label, substr($0, 8) }
/^# / && room-- > 0 { print "why", substr($0, 3, 300) }
/^GUEST FAILED: / { problem = substr($0, 15) }

END {
	if (!problem && !planned)
		problem = "bats announced no tests"
	if (!problem && ran != planned)
		problem = "only " (ran + 0) " of " planned " tests reported"
	if (!problem && status != (failed ? 1 : 0))
		problem = "exit status " status
	if (problem)
		print "failed", label, "guest:", problem, "(" console ")"
}
