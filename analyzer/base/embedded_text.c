#include "base/embedded.h"

#include <string.h>

const char *embedded_text(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (strcmp(file->path, path) != 0)
        file++;
    return file->text;
}
