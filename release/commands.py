"""Reads the program's own help, so that the manual and the completions follow it."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"  (?:(-\w), )?(--[\w-]+) (\S*) +(.+)")


@dataclass
class Option:
    alias: str  # "" if it has none
    name: str
    value: str  # "" for a flag
    help: str
    words: list[str]  # the values to offer

    @property
    def names(self) -> list[str]:
        return [name for name in (self.alias, self.name) if name]

    @property
    def takes_path(self) -> bool:
        return self.value in ("FILE", "DIR", "FOLDER", "TARGET")

    @property
    def repeats(self) -> bool:
        return "(repeatable)" in self.help


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    details: str
    options: list[Option]
    examples: list[str]


@dataclass
class Program:
    version: str
    purpose: str
    exit_statuses: str
    commands: list[Command]


def output(program: Path, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], encoding="utf-8")


def between(text: str, start: str, end: str = "\n\n") -> str:
    return text.split(start, 1)[1].split(end, 1)[0]


def read_option(line: str, choices: dict[str, list[str]]) -> Option:
    match = OPTION.fullmatch(line)
    if not match:
        raise ValueError(f"this line of the help is not an option: {line}")
    alias, name, value, text = match.groups("")
    return Option(alias, name, value, text, choices.get(value, choices.get(name, [])))


def read_command(program: Path, line: str, choices: dict[str, list[str]]) -> Command:
    name, summary = line.split(maxsplit=1)
    text = output(program, name, "--help")
    return Command(
        name,
        summary,
        usage=between(text, "Usage: "),
        details=between(text, "\n\n", "\n\nOptions:"),
        options=[read_option(line, choices) for line in between(text, "Options:\n").splitlines()],
        examples=[line.strip() for line in between(text, "Example:\n").splitlines()],
    )


def read_program(program: Path) -> Program:
    targets = json.loads(output(program, "targets", "--json"))["targets"]
    study = json.loads(Path("schemas/study.schema.json").read_text())
    choices = {
        "TARGET": [target["name"] for target in targets],
        "--backend": study["properties"]["backend"]["enum"],
    }
    text = output(program, "--help")
    return Program(
        version=output(program, "--version").split()[1],
        purpose=between(text, "\n\n"),
        exit_statuses=between(text, "Exit status: "),
        commands=[
            read_command(program, line, choices)
            for line in between(text, "Commands:\n").splitlines()
        ],
    )
