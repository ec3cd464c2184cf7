/*
 * A fuzz target is a file NAME_fuzzer.c that defines LLVMFuzzerTestOneInput. The tests run it on
 * the inputs in testdata/fuzz/NAME, and .ci/fuzz.sh under libFuzzer.
 */
#ifndef TESTS_FUZZ_FUZZER_H
#define TESTS_FUZZ_FUZZER_H

#include "cases/support.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Makes a finding of a broken promise. */
#define EXPECT(condition)                                                                          \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition);                     \
      abort();                                                                                     \
    }                                                                                              \
  } while (0)

/* The caller frees the data. */
static inline text_buffer read_whole_file(const char *path) {
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  text_buffer bytes = {0};
  char chunk[4096];
  do
    text_append(&bytes, chunk, fread(chunk, 1, sizeof chunk, file));
  while (!feof(file) && !ferror(file));
  fclose(file);
  return bytes;
}

#endif
