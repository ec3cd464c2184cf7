/* Describes devices, to people and in JSON. */
#ifndef CLI_DEVICES_H
#define CLI_DEVICES_H

#include <cjson/cJSON.h>
#include <clops/clops.h>
#include <stdio.h>

/* The name, type, platform and driver, on one line. */
void print_device(FILE *stream, const clops_device_info *device);

cJSON *device_to_json(size_t index, const clops_device_info *device);

/* Says on standard error, if there is one, which driver is installed but not registered. */
void print_device_advice(void);

#endif
