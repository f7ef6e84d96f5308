// The conventions of the Level Zero driver interface.
#pragma once

#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <cstdio>
#include <string>

// The loader calls these getters to learn the entry points. Nothing else is exported.
#define TABLE(api, Name, type)                                                                 \
  extern "C" __attribute__((visibility("default"))) ze_result_t api##Get##Name##ProcAddrTable( \
      ze_api_version_t, [[maybe_unused]] api##_##type##_dditable_t *table)

constexpr ze_result_t kSuccess = ZE_RESULT_SUCCESS;
constexpr auto kNothingToDo = [](auto...) { return kSuccess; };

template <class Object, class Handle>
Object *from(Handle handle) {
  return reinterpret_cast<Object *>(handle);
}

template <class Handle, class Object>
ze_result_t handOut(Handle *handle, Object *object) {
  *handle = reinterpret_cast<Handle>(object);
  return kSuccess;
}

template <class Object, class Handle>
ze_result_t destroy(Handle handle) {
  delete from<Object>(handle);
  return kSuccess;
}

// For contexts and event pools, which hold no state here.
struct Token {};

template <class Properties>
void clear(Properties *properties) {
  *properties = {properties->stype, properties->pNext};
}

template <class Extension>
Extension *findExtension(const void *next, ze_structure_type_t type) {
  auto *link = static_cast<const ze_base_desc_t *>(next);
  while (link && link->stype != type) link = static_cast<const ze_base_desc_t *>(link->pNext);
  return from<Extension>(const_cast<ze_base_desc_t *>(link));
}

// Callers ask for the count first, then for that many items.
template <class Item, class Fill>
ze_result_t enumerate(uint32_t *count, Item *items, size_t available, Fill fill) {
  const bool wantsItems = items && *count;
  *count = wantsItems ? std::min<size_t>(*count, available) : available;
  for (uint32_t index = 0; wantsItems && index < *count; index++) fill(items[index], index);
  return kSuccess;
}

inline ze_result_t copyText(const std::string &text, size_t *size, char *buffer) {
  if (buffer && *size) {
    snprintf(buffer, *size, "%s", text.c_str());
  } else {
    *size = text.size() + 1;
  }
  return kSuccess;
}
