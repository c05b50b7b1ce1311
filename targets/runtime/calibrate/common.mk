# What backend.mk expects.
include config.mk

BUILD = pare-build
CFLAGS ?= -O2
STRICT = -std=c99 -D_DEFAULT_SOURCE -ffp-contract=off -Wall -Wextra -pedantic
