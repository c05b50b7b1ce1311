#include "simulate/data_file.h"

#include "base/files.h"
#include "simulate/npy_file.h"
#include "simulate/text_file.h"

#include <inttypes.h>
#include <string.h>

bool data_parse(struct data *data, const struct source *source, enum data_part part,
                struct diagnostics *diagnostics)
{
    if (!npy_is_file(source->text, source->length))
        return text_file_parse(data, source, part, diagnostics);
    struct npy_reader reader;
    bool is_read = npy_reader_open(&reader, data, part, source, diagnostics);
    if (is_read && reader.calls > 1) {
        report_error(diagnostics, NOWHERE,
                     "'%s' has values for %" PRId64 " calls, but only one set is needed",
                     source->path, reader.calls);
        is_read = false;
    }
    is_read = is_read && npy_reader_fill(&reader, 0, diagnostics);
    npy_reader_close(&reader);
    return is_read;
}

const struct source *data_file_read(const char *path, struct arena *arena,
                                    struct diagnostics *diagnostics)
{
    const struct source *file = file_read(path, MOST_DATA_BYTES, arena, diagnostics);
    if (!file || npy_is_file(file->text, file->length))
        return file;
    if (strncmp(file->text, "PK\3\4", 4) != 0)
        return source_as_text(file, arena, diagnostics);
    report_error(diagnostics, NOWHERE, "'%s' is an archive, such as a .npz file or a workbook",
                 path);
    report_remedy(diagnostics, "save the values with numpy.save(), or as text");
    return NULL;
}

bool data_read_constants(struct data *data, const char *path, struct diagnostics *diagnostics)
{
    const struct model *model = data->model;
    if (!path && model->given_constants)
        return data_parse(data, model->given_constants, DATA_CONSTANTS, diagnostics);
    struct arena arena = {0};
    const struct source *file =
        data_file_read(path ? path : model->constants_path, &arena, diagnostics);
    if (!file && !path)
        report_remedy(diagnostics,
                      "the model names it under 'constants_file': keep the two together");
    bool is_read = file && data_parse(data, file, DATA_CONSTANTS, diagnostics);
    arena_free(&arena);
    return is_read;
}
