/* The sum that every device is set. Valid C, C++ and OpenCL C; answer.py has it once more, on purpose. */
#define ANSWER_COUNT 65536
#define DIGEST_COUNT 256

static inline unsigned scramble(unsigned x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

/* The floating-point part is exact in every rounding mode. */
static inline unsigned answer(unsigned input) {
  return scramble(input) ^ (unsigned)((float)(input & 1023u) * 3.0f + 1.0f);
}

#ifndef __OPENCL_C_VERSION__
#include <stdio.h>

static inline void fill_inputs(unsigned *inputs, unsigned seed) {
  for (unsigned i = 0; i < ANSWER_COUNT; i++) inputs[i] = scramble(seed + i);
}

static inline void report_answers(const char *card, const unsigned *outputs, unsigned seed) {
  unsigned wrong = 0, digest = 0;
  for (unsigned i = 0; i < ANSWER_COUNT; i++) wrong += outputs[i] != answer(scramble(seed + i));
  for (unsigned i = 0; i < DIGEST_COUNT; i++) digest = digest * 31u + outputs[i];
  printf("@answer card=%s wrong=%u of=%u digest=%u\n", card, wrong, ANSWER_COUNT, digest);
}
#endif
