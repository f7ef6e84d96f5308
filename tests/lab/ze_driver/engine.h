// What a card does with a kernel or a copy, faults included.
#pragma once

#include "api.h"
#include "cards.h"
#include "kernels.h"

ze_result_t launch(Card &card, const Kernel &kernel, ze_group_count_t groups);
ze_result_t copy(Card &card, void *to, const void *source, size_t size);
