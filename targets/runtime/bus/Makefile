# PORT is udp, socketcan, qemu, or the NAME of your own port_NAME.c.
PORT = udp
NODE_PROGRAM = $(if $(filter qemu,$(PORT)),,$(BUILD)/node)
ADDRESS = $(ADDRESS_$(PORT))
ADDRESS_udp = 239.255.0.1:0
ADDRESS_qemu = exec qemu-system-arm -M mps2-an385 -display none -monitor none -nic none \
    -serial stdio -semihosting-config enable=on,target=native -kernel $(BUILD)/node.elf
# Your C file with pare_sense_NAME for each input that nodes own. Without it the host sends them.
SENSORS =

# For `make cortex-m`.
NODE = 0
CROSS = arm-none-eabi-
CROSS_CFLAGS = -mcpu=cortex-m3 -mthumb -Os

CHOICES = $(PORT) $(NODE) $(CROSS) $(CROSS_CFLAGS) $(SENSORS)
include common.mk

STRICT += $(if $(SENSORS),-DPARE_SENSORS=1)
export PARE_ADDRESS = $(ADDRESS)
export PARE_NODE_PROGRAM = $(NODE_PROGRAM)
LAUNCH = $(BUILD)/host
POSIX = $(BUILD)/posix.o $(BUILD)/port_$(PORT).o

ifeq ($(PORT),qemu)
STRICT += -DPARE_OTHER_LIBRARY
all: $(BUILD)/host $(BUILD)/node.elf
else
all: $(BUILD)/host $(BUILD)/node
endif

$(BUILD)/node: $(BUILD)/node_main.o $(BUILD)/node.o $(BUILD)/bus.o $(POSIX) $(SENSORS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -lm -o $@

$(BUILD)/host: $(BUILD)/host-host.o $(BUILD)/host-bus.o $(POSIX) $(DRIVER)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -lm -o $@

$(BUILD)/host-%.o: %.c $(HEADERS)
	$(COMPILE) -DPARE_IS_HOST -c $< -o $@

$(BUILD)/arm-%.o: %.c $(HEADERS)
	$(CROSS)gcc $(STRICT) $(CPPFLAGS) $(CROSS_CFLAGS) -ffreestanding -fstack-usage -DNODE=$(NODE) \
	    -c $< -o $@

$(BUILD)/node.elf: $(BUILD)/arm-node.o $(BUILD)/arm-bus.o $(BUILD)/arm-board.o board.ld $(SENSORS)
	$(CROSS)gcc $(CROSS_CFLAGS) -nostartfiles -T board.ld -Wl,--gc-sections \
	    -Wl,--defsym=allocated_bytes=$(ALLOCATED_BYTES) $(filter-out board.ld,$^) $(BOARD_LDLIBS) -lm -o $@

.PHONY: cortex-m
cortex-m: $(BUILD)/node.elf
	$(CROSS)size $<
	@echo "allocated_bytes: $(ALLOCATED_BYTES)"
