#include "cpu.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <sstream>

#define CL(function) reinterpret_cast<decltype(&function)>(dlsym(runtime().library, #function))

namespace cpu {
namespace {

struct Runtime {
  void *library;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  std::string problem;
};

std::mutex &lock = *new std::mutex;

Runtime &runtime() {
  static Runtime &instance = *new Runtime{};
  return instance;
}

bool start() {
  Runtime &self = runtime();
  self.library = dlopen("libintelocl.so", RTLD_LAZY | RTLD_LOCAL);
  if (!self.library) {
    self.problem = dlerror();
    return false;
  }
  cl_platform_id platform = nullptr;
  CL(clGetPlatformIDs)(1, &platform, nullptr);
  CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &self.device, nullptr);
  self.context = CL(clCreateContext)(nullptr, 1, &self.device, nullptr, nullptr, nullptr);
  self.queue = CL(clCreateCommandQueueWithProperties)(self.context, self.device, nullptr, nullptr);
  if (!self.queue) self.problem = "libintelocl.so offers no CPU device";
  return self.queue;
}

// Compiling costs several times what the rest of a check does, so the machine code is kept, as Intel's driver keeps it.
std::string cachePath(const std::vector<std::string_view> &modules) {
  const std::string folder = "/var/tmp/simulated-gpu-" + std::to_string(geteuid());
  mkdir(folder.c_str(), 0700);
  std::string all;
  for (const auto module : modules) all += module;
  return folder + "/" + std::to_string(std::hash<std::string>{}(all));
}

cl_program loadCached(const std::string &path) {
  const std::string binary = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  if (binary.empty()) return nullptr;
  const size_t size = binary.size();
  auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  cl_program program =
      CL(clCreateProgramWithBinary)(runtime().context, 1, &runtime().device, &size, &bytes, nullptr, nullptr);
  return CL(clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS ? program : nullptr;
}

void saveCached(const std::string &path, cl_program program) {
  size_t size = 0;
  CL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size, '\0');
  char *bytes = binary.data();
  CL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  const std::string draft = path + "." + std::to_string(getpid());
  if (std::ofstream(draft) << binary << std::flush) rename(draft.c_str(), path.c_str());
}

cl_program compile(const std::vector<std::string_view> &modules, std::string &log) {
  std::vector<cl_program> parts;
  for (const auto module : modules) {
    parts.push_back(CL(clCreateProgramWithIL)(runtime().context, module.data(), module.size(), nullptr));
    CL(clCompileProgram)(parts.back(), 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr);
  }
  cl_int status;
  cl_program program =
      CL(clLinkProgram)(runtime().context, 0, nullptr, "", parts.size(), parts.data(), nullptr, nullptr, &status);
  if (status == CL_SUCCESS) return program;
  std::vector<char> text(1 << 16);
  CL(clGetProgramBuildInfo)(program, runtime().device, CL_PROGRAM_BUILD_LOG, text.size() - 1, text.data(), nullptr);
  log = "simulated GPU: OpenCL error " + std::to_string(status) + "\n" + text.data();
  return nullptr;
}

cl_int setArgument(cl_kernel kernel, cl_uint index, const Argument &argument) {
  if (argument.kind != Argument::Kind::kGlobalPointer) {
    return CL(clSetKernelArg)(kernel, index, argument.size, argument.bytes.empty() ? nullptr : argument.bytes.data());
  }
  void *pointer = nullptr;
  if (argument.bytes.size() == sizeof pointer) memcpy(&pointer, argument.bytes.data(), sizeof pointer);
  return CL(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

}  // namespace

cl_program build(const std::vector<std::string_view> &modules, std::string &log) {
  const std::lock_guard guard(lock);
  static const bool started = start();
  if (!started) {
    log = "simulated GPU: " + runtime().problem;
    return nullptr;
  }
  const std::string path = cachePath(modules);
  cl_program program = loadCached(path);
  if (!program && (program = compile(modules, log))) saveCached(path, program);
  return program;
}

bool run(cl_program program, const std::string &name, const std::vector<Argument> &arguments, Extent groups,
         Extent groupSize) {
  const std::lock_guard guard(lock);
  cl_int status;
  cl_kernel kernel = CL(clCreateKernel)(program, name.c_str(), &status);
  for (cl_uint index = 0; index < arguments.size() && !status; index++) {
    status = setArgument(kernel, index, arguments[index]);
  }
  const Extent items{groups[0] * groupSize[0], groups[1] * groupSize[1], groups[2] * groupSize[2]};
  if (!status) {
    status = CL(clEnqueueNDRangeKernel)(runtime().queue, kernel, 3, nullptr, items.data(), groupSize.data(), 0, nullptr,
                                        nullptr);
  }
  if (!status) status = CL(clFinish)(runtime().queue);
  CL(clReleaseKernel)(kernel);
  if (status) fprintf(stderr, "simulated GPU: kernel %s: OpenCL error %d\n", name.c_str(), status);
  return !status;
}

}  // namespace cpu
