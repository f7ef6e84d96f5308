// Finds the cards the way Intel's driver does: by opening render nodes, and passing over those that it cannot open.
#include "cards.h"

#include <fcntl.h>
#include <glob.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

extern const char *const kBuiltInFault;

namespace {

constexpr uint32_t kIntel = 0x8086, kArcB580 = 0xe20b;
constexpr uint32_t kTwoTileIds[] = {0x0b69, 0x0bd0, 0x0bd4, 0x0bd5, 0x0bd6, 0x0bd7, 0x0bd8};
const std::string kPciDevices = "/sys/bus/pci/devices/", kByPath = "/dev/dri/by-path/pci-";

std::string setting(const char *name) { return getenv(name) ? getenv(name) : ""; }

std::vector<std::string> matches(const std::string &pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

// A container has the real machine's sysfs, in which the simulated cards do not appear.
uint32_t pciAttribute(const std::string &address, const char *name, uint32_t inContainer) {
  uint32_t value;
  return std::ifstream(kPciDevices + address + "/" + name) >> std::hex >> value ? value : inContainer;
}

std::string addressOf(const std::string &node) {
  if (node.starts_with(kByPath)) return node.substr(kByPath.size(), strlen("0000:00:00.0"));
  const std::string name = node.substr(node.rfind('/') + 1);
  for (const auto &path : matches(kPciDevices + "*/drm/" + name)) {
    return path.substr(kPciDevices.size(), strlen("0000:00:00.0"));
  }
  // The addresses that lab.machine.addresses gives out.
  char address[32];
  snprintf(address, sizeof address, "0000:%02x:00.0", 0x1b + 0x20 * (atoi(name.c_str() + strlen("renderD")) - 128));
  return address;
}

std::vector<Card *> openCards() {
  auto nodes = matches(kByPath + "*-render");
  if (nodes.empty()) nodes = matches("/dev/dri/renderD*");
  std::vector<Card *> cards;
  for (const auto &node : nodes) {
    const std::string address = addressOf(node);
    // The node stays open, so that the process can be found as a user of the card.
    if (pciAttribute(address, "vendor", kIntel) != kIntel || open(node.c_str(), O_RDWR | O_CLOEXEC) < 0) continue;
    const uint32_t id = pciAttribute(address, "device", kArcB580);
    auto *card = new Card{address, id, std::ranges::count(kTwoTileIds, id) ? 2u : 1u, address.starts_with("0000:00:")};
    if (!card->has("wedged")) cards.push_back(card);
  }
  if (setting("ZE_ENABLE_PCI_ID_DEVICE_ORDER") != "1") {
    std::ranges::stable_partition(cards, [](const Card *card) { return !card->integrated; });
  }
  return cards;
}

bool maskAllows(const std::string &entry) {
  std::istringstream mask(setting("ZE_AFFINITY_MASK"));
  if (mask.str().empty() || mask.str() == "default") return true;
  for (std::string allowed; std::getline(mask >> std::ws, allowed, ',');) {
    if (allowed == entry) return true;
  }
  return false;
}

std::vector<Device *> findDevices() {
  const std::string hierarchy = setting("ZE_FLAT_DEVICE_HIERARCHY");
  std::vector<Device *> devices;
  unsigned index = 0;
  for (Card *card : openCards()) {
    auto *whole = new Device{card};
    if (hierarchy == "COMPOSITE") {
      const std::string entry = std::to_string(index++);
      for (unsigned tile = 0; tile < card->tiles; tile++) {
        if (maskAllows(entry) || maskAllows(entry + "." + std::to_string(tile))) {
          whole->subDevices.push_back(new Device{card, tile, whole});
        }
      }
      if (!whole->subDevices.empty()) devices.push_back(whole);
      if (whole->subDevices.size() == 1) whole->subDevices.clear();
      continue;
    }
    const bool keepsParent = hierarchy == "COMBINED" && card->tiles > 1;
    for (unsigned tile = 0; tile < card->tiles; tile++) {
      if (!maskAllows(std::to_string(index++))) continue;
      devices.push_back(new Device{card, tile, keepsParent ? whole : nullptr});
      whole->subDevices.push_back(devices.back());
    }
  }
  return devices;
}

}  // namespace

bool Card::has(const std::string &fault) const {
  std::ifstream faults("/var/lib/simulated-gpu/" + address);
  for (std::string word; faults >> word;) {
    if (word == fault) return true;
  }
  return fault == kBuiltInFault;
}

const std::vector<Device *> &visibleDevices() {
  // Never destroyed, like all state here: the SYCL runtime calls in from its exit handlers.
  static const auto *devices = new std::vector(findDevices());
  return *devices;
}
