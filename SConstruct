"""Builds pare. `./dev` calls this with the libraries of environment.yml in .env/run.

Targets: pare (the default), tools, tests, and sanitized (all three under ASan and UBSan).
Variables: strict=yes makes warnings errors, libraries=PREFIX takes the libraries from elsewhere.
"""

import os
from pathlib import Path

from SCons.Node import Node
from SCons.Script import ARGUMENTS, Alias, Default, Environment, SConsignFile

WARNINGS = (
    "-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes "
    "-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith"
).split()
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def files(folder: str, pattern: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).rglob(pattern) if path.is_file())


def embed(target: list[Node], source: list[Node], env: Environment) -> None:
    """Writes the table that analyzer/base/embedded.h declares."""
    lines = ['#include "base/embedded.h"']
    for number, node in enumerate(source):
        data = ",".join(str(byte) for byte in Path(str(node)).read_bytes() + b"\0")
        lines.append(f"static const unsigned char file{number}[] = {{{data}}};")
    lines.append("const struct embedded_file embedded_files[] = {")
    lines += [f'{{"{node}", (const char *)file{number}}},' for number, node in enumerate(source)]
    lines.append("{0, 0}};\n")
    Path(str(target[0])).write_text("\n".join(lines))


def base_environment() -> Environment:
    # The flags are written out because barvinok.pc would add -DNDEBUG and hide warnings.
    prefix = Path(ARGUMENTS.get("libraries", ".env/run")).absolute()
    env = Environment(
        ENV=os.environ,
        tools=["cc", "link", "ar"],
        CC=os.environ.get("CC", "cc"),
        CFLAGS=["-std=c11", "-g", "-ffp-contract=off", "-isystem", str(prefix / "include")],
        CPPDEFINES=["_GNU_SOURCE"],
        CPPPATH=["#analyzer", "#include", "#tests"],
        LIBPATH=[str(prefix / "lib")],
        LIBS=["barvinok", "isl", "polylibgmp", "gmp", "yaml", "json-c", "md", "m", "dl"],
        # An RPATH, unlike a RUNPATH, wins over an LD_LIBRARY_PATH with another isl in it.
        LINKFLAGS=[f"-Wl,-rpath,{prefix / 'lib'}", "-Wl,--disable-new-dtags"],
    )
    # Otherwise a function of ours would replace a library's of the same name, such as count_points.
    env.Append(CFLAGS=["-fvisibility=hidden"])
    env.Append(CFLAGS=WARNINGS + (["-Werror"] if ARGUMENTS.get("strict") == "yes" else []))
    return env


def variant(env: Environment, folder: str, embedded: list[Node]) -> dict[str, list[Node]]:
    """Declares the program, the tools and the unit tests under `folder`."""

    def objects(sources: list[str]) -> list[Node]:
        return [env.Object(f"{folder}/objects/{name[:-2]}.o", name)[0] for name in sources]

    def programs(sources: list[str], into: str, extra: list[Node], libs: list[str]) -> list[Node]:
        return [
            env.Program(
                f"{folder}/{into}/{Path(name).stem}",
                objects([name]) + extra + core,
                LIBS=libs + env["LIBS"],
            )[0]
            for name in sources
        ]

    cli = files("analyzer/cli", "*.c")
    library = objects([name for name in files("analyzer", "*.c") if name not in cli])
    library += env.Object(f"{folder}/objects/embedded.o", embedded)
    core = list(env.StaticLibrary(f"{folder}/pare", library))
    support = objects(files("tests/support", "*.c"))
    return {
        "pare": list(env.Program(f"{folder}/pare", objects(cli) + core)),
        "tools": programs(files("bench/tools", "*.c"), "tools", [], []),
        "tests": programs(files("tests/unit", "test_*.c"), "tests", support, ["cmocka"]),
    }


SConsignFile("build/.sconsign")
base = base_environment()
to_embed = files("analyzer", "*.css") + files("targets", "*")
embedded_c = base.Command("build/embedded.c", to_embed, embed)

release = base.Clone()
release.Append(CFLAGS=["-O2"])
for alias, nodes in variant(release, "build", embedded_c).items():
    Alias(alias, nodes)

sanitized = base.Clone()
sanitized.Append(CFLAGS=["-O1", "-fno-omit-frame-pointer", *SANITIZERS], LINKFLAGS=SANITIZERS)
Alias("sanitized", list(variant(sanitized, "build/sanitized", embedded_c).values()))

Default("pare")
