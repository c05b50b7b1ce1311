# backend.mk is the Makefile of a generated program. It finds the back end's tools.
include backend.mk

PAYLOAD = $(if $(filter socketcan,$(PORT)),8,1024)
SOURCES_bus = posix.c port_$(PORT).c
COMPILER_mpi = $(MPICC)
FLAGS_opencl = $(OPENCL_CFLAGS) $(OPENCL_LIBS)
START_mpi = $(MPIRUN) $(MPIFLAGS) -n 2

.DEFAULT_GOAL = run
.PHONY: run echo clean $(BUILD)/calibrate

run: $(BUILD)/calibrate
	@$(START_$(BACKEND)) $< $(PEER)

echo: $(BUILD)/calibrate
	@$< echo

clean:
	rm -rf $(BUILD)

$(BUILD)/calibrate:
	@mkdir -p $(BUILD)
	@$(or $(COMPILER_$(BACKEND)),$(CC)) $(STRICT) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
	    -DPAYLOAD=$(PAYLOAD) calibrate.c machine_$(BACKEND).c $(SOURCES_$(BACKEND)) \
	    $(FLAGS_$(BACKEND)) -lm -o $@
