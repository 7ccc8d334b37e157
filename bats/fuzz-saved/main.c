// SPDX-License-Identifier: GPL-2.0
/*
 * persist-io fuzz ROUNDS SEED...
 *
 * This is linked into a persist-io that has the sanitizers. Each round mutates one of the seeds,
 * which are perf.data files, and gives it to every reader in a forked child. A seed that is named
 * as an archive's file is read with the rest of its folder. The mutant is left in "mutant/".
 */
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz-saved.h"
#include "saved/archive_name.h"

struct seed {
	const char *path;
	char *bytes;
	size_t length;
	char *shown;		/* what show --json prints of it */
	bool is_archived;
};

static const struct reader {
	enum output form;
	const char *words;	/* % is another seed */
} readers[] = {
	{ OUTPUT_JSON_LINES, "show --json" },
	{ OUTPUT_TEXT, "show" },
	{ OUTPUT_TEXT, "status" },
	{ OUTPUT_JSON_LINES, "status --json" },
	{ OUTPUT_TEXT, "report" },
	{ OUTPUT_JSON, "report --json" },
	{ OUTPUT_TEXT, "report --latency" },
	{ OUTPUT_JSON, "report --latency --json" },
	{ OUTPUT_TEXT, "report --folded --by-service" },
	{ OUTPUT_SVG, "report --flamegraph -" },
	{ OUTPUT_BINARY, "report --pprof -" },
	{ OUTPUT_JSON, "report --trace -" },
	{ OUTPUT_BINARY, "dump -o again.data" },
}, rare_readers[] = {
	{ OUTPUT_TEXT, "show -T --tail 20" },
	{ OUTPUT_JSON_LINES, "show --json -T --last 100ms" },
	{ OUTPUT_TEXT, "show --where common_pid>1 --cgroup /" },
	{ OUTPUT_TEXT, "show --where prev_comm~\"*a*\"||offset>2" },
	{ OUTPUT_TEXT, "show -i %" },
	{ OUTPUT_TEXT, "status -i %" },
	{ OUTPUT_TEXT, "report --folded --off-cpu" },
	{ OUTPUT_TEXT, "report --diff %" },
	{ OUTPUT_JSON, "report --json --diff %" },
	{ OUTPUT_SVG, "report --flamegraph - --diff %" },
	{ OUTPUT_BINARY, "dump -i % -o -" },
};

static struct seed *seeds;
static u32 nr_seeds;

static int try_reader(const struct reader *reader, const char *input)
{
	struct buf command = {};
	int status;

	for (const char *at = reader->words; *at; at++)
		if (*at == '%')
			buf_str(&command, seeds[below(nr_seeds)].path);
		else
			buf_char(&command, *at);
	buf_printf(&command, " -i %s", input);
	status = try_command(buf_string(&command), reader->form);
	buf_free(&command);
	return status;
}

static char *place_in_mutant(const struct seed *seed)
{
	return xasprintf("mutant/%s", strrchr(seed->path, '/') + 1);
}

/* Returns the input to name, to be freed. */
static char *write_mutant(const struct seed *seed, const struct buf *bytes)
{
	for (const struct seed *each = seeds; each < seeds + nr_seeds; each++) {
		char *path = place_in_mutant(each);

		unlink(path);
		if (each == seed)
			check(!put_file(path, bytes->data, bytes->length), "%s: %m", path);
		else if (each->is_archived && seed->is_archived)
			check(!put_file(path, each->bytes, each->length), "%s: %m", path);
		free(path);
	}
	return seed->is_archived && one_in(2) ? xstrdup("mutant") : place_in_mutant(seed);
}

/* As a disk or a transfer would do it. */
static void damage(struct buf *bytes)
{
	const size_t at = below(bytes->length), left = bytes->length - at;
	const size_t span = below(left < 4096 ? left : 4096);

	if (one_in(2))
		bytes->length = at;
	else if (one_in(2))
		bytes->data[at] ^= 1 << below(8);
	else if (one_in(2))
		memset(bytes->data + at, 0, span);
	else
		splice_bytes(bytes, at, span, NULL, 0);
}

/* Without its notes a dump is read as a released one is. */
static void drop_notes(struct model *model)
{
	for (struct piece *piece = model->pieces; piece < model->pieces + model->count; piece++)
		if (piece->kind == PIECE_BLOCK)
			piece->kind = PIECE_RECORDS;
		else if (piece->kind == PIECE_HEAD || piece->kind == PIECE_TAIL)
			piece->bytes.length = 0;
}

static void play_round(void)
{
	const struct seed *seed = &seeds[below(nr_seeds)];
	const bool is_only_damaged = one_in(8);
	struct buf bytes = {};
	struct model model;
	bool is_empty;
	char *input;

	model_parse(&model, seed->bytes, seed->length);
	if (is_only_damaged) {
		buf_add(&bytes, seed->bytes, seed->length);
	} else if (one_in(2)) {
		sweep_model(&model);
		model_pack(&model, &bytes);
	} else {
		for (int left = 1 + below(one_in(4) ? 12 : 3); left--;)
			mutate_model(&model);
		if (model.is_ours && one_in(16))
			drop_notes(&model);
		model_pack(&model, &bytes);
	}
	if (is_only_damaged || one_in(16))
		damage(&bytes);
	input = write_mutant(seed, &bytes);

	++*(try_reader(readers, input) ? &fuzz.refused : &fuzz.accepted);
	check(!is_only_damaged || !model.is_ours || !strcmp(input, "mutant") || *said.err ||
	      !strcmp(said.out, seed->shown), "damage to %s changed its records, with no message", input);

	unlink("again.data");
	/* They all open a file in the same way, so a few are enough for one that gives nothing. */
	is_empty = !said.out_length;
	for (size_t i = 1; i < COUNT_OF(readers); i++)
		if (!is_empty || one_in(4))
			try_reader(&readers[i], input);
	if (!access("again.data", F_OK))
		try_reader(&readers[1], "again.data");
	for (int i = 0; i < 3; i++)
		try_reader(&PICK(rare_readers), input);

	free(input);
	buf_free(&bytes);
	model_free(&model);
}

/* Unless the readers take a seed that is packed anew, few mutants would get far. */
static void load_seed(struct seed *seed, const char *path)
{
	struct archive_name name;
	struct buf bytes = {};
	struct model model;

	seed->path = realpath(path, NULL);
	seed->bytes = slurp(path, &seed->length);
	seed->is_archived = archive_name_parse(&name, strrchr(seed->path, '/') + 1);
	check(!try_reader(readers, path) && said.out_length, "%s gives no records: %s", path, said.err);
	check(!strstr(said.err, "cannot parse"), "a real format is refused: %s", said.err);
	seed->shown = xstrdup(said.out);

	model_parse(&model, seed->bytes, seed->length);
	model_pack(&model, &bytes);
	check(!put_file("again.data", bytes.data, bytes.length), "again.data: %m");
	check(!try_reader(readers, "again.data"), "%s is refused when it is packed anew: %s", path, said.err);
	check(!model.is_ours || !strcmp(said.out, seed->shown), "%s differs when it is packed anew", path);
	buf_free(&bytes);
	model_free(&model);
}

int __wrap_main(int argc, char **argv)
{
	if (argc < 4 || !value_of(argv[1], "fuzz"))
		return __real_main(argc, argv);
	check(setlocale(LC_CTYPE, "C.UTF-8"), "there is no locale C.UTF-8");
	if (!strcmp(argv[1], "fuzz-crash"))
		return fuzz_crash(atol(argv[2]), argv[3]);
	mkdir("mutant", 0700);
	nr_seeds = argc - 3;
	seeds = xcalloc(nr_seeds, sizeof(*seeds));
	for (u32 i = 0; i < nr_seeds; i++)
		load_seed(&seeds[i], argv[3 + i]);
	while (next_round(atol(argv[2]), "read", "found faulty"))
		play_round();
	return EXIT_SUCCESS;
}
