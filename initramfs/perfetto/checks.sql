-- SPDX-License-Identifier: GPL-2.0
-- What Perfetto must make of the timeline that 'job' writes. check.js runs each paragraph.

-- nothing is dropped or refused on import
select coalesce(group_concat(name || '=' || value), 1) from stats
where severity != 'info' and value > 0

-- every slice and instant is there
select count(*) = (select count(*) from phases where phase in ('X', 'i')) from slice

-- no slice lies inside another
select count(*) = 0 from slice where dur > 0 and depth > 0

-- every arrow leads from a wakeup to the woken thread
select count(*) = (select count(*) from phases where phase = 's')
from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
where a.category = 'wakeup' and b.name = 'Runnable' and a.ts <= b.ts
	and extract_arg(a.arg_set_id, 'args.woken_tid') = extract_arg(b.arg_set_id, 'args.tid')

-- the victim is runnable for the stall, woken by the hog as it runs
select count(*) = 1
from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
	join slice hog on hog.id = a.parent_id
	join thread_track on thread_track.id = b.track_id join thread using (utid)
where thread.name glob 'victim *' and b.dur >= 400e6
	and hog.name = 'Running' and hog.dur >= 400e6 and extract_arg(hog.arg_set_id, 'args.comm') = 'hog'

-- each of three requests lies within its thread's call of read
select count(*) = 3 from slice io join slice call
on extract_arg(io.arg_set_id, 'args.tid') = extract_arg(call.arg_set_id, 'args.tid')
where io.category = 'io' and io.name = 'read' and io.dur >= 99e6
	and call.category = 'syscall' and call.name = 'read'
	and call.ts < io.ts and call.ts + call.dur > io.ts + io.dur

-- the pause, the mark and the trigger are in order
select group_concat(name) = 'stopped,deploy "42",Trigger: persistent:slow_runq'
from (select name from slice where category in ('pause', 'mark', 'trigger') order by ts)

-- no slice crosses the pause
select count(*) = 0 from slice pause, slice other
where pause.category = 'pause' and other.id != pause.id
	and pause.ts + pause.dur / 2 between other.ts and other.ts + other.dur
