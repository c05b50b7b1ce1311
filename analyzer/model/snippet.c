#include "model/snippet.h"

#include "model/write.h"

#include <stdlib.h>
#include <string.h>

char *model_with_mapping(const struct model *model, struct mapping mapping)
{
    mapping.name = "candidate";
    return model_write(model, &mapping, 1);
}

/* The writer puts the mappings last, and indents each level by two spaces. */
char *mapping_yaml(const struct model *model, const struct mapping *mapping)
{
    static const char heading[] = "\nmappings:\n  candidate:\n";
    char *whole = model_with_mapping(model, *mapping);
    struct memo memo;
    FILE *out = memo_open(&memo);
    for (const char *line = (char *)checked(strstr(whole, heading)) + strlen(heading); *line;) {
        size_t length = strcspn(line, "\n");
        size_t indent = strspn(line, " ") < 4 ? 0 : 4;
        fprintf(out, "%.*s\n", (int)(length - indent), line + indent);
        line += length + (line[length] != '\0');
    }
    free(whole);
    return memo_close(&memo);
}

void print_indented(const char *yaml, int indent, FILE *out)
{
    for (const char *end; (end = strchr(yaml, '\n')); yaml = end + 1)
        fprintf(out, "%*s%.*s\n", indent, "", (int)(end - yaml), yaml);
}
