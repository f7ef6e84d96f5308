// Every kind of Level Zero memory is this process's own.
#pragma once

#include "cards.h"

// The card that holds `pointer` in its device memory, or null.
Card *cardHolding(const void *pointer);

// Change the first byte at `pointer`, if the driver allocated it.
void damage(void *pointer);

// Put the card's stuck bit, if it has one in use, back to 1.
void applyStuckBit(const Card *card);
