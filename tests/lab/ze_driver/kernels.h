#pragma once

#include "cpu.h"

struct Kernel {
  cl_program program;
  std::string name;
  std::vector<cpu::Argument> arguments;
  cpu::Extent groupSize{1, 1, 1};
};
