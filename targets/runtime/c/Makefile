include common.mk

LAUNCH = $(BUILD)/program

all: $(BUILD)/program

$(BUILD)/program: $(BUILD)/main.o $(BUILD)/$(NAME)_run.o $(DRIVER)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -lm -o $@
