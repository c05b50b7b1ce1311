"""Completion of commands, options and values for bash, zsh and fish."""

import re
from shlex import quote

from release.commands import Command, Option, Program

BASH = """\
_pare() {{
  local word=$2 before=$3 words= paths=
  # Bash splits --name=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  if ((COMP_CWORD == 1)); then
    words={commands}
  else
    case "${{COMP_WORDS[1]}} $before" in
{cases}
    esac
  fi
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$word"
    [[ $paths ]] && compgen -f -- "$word"
  )
  if [[ $paths ]]; then compopt -o filenames 2>/dev/null; fi
  return 0
}}
complete -F _pare pare
"""

ZSH = """\
#compdef pare
local -a commands=(
{commands}
)
if ((CURRENT == 2)); then
  _describe command commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}
esac
"""


def bash_cases(command: Command) -> list[str]:
    lines = []
    for option in command.options:
        if option.value:
            pattern = " | ".join(quote(f"{command.name} {name}") for name in option.names)
            paths = " paths=1" if option.takes_path else ""
            lines.append(f"{pattern}) words={quote(' '.join(option.words))}{paths} ;;")
    names = quote(" ".join(option.name for option in command.options))
    return [*lines, f"'{command.name} '*) [[ $word == -* ]] && words={names} || paths=1 ;;"]


def bash(program: Program) -> str:
    names = [command.name for command in program.commands]
    cases = [f"    {line}" for command in program.commands for line in bash_cases(command)]
    return BASH.format(
        commands=quote(" ".join([*names, "--help", "--version"])), cases="\n".join(cases)
    )


def zsh_specs(option: Option) -> list[str]:
    action = f"({' '.join(option.words)})" if option.words else " "
    if option.takes_path:
        action = (
            f'_alternative "names\\:name\\:{action}" "files\\:file\\:_files"'
            if option.words
            else "_files"
        )
    text = re.sub(r"([][:\\])", r"\\\1", option.help)
    repeats = "*" if option.repeats else ""
    if not option.value:
        return [f"{name}[{text}]" for name in option.names]
    joints = {option.alias: "+", option.name: "="}
    return [
        f"{repeats}{name}{joints[name]}[{text}]:{option.value}:{action}" for name in option.names
    ]


def zsh_case(command: Command) -> str:
    specs = [spec for option in command.options for spec in zsh_specs(option)]
    arguments = " \\\n    ".join(map(quote, [*specs, "*:file:_files"]))
    return f"{command.name})\n  _arguments {arguments}\n  ;;"


def zsh(program: Program) -> str:
    commands = [quote(f"{command.name}:{command.summary}") for command in program.commands]
    return ZSH.format(
        commands="\n".join(f"  {line}" for line in commands),
        cases="\n".join(map(zsh_case, program.commands)),
    )


def fish_option(command: Command, option: Option) -> list[str]:
    words = ["-n", f"__fish_seen_subcommand_from {command.name}", "-l", option.name[2:]]
    if option.alias:
        words += ["-s", option.alias[1:]]
    if option.value:
        words.append("-r" if option.takes_path else "-x")
    if option.words:
        words += ["-a", " ".join(option.words)]
    return [*words, "-d", option.help]


def fish(program: Program) -> str:
    rules = []
    for command in program.commands:
        rules.append(
            ["-n", "__fish_use_subcommand", "-f", "-a", command.name, "-d", command.summary]
        )
        rules += [fish_option(command, option) for option in command.options]
    return "".join(f"complete -c pare {' '.join(map(quote, rule))}\n" for rule in rules)
