/* Level Zero devices, opened for work. Any failed call is reported and ends the program. */
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 128
#define GROUP_SIZE 64
#define ZE(function, ...) require(#function, function(__VA_ARGS__))

typedef struct {
  ze_device_handle_t handle;
  ze_device_properties_t properties;
  char address[24];
  ze_command_list_handle_t commands;
  ze_module_handle_t module;
} Device;

static ze_driver_handle_t driver;
static ze_context_handle_t context;

static void require(const char *function, ze_result_t code) {
  if (code == ZE_RESULT_SUCCESS) return;
  printf("@error call=%s code=0x%08x\n", function, (unsigned)code);
  /* Not exit: the driver's own clean-up can hang on a lost card. */
  _Exit(1);
}

/* Whatever goes wrong from here on is put down to this card. */
static void turn_to(const Device *device) { printf("@turn card=%s\n", device->address); }

/* Reports every GPU, and returns those at `addresses`. A card with two tiles is two devices. */
static unsigned find_devices(Device *found, char **addresses) {
  ze_driver_handle_t drivers[8];
  uint32_t driver_count = 8;
  unsigned count = 0;
  ZE(zeInit, ZE_INIT_FLAG_GPU_ONLY);
  ZE(zeDriverGet, &driver_count, drivers);
  for (uint32_t d = 0; d < driver_count; d++) {
    ze_device_handle_t handles[MAX_DEVICES];
    uint32_t handle_count = MAX_DEVICES;
    ZE(zeDeviceGet, drivers[d], &handle_count, handles);
    for (uint32_t h = 0; h < handle_count; h++) {
      Device device = {.handle = handles[h], .properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES}};
      ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
      ZE(zeDeviceGetProperties, device.handle, &device.properties);
      if (device.properties.type != ZE_DEVICE_TYPE_GPU) continue;
      if (zeDevicePciGetPropertiesExt(device.handle, &pci) != ZE_RESULT_SUCCESS) memset(&pci, 0, sizeof pci);
      snprintf(device.address, sizeof device.address, "%04x:%02x:%02x.%x", pci.address.domain, pci.address.bus,
               pci.address.device, pci.address.function);
      printf("@device card=%s id=%u\n", device.address, device.properties.deviceId);
      for (char **address = addresses; *address; address++) {
        if (strcmp(*address, device.address) || count == MAX_DEVICES) continue;
        driver = drivers[d];
        found[count++] = device;
      }
    }
  }
  printf("@listed\n");
  return count;
}

static void open_devices(Device *devices, unsigned count, const char *spirv_path) {
  static uint8_t spirv[1 << 20];
  FILE *file = fopen(spirv_path, "rb");
  ze_module_desc_t module = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                             .format = ZE_MODULE_FORMAT_IL_SPIRV,
                             .inputSize = file ? fread(spirv, 1, sizeof spirv, file) : 0,
                             .pInputModule = spirv,
                             .pBuildFlags = ""};
  ze_context_desc_t description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_device_handle_t handles[MAX_DEVICES];
  for (unsigned i = 0; i < count; i++) handles[i] = devices[i].handle;
  ZE(zeContextCreateEx, driver, &description, count, handles, &context);

  for (Device *device = devices; device < devices + count; device++) {
    turn_to(device);
    ze_command_queue_group_properties_t groups[16] = {0};
    uint32_t group_count = 16;
    for (unsigned g = 0; g < 16; g++) groups[g].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    ZE(zeDeviceGetCommandQueueGroupProperties, device->handle, &group_count, groups);
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    while (queue.ordinal + 1 < group_count &&
           !(groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)) {
      queue.ordinal++;
    }
    ZE(zeCommandListCreateImmediate, context, device->handle, &queue, &device->commands);
    ZE(zeModuleCreate, context, device->handle, &module, &device->module, NULL);
  }
}

static ze_result_t try_to_allocate(const Device *device, size_t size, void **memory) {
  ze_device_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  return zeMemAllocDevice(context, &description, size, 4096, device->handle, memory);
}

static void *on_device(const Device *device, size_t size) {
  void *memory;
  require("zeMemAllocDevice", try_to_allocate(device, size, &memory));
  return memory;
}

static void *on_host(size_t size) {
  ze_host_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void *memory;
  ZE(zeMemAllocHost, context, &description, size, 4096, &memory);
  return memset(memory, 0, size);
}

static void copy(const Device *device, void *to, const void *from, size_t size) {
  ZE(zeCommandListAppendMemoryCopy, device->commands, to, from, size, NULL, 0, NULL);
}

typedef struct {
  size_t size;
  const void *value;
} Argument;
#define ARGUMENT(variable) {sizeof(variable), &(variable)}

/* Returns when the kernel has ended. `arguments` ends with an empty one. */
static void launch(const Device *device, const char *name, size_t items, const Argument *arguments) {
  ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
  ze_group_count_t groups = {(uint32_t)(items / GROUP_SIZE), 1, 1};
  ze_kernel_handle_t kernel;
  ZE(zeKernelCreate, device->module, &description, &kernel);
  ZE(zeKernelSetGroupSize, kernel, GROUP_SIZE, 1, 1);
  for (uint32_t i = 0; arguments[i].size; i++) {
    ZE(zeKernelSetArgumentValue, kernel, i, arguments[i].size, arguments[i].value);
  }
  ZE(zeCommandListAppendLaunchKernel, device->commands, kernel, &groups, NULL, 0, NULL);
  ZE(zeKernelDestroy, kernel);
}
