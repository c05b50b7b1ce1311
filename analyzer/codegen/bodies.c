#include "codegen/bodies.h"

#include "codegen/names.h"
#include "codegen/processors.h"
#include "codegen/storage.h"
#include "codegen/values.h"

#define TEXT(...) arena_format(&printing->writer.arena, __VA_ARGS__)

static const char *const route_names[ROUTE_COUNT] = {"PARE_INPUTS", "PARE_VALUES", "PARE_RESULTS"};

const struct host_array *host_array_of(const struct action *action)
{
    const struct host_array *array = action->printing->arrays.items;
    while (array->variable != action->variable)
        array++;
    return array;
}

static const char *const *processor_names(const struct action *action)
{
    return coordinate_names(action->printing, "p");
}

static const char *const *index_names(const struct action *action)
{
    return action->statement.names + action->printing->plan->mapping->time_rank;
}

const char *action_comment(const struct action *action)
{
    static const char *const routes[ROUTE_COUNT] = {"comes from the host", "goes to its readers",
                                                    "goes to the host"};
    struct printing *printing = action->printing;
    if (action->equation)
        return TEXT("%s%s", comment_text(&printing->writer.arena, action->equation->text),
                    action->transfer ? ", straight to the host" : "");
    const char *subscripts = "";
    for (int i = 0; i < action->variable->rank; i++)
        subscripts = TEXT("%s%s%s", subscripts, i ? "," : "[", index_names(action)[i]);
    return TEXT("%s%s%s %s.", action->variable->name, subscripts, *subscripts ? "]" : "",
                routes[action->transfer->route]);
}

/* Compilers vectorize a sum in a local variable, but not one in static memory. */
static bool is_local_buffer(const struct printing *printing, int buffer)
{
    return printing->walker == WALKER_ARRAY && printing->grid.length == 1 &&
           printing->plan->buffers[buffer].shape.axis_count == 0;
}

void write_local_buffers(struct printing *printing)
{
    const struct plan *plan = printing->plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (!is_local_buffer(printing, i))
            continue;
        const char *name = buffer_name(&printing->writer, plan, i);
        write_line(&printing->writer, "%s %s = 0; /* stands in for its cell, in a register */",
                   type_facts[plan->buffers[i].type].c_name, name);
        write_line(&printing->writer, "(void)%s;", name);
    }
}

static const char *access_text(struct printing *printing, const char *const *processor,
                               struct access access, struct rings *rings)
{
    if (is_local_buffer(printing, access.buffer))
        return buffer_name(&printing->writer, printing->plan, access.buffer);
    return TEXT("%s%s", memory_text(printing, processor),
                cell_text(&printing->writer, printing->plan, access.buffer, access.cell, rings));
}

static const char *operand_text(const struct action *action, const struct operand *operand,
                                struct rings *rings)
{
    struct printing *printing = action->printing;
    const char *const *processor = processor_names(action);
    if (!operand->is_own)
        return access_text(printing, processor, operand->own.cell ? operand->own : operand->copy,
                           rings);
    return TEXT("(%s ? %s : %s)", index_text(&printing->writer, operand->is_own),
                access_text(printing, processor, operand->own, NULL),
                access_text(printing, processor, operand->copy, NULL));
}

/* Reads each operand into a variable of its own, and gives the right side in those. */
static const char *write_operands(const struct action *action, struct rings *rings)
{
    struct printing *printing = action->printing;
    struct writer *writer = &printing->writer;
    const struct equation *equation = action->equation;
    const char **names = arena_allocate(&writer->arena, equation->dependence_count, sizeof *names);
    for (int i = 0; i < equation->dependence_count; i++) {
        const struct variable *variable = equation->dependences[i].variable;
        names[i] = TEXT("read%d_%s", i + 1, variable->name);
        write_line(writer, "const %s %s = %s;", type_facts[variable->type].c_name, names[i],
                   operand_text(action, &action->operands[i], rings));
    }
    struct capture capture;
    capture_start(writer, &capture);
    value_print(writer->out, printing->plan->model, equation, names, index_names(action));
    return capture_finish(writer, &capture);
}

static const char *host_text(const struct action *action)
{
    struct printing *printing = action->printing;
    return TEXT("%s[%s]", host_array_of(action)->name,
                index_text(&printing->writer, action->host_offset));
}

/* The value that the sender sends. */
static const char *write_source(const struct action *action, struct rings *rings)
{
    if (action->variable->is_input)
        return host_text(action);
    if (action->equation)
        return write_operands(action, rings);
    return access_text(action->printing, processor_names(action), action->own, rings);
}

/* Declares `value`, which has the value if this walker sends it. */
static void write_value(const struct action *action, struct rings *rings)
{
    struct printing *printing = action->printing;
    struct writer *writer = &printing->writer;
    const char *type = type_facts[action->variable->type].c_name;
    bool may_send = printing->walker == WALKER_ARRAY ||
                    (printing->walker == WALKER_HOST) == action->variable->is_input;
    if (!may_send) {
        write_line(writer, "%s value = 0;", type);
    } else if (printing->walker != WALKER_NODE || printing->plan->mapping->processor_rank == 0) {
        write_line(writer, "%s value = %s;", type, write_source(action, rings));
    } else {
        write_line(writer, "%s value = 0;", type);
        write_open(writer, "if (%s)", is_this_node_text(printing, processor_names(action)));
        write_line(writer, "value = %s;", write_source(action, NULL));
        write_close(writer);
    }
}

static void write_move(const struct action *action)
{
    struct printing *printing = action->printing;
    struct writer *writer = &printing->writer;
    const char *route = route_names[action->transfer->route];
    if (printing->walker == WALKER_ARRAY) {
        write_line(writer, "PARE_COUNT(%s);", route);
        return;
    }
    const char *sender = action->variable->is_input
                             ? number_text(writer, printing->plan->processor_count)
                             : processor_number_text(printing, processor_names(action));
    write_line(writer, "if (!node->in_message)");
    write_line(writer, "    message_begin(node, %s, %s);", sender, route);
    write_line(writer, "PARE_MOVE(%s, %s, value);", route,
               type_facts[action->variable->type].c_name);
}

static void write_effects(const struct action *action, struct rings *rings)
{
    struct writer *writer = &action->printing->writer;
    if (!action->transfer) {
        const char *value = write_operands(action, rings);
        write_line(writer, "%s = %s;",
                   access_text(action->printing, processor_names(action), action->own, rings),
                   value);
        return;
    }
    write_value(action, rings);
    write_move(action);
    if (action->host_offset && action->transfer->route == ROUTE_RESULTS)
        write_line(writer, "%s = value;", host_text(action));
    for (int i = 0; i < action->delivery_count; i++)
        write_loops(writer, action->deliveries[i].loops, &(struct loop_style){0});
}

/* The processor's coordinates come first, but only the text that follows tells which are needed. */
void write_action(const struct statement *statement, struct rings *rings)
{
    const struct action *action = (const struct action *)statement;
    struct writer *writer = &action->printing->writer;
    const char *const *names = processor_names(action);
    bool is_here = !action->transfer && action->printing->walker == WALKER_NODE;
    int rank = action->place ? isl_ast_expr_list_size(action->place) : 0;
    for (int i = 0; i < rank; i++)
        index_declare(writer, names[i], coordinate_size(action->printing, i));
    struct capture capture;
    capture_start(writer, &capture);
    write_effects(action, rings);
    const char *effects = capture_finish(writer, &capture);
    for (int i = 0; i < rank; i++) {
        isl_ast_expr *coordinate = isl_ast_expr_list_get_at(action->place, i);
        if (has_word(effects, names[i]))
            write_line(writer, "const pare_index %s = %s;", names[i],
                       is_here ? coordinate_names(action->printing, "me")[i]
                               : index_text(writer, coordinate));
        isl_ast_expr_free(coordinate);
    }
    fputs(effects, writer->out);
}

void write_delivery(const struct statement *statement, struct rings *rings)
{
    const struct delivery *delivery = (const struct delivery *)statement;
    write_line(&delivery->printing->writer, "%s = value;",
               access_text(delivery->printing, statement->names, delivery->access, rings));
}
