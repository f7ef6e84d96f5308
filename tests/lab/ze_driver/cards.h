// The simulated cards that this process sees, and what is wrong with them.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

constexpr uint64_t kTileMemory = 64 << 20;

enum class Health { kWorking, kLost, kHung };

struct Card {
  std::string address;
  uint32_t deviceId;
  unsigned tiles;
  bool integrated;
  std::atomic<Health> health{Health::kWorking};
  std::atomic<uint64_t> allocated{0};

  // Is the fault built in, or named in /var/lib/simulated-gpu/<address>? README.md lists them.
  bool has(const std::string &fault) const;
};

// What Level Zero calls a device: a whole card or one of its tiles.
struct Device {
  Card *card;
  unsigned tile = 0;
  Device *parent = nullptr;
  std::vector<Device *> subDevices;

  uint64_t memory() const { return kTileMemory * (subDevices.empty() ? 1 : subDevices.size()); }
};

// In the order and the shape that ZE_AFFINITY_MASK and ZE_FLAT_DEVICE_HIERARCHY ask for.
const std::vector<Device *> &visibleDevices();
