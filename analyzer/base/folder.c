#include "base/folder.h"

#include "base/files.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_NAME ".pare-files"

enum {
    MOST_FILE_BYTES = 256 << 20,
    CHECKSUM_DIGITS = 16,
};

struct writer {
    const char *path;
    struct diagnostics *diagnostics;
    struct folder wanted; /* the caller's files, and the list */
    struct folder listed; /* the earlier list: names, with checksums as their texts */
    struct temporary_name staging;
    struct arena arena;
};

/* Gives the number of files if there is none of that name. */
static size_t position_of(const struct folder *folder, const char *name)
{
    size_t at = 0;
    while (at < folder->count && strcmp(folder->files[at].name, name) != 0)
        at++;
    return at;
}

void folder_put(struct folder *folder, const char *name, const char *text)
{
    size_t at = position_of(folder, name);
    if (at == folder->count)
        folder->files = resize(folder->files, ++folder->count, sizeof *folder->files);
    folder->files[at] = (struct folder_file){name, text};
}

void folder_drop(struct folder *folder, const char *name)
{
    size_t at = position_of(folder, name);
    if (at < folder->count)
        folder->files[at] = folder->files[--folder->count];
}

const char *folder_get(const struct folder *folder, const char *name)
{
    size_t at = position_of(folder, name);
    return at < folder->count ? folder->files[at].text : NULL;
}

void folder_free(struct folder *folder)
{
    free(folder->files);
    arena_free(&folder->arena);
}

static const char *checksum_text(struct writer *writer, const char *text)
{
    return arena_format(&writer->arena, "%0*" PRIx64, CHECKSUM_DIGITS, hash_text(HASH_START, text));
}

static const char *path_of(struct writer *writer, const char *name)
{
    return arena_format(&writer->arena, "%s/%s", writer->path, name);
}

static bool exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

/* NULL unless it is a plain text file, which a link is not. */
static const char *present_text(struct writer *writer, const char *name)
{
    struct stat status;
    const char *path = path_of(writer, name);
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    const struct source *source =
        source_read(path, MOST_FILE_BYTES, &writer->arena, &(struct diagnostics){0});
    return source ? source->text : NULL;
}

/* Gives false if there is a file of the list's name that is no list. */
static bool read_list(struct writer *writer)
{
    const char *text = present_text(writer, LIST_NAME);
    if (!text)
        return !exists(path_of(writer, LIST_NAME));
    char *rest = NULL;
    for (char *line = strtok_r(arena_format(&writer->arena, "%s", text), "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        if (strspn(line, "0123456789abcdef") != CHECKSUM_DIGITS || line[CHECKSUM_DIGITS] != ' ' ||
            strchr(line, '/'))
            return false;
        line[CHECKSUM_DIGITS] = 0;
        folder_put(&writer->listed, line + CHECKSUM_DIGITS + 1, line);
    }
    return true;
}

static bool is_as_written(struct writer *writer, const char *name)
{
    const char *checksum = folder_get(&writer->listed, name);
    const char *text = checksum ? present_text(writer, name) : NULL;
    return text && strcmp(checksum, checksum_text(writer, text)) == 0;
}

static bool may_replace(struct writer *writer, const struct folder_file *file)
{
    const char *path = path_of(writer, file->name);
    const char *text = present_text(writer, file->name);
    if (!exists(path) || is_as_written(writer, file->name) || (text && !strcmp(text, file->text)))
        return true;
    report_error(writer->diagnostics, NOWHERE,
                 folder_get(&writer->listed, file->name)
                     ? "'%s' was changed after pare wrote it, so it will not be replaced"
                     : "'%s' is in the way, and pare did not write it",
                 path);
    return false;
}

/* Lists what is to be written. Gives false after messages if something is in its way. */
static bool prepare(struct writer *writer, const struct folder *folder)
{
    bool clear = read_list(writer);
    if (!clear)
        report_error(writer->diagnostics, NOWHERE, "'%s' is not pare's list of its files",
                     path_of(writer, LIST_NAME));
    const char *list = "";
    for (size_t i = 0; i < folder->count; i++) {
        const struct folder_file *file = &folder->files[i];
        clear = may_replace(writer, file) && clear;
        folder_put(&writer->wanted, file->name, file->text);
        list = arena_format(&writer->arena, "%s%s %s\n", list, checksum_text(writer, file->text),
                            file->name);
    }
    folder_put(&writer->wanted, LIST_NAME, list);
    if (!clear)
        report_remedy(writer->diagnostics,
                      "move it away, or choose another folder with -o; nothing was written");
    return clear;
}

/* Makes the missing folders of `path`. Gives the length of the part of it that was there. */
static size_t make_folders(char *path)
{
    size_t old = strlen(path);
    for (size_t end = 1, length = old; end <= length; end++) {
        char cut = path[end];
        if (cut != '/' && cut != 0)
            continue;
        path[end] = 0;
        if (mkdir(path, 0777) == 0 && end <= old)
            old = end - 1;
        path[end] = cut;
    }
    return old;
}

static void remove_folders(char *path, size_t old)
{
    for (size_t end = strlen(path); end > old; end--) {
        if (path[end] == '/' || path[end] == 0) {
            path[end] = 0;
            rmdir(path);
        }
    }
}

static const char *staged_path(struct writer *writer, size_t file)
{
    return arena_format(&writer->arena, "%s/%s-%zu", writer->path, writer->staging.text, file);
}

static bool stage(struct writer *writer, size_t file)
{
    FILE *out = fopen(staged_path(writer, file), "wx");
    bool written = out && fputs(writer->wanted.files[file].text, out) >= 0;
    return out && fclose(out) == 0 && written;
}

/* All files are written under other names first, so that a full disk changes nothing. */
static bool stage_and_rename(struct writer *writer)
{
    bool done = true;
    for (size_t i = 0; done && i < writer->wanted.count; i++)
        done = stage(writer, i);
    for (size_t i = 0; done && i < writer->wanted.count; i++)
        done = rename(staged_path(writer, i), path_of(writer, writer->wanted.files[i].name)) == 0;
    if (done)
        return true;
    report_write_failure(writer->diagnostics, "write into", writer->path);
    for (size_t i = 0; i < writer->wanted.count; i++)
        unlink(staged_path(writer, i));
    return false;
}

static void remove_leftovers(struct writer *writer)
{
    for (size_t i = 0; i < writer->listed.count; i++) {
        const char *name = writer->listed.files[i].name;
        if (!folder_get(&writer->wanted, name) && is_as_written(writer, name))
            unlink(path_of(writer, name));
    }
}

static bool commit(struct writer *writer)
{
    sigset_t before = signals_block();
    char *path = arena_format(&writer->arena, "%s", writer->path);
    size_t old = make_folders(path);
    bool done = stage_and_rename(writer);
    if (done)
        remove_leftovers(writer);
    else
        remove_folders(path, old);
    signals_restore(before);
    return done;
}

bool folder_write(const struct folder *folder, const char *path, struct diagnostics *diagnostics)
{
    if (!*path) {
        report_error(diagnostics, NOWHERE, "the name of the output folder is empty");
        return false;
    }
    struct writer writer = {.path = path, .diagnostics = diagnostics, .staging = temporary_name()};
    bool done = prepare(&writer, folder) && commit(&writer);
    folder_free(&writer.wanted);
    folder_free(&writer.listed);
    arena_free(&writer.arena);
    return done;
}
