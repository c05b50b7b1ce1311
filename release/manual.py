"""The man page."""

from release.commands import Command, Program


def escaped(text: str) -> str:
    """Text that roff prints as it is, with quotes and dashes that a shell would take."""
    for plain, escape in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq")):
        text = text.replace(plain, escape)
    return "\n".join(r"\&" + line if line[:1] == "." else line for line in text.splitlines())


def section(command: Command) -> list[str]:
    lines = [f".SS {escaped(command.usage)}", escaped(command.details)]
    for option in command.options:
        names = ", ".join(rf"\fB{escaped(name)}\fR" for name in option.names)
        value = rf" \fI{escaped(option.value)}\fR" if option.value else ""
        lines += [".TP", names + value, escaped(option.help)]
    return [*lines, ".TP", "Example:", ".EX", *map(escaped, command.examples), ".EE"]


def manual(program: Program) -> str:
    lines = [
        f'.TH PARE 1 "" "pare {program.version}"',
        ".nh",
        ".ad l",
        ".SH NAME",
        r"pare \- exact memory and bus traffic of mapped loop nests",
        ".SH SYNOPSIS",
        r"\fBpare\fR \fICOMMAND\fR [\fIMODEL\fR] [\fIOPTIONS\fR]",
        ".SH DESCRIPTION",
        escaped(program.purpose),
    ]
    for command in program.commands:
        lines += [".TP", f".B {command.name}", escaped(command.summary)]
    lines.append(".SH COMMANDS")
    for command in program.commands:
        lines += section(command)
    lines += [
        ".SH EXIT STATUS",
        escaped(program.exit_statuses),
        ".SH FILES",
        r"\fIshare/pare\fR, beside the program's \fIbin\fR, has the full manual in \fIdocs\fR,",
        r"and \fImodels\fR, \fItargets\fR and \fIschemas\fR.",
    ]
    return "\n".join(lines) + "\n"
