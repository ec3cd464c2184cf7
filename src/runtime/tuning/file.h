/* A device's tuning file on disk. It is the user's data: nothing here may lose or tear it. */
#ifndef RUNTIME_TUNING_FILE_H
#define RUNTIME_TUNING_FILE_H

#include "runtime/tuning/format.h"

/*
 * Leaves `path` empty if neither `folder` nor the environment names a folder. Every release must
 * give a device the same name, or users' files are no longer found.
 */
void tuning_file_path(const char *folder, const clops_device_info *info, bool is_portable,
                      text *path);

/* As tuning_format_read. A file that does not exist holds no values. */
clops_status tuning_file_load(const char *path, device *target, text *skipped);

/* Makes the changes in the file as it is now. A dry run does all but the last step. */
clops_status tuning_file_update(const char *path, const tuning_change *changes, size_t count,
                                const clops_device_info *info, bool is_dry_run);

#endif
