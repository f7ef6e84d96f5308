# Builds $(OUT)/<variant>/libze_intel_gpu.so.1. Every variant but "good" has that fault on all its cards.
OUT ?= build
# The folder of Intel's OpenCL CPU runtime (libintelocl.so) on the machine that will load the driver.
OPENCL_RUNTIME ?= /opt/intel/oneapi/compiler/latest/lib

VARIANTS := good wrong hang slow
CXXFLAGS += -std=c++20 -O1 -Wall -Wextra -Wno-missing-field-initializers -fPIC -fvisibility=hidden
OBJECTS := $(patsubst %.cpp,$(OUT)/%.o,$(filter-out built_in_fault.cpp,$(wildcard *.cpp)))

all: $(VARIANTS:%=$(OUT)/%/libze_intel_gpu.so.1)

$(OUT)/%.o: %.cpp $(wildcard *.h)
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c $< -o $@

# nodelete: the OpenCL runtime's threads outlive the loader's dlclose.
$(OUT)/%/libze_intel_gpu.so.1: built_in_fault.cpp $(OBJECTS)
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -DBUILT_IN_FAULT='"$*"' -shared $^ -o $@ \
		-Wl,-soname,$(@F) -Wl,-z,nodelete -Wl,-z,defs -Wl,--disable-new-dtags -Wl,-rpath,$(OPENCL_RUNTIME)

.SECONDARY:
