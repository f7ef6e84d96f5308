#include "events.h"

#include <time.h>
#include <unistd.h>

namespace {

template <class Status>
ze_result_t poll(uint64_t timeout, Status status) {
  const uint64_t began = now();
  while (status() == ZE_RESULT_NOT_READY && now() - began < timeout) usleep(5000);
  return status();
}

constexpr auto kQuery = [](auto event) { return from<Event>(event)->status(); };
constexpr auto kWait = [](auto event, auto timeout) { return from<Event>(event)->wait(timeout); };
constexpr auto kReset = [](auto event) { return from<Event>(event)->reset(); };

ze_result_t queryTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *timestamp) {
  const Event &event = *from<Event>(handle);
  timestamp->global = timestamp->context = {event.started, event.ended};
  return event.status();
}

}  // namespace

uint64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000ull + time.tv_nsec;
}

ze_result_t statusOf(const Card *card) {
  return card && card->health == Health::kLost ? ZE_RESULT_ERROR_DEVICE_LOST : kSuccess;
}

ze_result_t waitUntilIdle(const Card *card, uint64_t timeout) {
  return poll(timeout, [=] { return card->health == Health::kHung ? ZE_RESULT_NOT_READY : statusOf(card); });
}

ze_result_t Event::status() const {
  if (signalled) return kSuccess;
  return statusOf(card) == kSuccess ? ZE_RESULT_NOT_READY : statusOf(card);
}

ze_result_t Event::wait(uint64_t timeout) const {
  return poll(timeout, [this] { return status(); });
}

ze_result_t Event::reset() {
  signalled = false;
  card = nullptr;
  return kSuccess;
}

TABLE(ze, EventPool, event_pool) {
  table->pfnCreate = [](auto, auto, auto, auto, auto *pool) { return handOut(pool, new Token); };
  table->pfnDestroy = destroy<Token>;
  return kSuccess;
}

TABLE(ze, Event, event) {
  table->pfnCreate = [](auto, auto, auto *event) { return handOut(event, new Event); };
  table->pfnDestroy = destroy<Event>;
  table->pfnHostSignal = [](auto event) { return from<Event>(event)->signalled = true, kSuccess; };
  table->pfnHostReset = kReset;
  table->pfnHostSynchronize = kWait;
  table->pfnQueryStatus = kQuery;
  table->pfnQueryKernelTimestamp = queryTimestamp;
  return kSuccess;
}

TABLE(ze, Fence, fence) {
  table->pfnCreate = [](auto, auto *description, auto *fence) {
    return handOut(fence, new Event{(description->flags & ZE_FENCE_FLAG_SIGNALED) != 0});
  };
  table->pfnDestroy = destroy<Event>;
  table->pfnReset = kReset;
  table->pfnHostSynchronize = kWait;
  table->pfnQueryStatus = kQuery;
  return kSuccess;
}
