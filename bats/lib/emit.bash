# SPDX-License-Identifier: GPL-2.0
# What the program emit fires, on a machine of the kind $HOSTTYPE. The host reads this too.

export EMIT=syscalls:sys_enter_fadvise64
# The call's number; a kprobe's place in it, and how that fetches N; where emit_one() has N.
export EMIT_CALL=221 EMIT_FUNCTION=ksys_fadvise64_64 EMIT_FETCH=\$arg2 EMIT_REGISTER=%si
if [[ $HOSTTYPE == aarch64 ]]; then
	EMIT+=_64
	EMIT_CALL=223 EMIT_FUNCTION=__arm64_sys_fadvise64_64 EMIT_FETCH="+8(\$arg1)" EMIT_REGISTER=%x1
fi
# The return from the same call.
export RETURN=${EMIT/enter/exit}
