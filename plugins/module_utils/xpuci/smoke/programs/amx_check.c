/* amx_check SEED: asks the kernel for AMX, then multiplies two tiles and compares with plain arithmetic. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "answer.h"

enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18, ROWS = 16, ROW_BYTES = 64 };

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA)) {
    printf("@denied errno=%d\n@done\n", errno);
    return 0;
  }
  static struct {
    uint8_t palette, first_row, reserved[14];
    uint16_t row_bytes[16];
    uint8_t rows[16];
  } shapes = {.palette = 1, .row_bytes = {ROW_BYTES, ROW_BYTES, ROW_BYTES}, .rows = {ROWS, ROWS, ROWS}};
  static int8_t left[ROWS][ROW_BYTES], right[ROWS][ROW_BYTES];
  static int32_t product[ROWS][ROWS];
  unsigned next = (unsigned)atoll(argv[1]), wrong = 0;
  for (int row = 0; row < ROWS; row++) {
    for (int at = 0; at < ROW_BYTES; at++) {
      left[row][at] = (int8_t)scramble(next++);
      right[row][at] = (int8_t)scramble(next++);
    }
  }
  /* gcc's tile intrinsics do not declare all the memory that they touch. */
  __asm__ volatile("" : : "r"(&shapes), "r"(left), "r"(right), "r"(product) : "memory");
  _tile_loadconfig(&shapes);
  _tile_zero(0);
  _tile_loadd(1, left, ROW_BYTES);
  _tile_loadd(2, right, ROW_BYTES);
  _tile_dpbssd(0, 1, 2);
  _tile_stored(0, product, ROW_BYTES);
  _tile_release();
  __asm__ volatile("" : : "r"(product) : "memory");

  /* The right tile holds its matrix four rows at a time, interleaved. */
  for (int row = 0; row < ROWS; row++) {
    for (int column = 0; column < ROWS; column++) {
      int32_t sum = 0;
      for (int k = 0; k < ROW_BYTES; k++) sum += left[row][k] * right[k / 4][column * 4 + k % 4];
      wrong += sum != product[row][column];
    }
  }
  printf("@tiles wrong=%u of=%u\n@done\n", wrong, ROWS * ROWS);
  return 0;
}
