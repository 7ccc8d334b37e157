/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_SAVED_H
#define FUZZ_SAVED_H

#include "base/buf.h"
#include "lib/fuzz.h"
#include "perfdata/blocks.h"

/* Texts that the mutations plant. No output may have one as it is. */
#define PLANTED_LINE "\nPLANTED"
#define PLANTED_TAG "<planted>"

enum piece_kind {
	PIECE_BYTES,		/* the header, the attributes, the features, tracing data */
	PIECE_RECORDS,
	PIECE_COMPRESSED,	/* records, as perf record -z has them */
	PIECE_BLOCK,		/* records, in one of our blocks */
	PIECE_HEAD,
	PIECE_TAIL,
};

/* A part of a file, unpacked, so that a mutation gets past the checksums. */
struct piece {
	enum piece_kind kind;
	struct block_note block;
	struct buf bytes;
};

struct model {
	struct piece *pieces;
	u32 count;
	bool is_pipe;
	bool is_ours;
	u64 data_end;		/* where the features were */
};

/* The linker's and the sanitizers', for which GCC has no header. */
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
const char *__ubsan_default_options(void);
size_t __sanitizer_get_current_allocated_bytes(void);
int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const void *, size_t),
					      void (*freed)(const void *));

/* model.c */
void model_parse(struct model *model, const char *bytes, size_t length);
void model_pack(const struct model *model, struct buf *out);
void model_free(struct model *model);
void splice_bytes(struct buf *bytes, size_t at, size_t cut, const void *with, size_t length);

/* mutate.c */
void mutate_model(struct model *model);
void mutate_bytes(u8 *bytes, size_t length);

/* Many changes at once, of a kind that mostly leaves the file readable. */
void sweep_model(struct model *model);

/* texts.c */
const char *some_harm(void);
void mutate_text(struct buf *text);
void plant_text(u8 *bytes, size_t length);

/* judge.c */
enum output { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_JSON_LINES, OUTPUT_SVG, OUTPUT_BINARY };

/* What is wrong with an output, or NULL. A NUL must follow it. */
const char *judge_output(const char *bytes, size_t length, enum output form);
const char *judge_messages(const char *bytes, size_t length);

/* try.c: returns the exit status, and leaves the outputs in @said. Words have one blank between them. */
int try_command(const char *command, enum output form);

/* crash.c */
int fuzz_crash(unsigned long rounds, const char *image);

#endif
