/* The graphics cards that the system knows, whether or not OpenCL offers them. */
#ifndef OS_CARDS_H
#define OS_CARDS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct os_card {
  uint32_t vendor; /* PCI's number. */
  bool may_open;
  char path[32];
} os_card;

/* Where this system's OpenCL drivers come from, in whole sentences. */
extern const char os_driver_advice[];

/* Gives how many it found. */
int os_list_cards(os_card *cards, int room);

/* Whether the system holds a GPU's commands back to send them in batches, whatever the driver. */
#ifdef _WIN32
enum { OS_BATCHES_COMMANDS = 1 };
#else
enum { OS_BATCHES_COMMANDS = 0 };
#endif

#endif
