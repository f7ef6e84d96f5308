// Runs SPIR-V on Intel's OpenCL CPU runtime, which is loaded when the first module is built.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace cpu {

struct Argument {
  enum class Kind { kValue, kGlobalPointer, kLocalMemory } kind = Kind::kValue;
  size_t size = 0;
  // Empty for local memory.
  std::string bytes;
};

using Extent = std::array<size_t, 3>;

// Link the modules into one program. Returns null, and the reason in `log`, if that fails.
cl_program build(const std::vector<std::string_view> &modules, std::string &log);

// Returns when the kernel has finished.
bool run(cl_program program, const std::string &kernel, const std::vector<Argument> &arguments, Extent groups,
         Extent groupSize);

}  // namespace cpu
