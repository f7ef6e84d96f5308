// Waiting for work. Work is done when it is submitted, so only a hung card makes anyone wait.
#pragma once

#include "api.h"
#include "cards.h"

// Also serves as a fence.
struct Event {
  std::atomic<bool> signalled{false};
  // The card that is to signal it.
  std::atomic<const Card *> card{nullptr};
  uint64_t started = 0, ended = 0;

  ze_result_t status() const;
  ze_result_t wait(uint64_t timeout) const;
  ze_result_t reset();
};

// In nanoseconds, as timeouts are.
uint64_t now();

ze_result_t statusOf(const Card *card);
ze_result_t waitUntilIdle(const Card *card, uint64_t timeout);
