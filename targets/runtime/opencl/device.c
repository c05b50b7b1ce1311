#include "device.h"

#include "driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DEVICES = 64,
};

static void require(cl_int status, const char *action)
{
    if (status == CL_SUCCESS)
        return;
    pare_error("OpenCL could not %s (error %d)", action, (int)status);
    exit(EXIT_FAILURE);
}

/* Devices are numbered across all platforms, and $PARE_DEVICE picks one. */
static cl_device_id choose_device(void)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_device_id devices[MOST_DEVICES];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES && count < MOST_DEVICES; i++) {
        cl_uint found = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count, devices + count,
                       &found);
        count = count + found < MOST_DEVICES ? count + found : MOST_DEVICES;
    }
    const char *text = getenv("PARE_DEVICE");
    char *end = NULL;
    unsigned long wanted = strtoul(text ? text : "", &end, 10);
    if (wanted < count && !*end)
        return devices[wanted];
    if (count == 0)
        pare_error("there is no OpenCL device: install your device's driver, or PoCL for the CPU");
    else
        pare_error("DEVICE must be a number from 0 to %u", (unsigned)count - 1);
    exit(EXIT_FAILURE);
}

/* For the properties that are a cl_ulong or a bit field. */
static uint64_t property(cl_device_id device, cl_device_info name)
{
    cl_ulong value = 0;
    clGetDeviceInfo(device, name, sizeof value, &value, NULL);
    return value;
}

static void require_room(cl_device_id device, const char *what, uint64_t needed, uint64_t limit)
{
    char name[256] = "";
    if (needed <= limit)
        return;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    pare_error("the program needs %" PRIu64 " %s, but the device '%s' allows %" PRIu64
               ": pick another with DEVICE=n, or generate for smaller sizes or a smaller target",
               needed, what, name, limit);
    exit(EXIT_FAILURE);
}

static void require_size(cl_device_id device, size_t longest_stream)
{
    size_t most_items = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most_items, &most_items, NULL);
    require_room(device, "work-items in a group", PARE_NODES, most_items);
    require_room(device, "bytes of local memory", (uint64_t)PARE_NODES * PARE_ALLOCATED_BYTES,
                 property(device, CL_DEVICE_LOCAL_MEM_SIZE));
    require_room(device, "bytes in one buffer", longest_stream,
                 property(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
}

/*
 * Gives the options for the kernel's compiler, if the device can round as the model says. Clang
 * warns of each `&&` in OpenCL C that has a constant in it, so warnings are off.
 */
static const char *require_arithmetic(cl_device_id device)
{
    const uint64_t ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    bool is_exact = (property(device, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) == ieee;
    if (PARE_USES_F64 && property(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
        pare_error("the model uses f64, which the device lacks: pick another with DEVICE=n");
        exit(EXIT_FAILURE);
    }
    if (PARE_USES_F32 && !is_exact) {
        pare_error("the device does not round f32 as IEEE 754 does: pick another with DEVICE=n");
        exit(EXIT_FAILURE);
    }
    return is_exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

static char *read_kernel(void)
{
    FILE *file = fopen("kernel.cl", "r");
    char *text = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&text, &capacity, 0, file) < 0) {
        pare_error("cannot read kernel.cl: run the program in the folder that has it");
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return text;
}

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char *options)
{
    cl_int status = CL_SUCCESS;
    char *text = read_kernel();
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, &status);
    free(text);
    require(status, "take the kernel");
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    static char log[1 << 16];
    if (status != CL_SUCCESS && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,
                                                      sizeof log, log, NULL) == CL_SUCCESS)
        fputs(log, stderr);
    require(status, "compile the kernel");
    cl_kernel kernel = clCreateKernel(program, "pare_array", &status);
    require(status, "find the kernel");
    clReleaseProgram(program);
    return kernel;
}

/* The compiled kernel may have tighter limits than the device. */
static void require_kernel_size(cl_kernel kernel, cl_device_id device)
{
    size_t most_items = PARE_NODES;
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most_items,
                             &most_items, NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                             &local_bytes, NULL);
    require_room(device, "work-items in a group", PARE_NODES, most_items);
    require_room(device, "bytes of local memory", local_bytes,
                 property(device, CL_DEVICE_LOCAL_MEM_SIZE));
    pare_statistic("local_bytes", local_bytes);
}

static cl_mem add_argument(cl_context context, cl_kernel kernel, cl_uint position, size_t bytes)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, position == 0 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY,
                                   bytes > 0 ? bytes : 1, NULL, &status);
    require(status, "allocate a buffer");
    require(clSetKernelArg(kernel, position, sizeof buffer, &buffer), "pass a buffer");
    return buffer;
}

static void fetch(cl_command_queue queue, cl_mem buffer, void *bytes, size_t length)
{
    if (length > 0)
        require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, length, bytes, 0, NULL, NULL),
                "finish the kernel");
    clReleaseMemObject(buffer);
}

void pare_launch(const struct pare_stream *feed, const struct pare_stream *results,
                 struct pare_report *reports)
{
    const size_t items = PARE_NODES;
    cl_int status = CL_SUCCESS;
    cl_device_id device = choose_device();
    require_size(device, feed->used > results->used ? feed->used : results->used);
    char options[128];
    snprintf(options, sizeof options, "%s -DPARE_CALLS=%llu", require_arithmetic(device),
             (unsigned long long)PARE_CALLS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "open the device");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "make a queue");
    cl_kernel kernel = build_kernel(context, device, options);
    require_kernel_size(kernel, device);

    cl_mem fed = add_argument(context, kernel, 0, feed->used);
    cl_mem returned = add_argument(context, kernel, 1, results->used);
    cl_mem reported = add_argument(context, kernel, 2, items * sizeof *reports);
    if (feed->used > 0)
        require(
            clEnqueueWriteBuffer(queue, fed, CL_TRUE, 0, feed->used, feed->bytes, 0, NULL, NULL),
            "take the inputs");
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL),
            "start the kernel");
    fetch(queue, returned, results->bytes, results->used);
    fetch(queue, reported, reports, items * sizeof *reports);

    clReleaseMemObject(fed);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
