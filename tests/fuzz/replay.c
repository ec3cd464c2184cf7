/* Stands in for libFuzzer with any compiler: runs a target once on each file that is named. */
#include "fuzzer.h"

int main(int argc, char **argv) {
  EXPECT(argc > 1);
  for (int i = 1; i < argc; i++) {
    fprintf(stderr, "%s\n", argv[i]);
    text_buffer bytes = read_whole_file(argv[i]);
    LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.length);
    free(bytes.data);
  }
  return 0;
}
