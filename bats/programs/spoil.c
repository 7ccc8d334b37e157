// SPDX-License-Identifier: GPL-2.0
/*
 * spoil SEED BITS|all FILE
 *
 * Damage a copy of memory in place: flip so many bits, or fill it with noise. Flips
 * go only to words that are not zero, as one in unused memory would test nothing.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void flip(uint64_t *words, size_t nr_words, long bits)
{
	size_t *used = malloc(nr_words * sizeof(*used)), nr_used = 0;

	if (!used)
		err(1, "malloc");
	for (size_t i = 0; i < nr_words; i++)
		if (words[i])
			used[nr_used++] = i;
	if (!nr_used)
		errx(1, "there are only zeros");
	while (bits-- > 0) {
		uint64_t *word = &words[used[lrand48() % nr_used]];

		*word ^= 1ULL << lrand48() % 64;
	}
	free(used);
}

int main(int argc, char **argv)
{
	struct stat status;
	uint32_t *halves;
	void *memory;
	int fd;

	if (argc != 4)
		errx(2, "usage: spoil SEED BITS|all FILE");
	fd = open(argv[3], O_RDWR);
	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", argv[3]);
	memory = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		err(1, "cannot map %s", argv[3]);

	srand48(atol(argv[1]));
	if (strcmp(argv[2], "all")) {
		flip(memory, status.st_size / sizeof(uint64_t), atol(argv[2]));
		return 0;
	}
	halves = memory;
	for (size_t i = 0; i < status.st_size / sizeof(*halves); i++)
		halves[i] = mrand48();
	return 0;
}
