// Command lists and queues. A command runs in the thread that submits it; on a lost or hung card it never completes.
#include <functional>

#include "engine.h"
#include "events.h"

namespace {

using Work = std::function<ze_result_t(Card &)>;

struct Command {
  Work work;
  Event *signal;
  std::vector<ze_event_handle_t> waits;
};

struct List {
  Card *card;
  bool immediate;
  bool synchronous;
  std::vector<Command> commands;
};

struct Queue {
  Card *card;
  bool synchronous;
};

ze_result_t execute(Card &card, const Command &command) {
  if (command.signal) {
    command.signal->signalled = false;
    command.signal->card = &card;
  }
  if (card.health != Health::kWorking) return kSuccess;
  for (const auto event : command.waits) {
    if (from<Event>(event) == command.signal) continue;
    if (const auto status = from<Event>(event)->wait(UINT64_MAX)) return status;
  }
  const uint64_t started = now();
  if (const auto status = command.work(card)) return status;
  if (command.signal) {
    command.signal->started = started;
    command.signal->ended = now();
    command.signal->signalled = card.health == Health::kWorking;
  }
  return kSuccess;
}

ze_result_t append(
    ze_command_list_handle_t handle, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits,
    Work work = [](Card &) { return kSuccess; }) {
  List &list = *from<List>(handle);
  const Command command{work, from<Event>(signal), {waits, waits + waitCount}};
  if (!list.immediate) {
    list.commands.push_back(command);
    return kSuccess;
  }
  if (const auto status = statusOf(list.card)) return status;
  if (const auto status = execute(*list.card, command)) return status;
  return list.synchronous ? waitUntilIdle(list.card, UINT64_MAX) : kSuccess;
}

ze_result_t appendCopy(ze_command_list_handle_t list, void *to, const void *source, size_t size,
                       ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  return append(list, signal, waitCount, waits, [=](Card &card) { return copy(card, to, source, size); });
}

ze_result_t appendFill(ze_command_list_handle_t list, void *to, const void *pattern, size_t patternSize, size_t size,
                       ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  const std::string bytes(static_cast<const char *>(pattern), patternSize);
  return append(list, signal, waitCount, waits, [=](Card &) {
    for (size_t at = 0; at < size; at++) static_cast<char *>(to)[at] = bytes[at % patternSize];
    return kSuccess;
  });
}

ze_result_t appendLaunch(ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t *count,
                         ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  // A copy, because the caller may set other arguments before the list runs.
  const Kernel kernel = *from<Kernel>(handle);
  return append(list, signal, waitCount, waits,
                [=, groups = *count](Card &card) { return launch(card, kernel, groups); });
}

ze_result_t executeLists(ze_command_queue_handle_t handle, uint32_t count, ze_command_list_handle_t *lists,
                         ze_fence_handle_t fence) {
  const Queue &queue = *from<Queue>(handle);
  if (const auto status = statusOf(queue.card)) return status;
  for (uint32_t index = 0; index < count; index++) {
    for (const Command &command : from<List>(lists[index])->commands) {
      if (const auto status = execute(*queue.card, command)) return status;
    }
  }
  execute(*queue.card, {[](Card &) { return kSuccess; }, from<Event>(fence)});
  return queue.synchronous ? waitUntilIdle(queue.card, UINT64_MAX) : kSuccess;
}

bool isSynchronous(const ze_command_queue_desc_t *description) {
  return description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
}

}  // namespace

TABLE(ze, CommandQueue, command_queue) {
  table->pfnCreate = [](auto, auto device, auto *description, auto *queue) {
    return handOut(queue, new Queue{from<Device>(device)->card, isSynchronous(description)});
  };
  table->pfnDestroy = destroy<Queue>;
  table->pfnExecuteCommandLists = executeLists;
  table->pfnSynchronize = [](auto queue, auto timeout) { return waitUntilIdle(from<Queue>(queue)->card, timeout); };
  return kSuccess;
}

TABLE(ze, CommandList, command_list) {
  table->pfnCreate = [](auto, auto device, auto, auto *list) {
    return handOut(list, new List{from<Device>(device)->card});
  };
  table->pfnCreateImmediate = [](auto, auto device, auto *description, auto *list) {
    return handOut(list, new List{from<Device>(device)->card, true, isSynchronous(description)});
  };
  table->pfnDestroy = destroy<List>;
  table->pfnClose = kNothingToDo;
  table->pfnReset = [](auto list) { return from<List>(list)->commands.clear(), kSuccess; };
  table->pfnHostSynchronize = [](auto list, auto timeout) { return waitUntilIdle(from<List>(list)->card, timeout); };
  table->pfnAppendBarrier = [](auto list, auto signal, auto count, auto waits) {
    return append(list, signal, count, waits);
  };
  table->pfnAppendSignalEvent = [](auto list, auto signal) { return append(list, signal, 0, nullptr); };
  table->pfnAppendWaitOnEvents = [](auto list, auto count, auto waits) { return append(list, nullptr, count, waits); };
  table->pfnAppendEventReset = [](auto list, auto event) {
    return append(list, nullptr, 0, nullptr, [=](Card &) { return from<Event>(event)->reset(); });
  };
  table->pfnAppendMemoryCopy = appendCopy;
  table->pfnAppendMemoryFill = appendFill;
  table->pfnAppendLaunchKernel = appendLaunch;
  return kSuccess;
}
