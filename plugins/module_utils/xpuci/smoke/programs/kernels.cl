#include "answer.h"

kernel void compute(global const uint *inputs, global uint *outputs) {
  outputs[get_global_id(0)] = answer(inputs[get_global_id(0)]);
}

kernel void write_pattern(global uint *cells, uint seed, uint flip) {
  cells[get_global_id(0)] = scramble(seed + (uint)get_global_id(0)) ^ flip;
}

kernel void count_faults(global const uint *cells, uint seed, uint flip, global uint *faults) {
  if (cells[get_global_id(0)] != (scramble(seed + (uint)get_global_id(0)) ^ flip)) atomic_inc(faults);
}

/* Eight floating-point operations a round. */
kernel void multiply_add(global float *sink, uint rounds) {
  float4 x = (float4)(0.1f, 0.2f, 0.3f, 0.4f) * (float)get_local_id(0);
  for (uint round = 0; round < rounds; round++) x = mad(x, 0.5f, 1.0f);
  sink[get_global_id(0)] = x.x + x.y + x.z + x.w;
}
