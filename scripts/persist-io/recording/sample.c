// SPDX-License-Identifier: GPL-2.0
/* perf's record layout, which each source's sample_type decides. */
#include "recording/sample.h"

#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define SAMPLE_ID_PARTS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

/* PERF_FORMAT_LOST, which older headers lack. */
#define FORMAT_LOST (1U << 4)

/* From here on, types are those of perf's files, and would steer whoever reads a dump. */
#define FIRST_FILE_TYPE 64

/* Linux's own limit. Reports have a table with a place for each CPU up to the highest. */
#define MAX_CPUS 8192

/* Reading past the end gives zeros, so that one check at the end is enough. */
struct words {
	const u64 *next;
	const u64 *end;
	bool overrun;
};

static const u64 *take(struct words *words, u64 count)
{
	static const u64 zero;
	const u64 *first = words->next;

	if (count > (u64)(words->end - first)) {
		words->overrun = true;
		return &zero;
	}
	words->next += count;
	return first;
}

static unsigned int count_bits(u64 bits)
{
	return __builtin_popcountll(bits);
}

int sample_id_place(u64 sample_type, bool is_sample)
{
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		return 0;
	if (sample_type & PERF_SAMPLE_ID)
		return count_bits(sample_type & (is_sample ? BEFORE_ID : AFTER_ID));
	return -1;
}

static u64 sample_id_parts(const struct perf_event_attr *attr)
{
	return attr->sample_id_all ? attr->sample_type & SAMPLE_ID_PARTS : 0;
}

/* The module adopts a ring only if all its samples have their id in one place, or have none. */
static const struct source *find_sampler(const struct words *words,
					 const struct recording *recording,
					 const struct source *first)
{
	int place = sample_id_place(first->attr.sample_type, true);
	const struct source *source;

	if (place < 0 || (recording_is_adopted(first->event) && first->event->nr_sources == 1))
		return first;
	if (place >= words->end - words->next)
		return NULL;
	if (words->next[place] == first->id)
		return first;
	source = recording_find_source(recording, words->next[place]);
	return source && source->event == first->event ? source : NULL;
}

static bool asks_for(const struct perf_event_attr *attr, u32 record_type)
{
	switch (record_type) {
	case PERF_RECORD_COMM:
		return attr->comm;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return attr->mmap || attr->mmap2 || attr->mmap_data;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return attr->task || attr->comm || attr->mmap || attr->mmap2 || attr->mmap_data;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return attr->context_switch;
	default:
		return true;
	}
}

/* There is no such rule for other records, so try the layout of each source in the ring. */
static const struct source *find_sender(const struct words *words, u32 record_type,
					const struct source *first)
{
	const struct source *without_id = NULL;

	for (const struct source *source = first; source; source = source->next_in_ring) {
		int place = sample_id_place(sample_id_parts(&source->attr), false);

		if (!asks_for(&source->attr, record_type))
			continue;
		if (place < 0 && !without_id)
			without_id = source;
		if (place >= 0 && place < words->end - words->next &&
		    words->end[-1 - place] == source->id)
			return source;
	}
	return without_id ? without_id : first;
}

static u64 fixed_period(const struct source *source)
{
	return source->attr.freq ? 1 : source->attr.sample_period;
}

/* Every tracepoint's record starts with its type, two bytes of flags, and the thread. */
static void use_trace_header(struct sample *sample)
{
	const struct source *source = sample->source;
	u64 parts = source->attr.sample_type;
	u16 type;

	if (!source_is_tracepoint(source) || sample->raw_size < 2 * sizeof(u32))
		return;
	if (!(parts & PERF_SAMPLE_TID))
		sample->tid = load_u32(sample->raw + sizeof(u32));
	if (sample_id_place(parts, true) >= 0)
		return;

	memcpy(&type, sample->raw, sizeof(type));
	while (source && source->takes_samples && source->attr.config != type)
		source = source->next_in_ring;
	if (!source || !source->takes_samples)
		return;
	sample->source = source;
	if (!(parts & PERF_SAMPLE_PERIOD))
		sample->period = fixed_period(source);
}

static void skip_read_values(struct words *words, u64 format)
{
	u64 members = format & PERF_FORMAT_GROUP ? (u32)*take(words, 1) : 1;

	take(words, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					 PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take(words, members * (1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST))));
}

static void parse_raw(struct sample *sample, struct words *words)
{
	const u8 *first = (const u8 *)take(words, 1);

	/* The data starts in the second half of the word that holds its size. */
	sample->raw_size = load_u32(first);
	sample->raw = first + sizeof(u32);
	take(words, ((u64)sample->raw_size + 3) / 8);
}

/* From the end, as the parts before it are many. Of those after it, only AUX has no one size. */
static void parse_cgroup(struct sample *sample, const struct words *words, u64 type)
{
	const int after = count_bits(type & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE));

	if (!(type & PERF_SAMPLE_AUX) && after < words->end - words->next)
		sample->cgroup = words->end[-1 - after];
}

/* Whatever else follows RAW is of no use to us, and is left unread. */
static void parse_parts(struct sample *sample, struct words *words, u64 type)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		take(words, 1);
	if (type & PERF_SAMPLE_IP)
		sample->ip = *take(words, 1);
	if (type & PERF_SAMPLE_TID) {
		const u8 *pair = (const u8 *)take(words, 1);

		sample->pid = load_u32(pair);
		sample->tid = load_u32(pair + sizeof(u32));
	}
	if (type & PERF_SAMPLE_TIME) {
		sample->time_word = take(words, 1);
		sample->time = *sample->time_word;
	}
	if (type & PERF_SAMPLE_ADDR)
		take(words, 1);
	if (type & PERF_SAMPLE_ID)
		take(words, 1);
	if (type & PERF_SAMPLE_STREAM_ID)
		take(words, 1);
	if (type & PERF_SAMPLE_CPU)
		sample->cpu = load_u32(take(words, 1));
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *take(words, 1);
	if (type & PERF_SAMPLE_READ) {
		sample->values = words->next;
		skip_read_values(words, sample->source->attr.read_format);
		sample->values_end = words->next;
	}
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_length = *take(words, 1);
		sample->chain = take(words, sample->chain_length);
	}
	if (type & PERF_SAMPLE_RAW)
		parse_raw(sample, words);
	if (type & PERF_SAMPLE_CGROUP)
		parse_cgroup(sample, words, type);
}

static struct words words_of(const struct perf_event_header *record)
{
	const u64 *start = (const u64 *)record;

	return (struct words){ .next = start + 1, .end = start + record->size / 8 };
}

bool sample_parse_as(struct sample *sample, const struct perf_event_header *record,
		     const struct source *source)
{
	const bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct words words = words_of(record);
	u64 type;

	*sample = (struct sample){
		.source = source,
		.period = fixed_period(source),
		.pid = -1,
		.tid = -1,
		.cpu = -1,
		.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};

	type = source->attr.sample_type;
	if (!is_sample) {
		/* A sample_id has a sample's order, but for the identifier, which is last. */
		type = sample_id_parts(&source->attr);
		if (count_bits(type) > (u64)(words.end - words.next))
			return true;
		take(&words, (u64)(words.end - words.next) - count_bits(type));
		type &= ~(u64)PERF_SAMPLE_IDENTIFIER;
	}
	parse_parts(sample, &words, type);
	if (words.overrun || (is_sample && sample->cpu >= MAX_CPUS))
		return false;
	use_trace_header(sample);
	return true;
}

bool sample_parse(struct sample *sample, const struct perf_event_header *record,
		  const struct recording *recording, const struct source *usual)
{
	const struct source *first = recording_ring_sources(recording, usual->ring) ?: usual, *source;
	const struct words words = words_of(record);

	if (!record->type || record->type >= FIRST_FILE_TYPE)
		return false;
	source = record->type == PERF_RECORD_SAMPLE ? find_sampler(&words, recording, first) :
						      find_sender(&words, record->type, first);
	return source && sample_parse_as(sample, record, source);
}

const struct ksym *sample_ksym(const struct sample *sample, u64 address)
{
	const struct source *source = sample->source;

	if (source->event->ops->ksym)
		return source->event->ops->ksym(sample, address);
	return machine_ksym(source->machine, address);
}

void sample_add_id(struct buf *out, const struct sample *sample)
{
	const struct source *source = sample->source;
	u64 type = sample_id_parts(&source->kind->attr);

	if (type & PERF_SAMPLE_TID) {
		buf_u32(out, sample->pid);
		buf_u32(out, sample->tid);
	}
	if (type & PERF_SAMPLE_TIME)
		buf_u64(out, sample->time);
	if (type & PERF_SAMPLE_ID)
		buf_u64(out, source->id);
	if (type & PERF_SAMPLE_STREAM_ID)
		buf_u64(out, source->id);
	if (type & PERF_SAMPLE_CPU) {
		buf_u32(out, sample->cpu);
		buf_u32(out, 0);
	}
	if (type & PERF_SAMPLE_IDENTIFIER)
		buf_u64(out, source->id);
}
