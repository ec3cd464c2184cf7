#!/usr/bin/env python3
"""Lists what the headers and the library promise, and holds that against a baseline.

A promise is a line. Each of the baseline's must still be made; the members after a `|` may grow.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# The library allocates these, so they may grow at the end, as may those that begin with `size`.
OWNED_BY_THE_LIBRARY = {"clops_parameter", "clops_profile_record"}

HEADING = "# Written by .ci/abi.sh --update. docs/guarantees.md explains it.\n"


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def every_header(include: Path) -> str:
    return "".join(f'#include "{path}"\n' for path in sorted(include.rglob("*.h")))


def declarations(include: Path) -> list[Node]:
    """The headers' own, by Clang's reading."""

    def read(source: str) -> list[Node]:
        dump = ["clang", "-fsyntax-only", "-Xclang", "-ast-dump=json", f"-I{include}", "-xc", "-"]
        return list(json.loads(output_of(*dump, given=source))["inner"])

    standard = '#include "clops/export.h"\n'
    return read(standard + every_header(include))[len(read(standard)) :]


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def type_of(node: Node) -> str:
    return re.sub(r"\(unnamed .*\)", "{}", node["type"]["qualType"])


def printing(text: str, *numbers: str) -> str:
    """A C statement that prints a line, with a number in place of each %lld."""
    values = "".join(f", (long long)({number})" for number in numbers)
    return f"printf({json.dumps(text + chr(10))}{values});\n"


def print_fields(struct: str, record: Node, path: str = "") -> Iterator[str]:
    nested: Node = {}
    for child in record.get("inner", []):
        if child["kind"] == "RecordDecl":
            nested = child
        elif child["kind"] == "FieldDecl":
            field = path + child["name"]
            yield printing(
                f"{struct}.{field} at %lld, %lld bytes: {type_of(child)}",
                f"offsetof({struct}, {field})",
                f"sizeof((({struct} *)0)->{field})",
            )
            if "{}" in type_of(child):
                yield from print_fields(struct, nested, field + ".")


def print_struct(record: Node) -> Iterator[str]:
    struct = f"{record['tagUsed']} {record['name']}"
    fields = [field["name"] for field in children(record, "FieldDecl")]
    yield from print_fields(struct, record)
    if fields[0] == "size" or record["name"] in OWNED_BY_THE_LIBRARY:
        # A later field in the padding would leave `size` as it is.
        end = f"offsetof({struct}, {fields[-1]}) + sizeof((({struct} *)0)->{fields[-1]})"
        padding = f"sizeof({struct}) - ({end})" if fields[0] == "size" else "0"
        yield f"if ({padding} == 0) " + printing(f"{struct} can grow")
    else:
        yield printing(f"{struct} has {len(fields)} fields, %lld bytes", f"sizeof({struct})")


def print_declaration(node: Node) -> Iterator[str]:
    name = node.get("name", "")
    if node["kind"] == "FunctionDecl":
        parameters = ", ".join(each.get("name", "") for each in children(node, "ParmVarDecl"))
        yield printing(f"function {name}({parameters}): {type_of(node)}")
    elif node["kind"] == "EnumDecl":
        for member in children(node, "EnumConstantDecl"):
            yield printing(f"enum {name or '{}'}: {member['name']} = %lld", member["name"])
    elif node["kind"] == "TypedefDecl":
        yield printing(f"typedef {name}: {type_of(node)}")
    elif node.get("completeDefinition"):
        yield from print_struct(node)


def macros(include: Path) -> Iterator[str]:
    """Those that stand for values. Include guards and the version's numbers are no promise."""
    defined = output_of("cc", "-E", "-dM", f"-I{include}", "-xc", "-", given=every_header(include))
    for line in defined.splitlines():
        if re.fullmatch(r"#define CLOPS_(?!VERSION_)\S+ .+", line):
            yield "macro" + line.removeprefix("#define")


def run_program(source: str, include: Path, library: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lclops"]
        output_of("cc", f"-I{include}", "-xc", "-", "-o", program, *linking, given=source)
        return output_of(program).splitlines()


def exported(*library: str | Path) -> set[str]:
    listing = output_of("nm", "--defined-only", "--extern-only", *library)
    return {line.split()[2] for line in listing.splitlines() if len(line.split()) == 3}


def symbol_faults(nodes: list[Node], library: Path) -> Iterator[str]:
    """Both libraries export the declared functions and nothing else, all under one prefix."""
    declared = {node["name"] for node in nodes if node["kind"] == "FunctionDecl"}
    yield from (f"{name} lacks the prefix" for name in declared if not name.startswith("clops_"))
    for file, options in (("libclops.so", ["--dynamic"]), ("libclops.a", [])):
        symbols = exported(*options, library / file)
        yield from (f"{file} does not export {name}" for name in declared - symbols)
        yield from (f"{file} exports {name}, which no header has" for name in symbols - declared)


def promises(nodes: list[Node], include: Path, library: Path) -> list[str]:
    body = "".join(statement for node in nodes for statement in print_declaration(node))
    layouts = f"{every_header(include)}#include <stdio.h>\nint main(void) {{\n{body}}}\n"
    operators = (Path(__file__).parents[2] / "tests/abi/operators.c").read_text()
    dynamic = output_of("objdump", "-p", library / "libclops.so")
    return sorted(
        [
            *(f"soname {name}" for name in re.findall(r"SONAME\s+(\S+)", dynamic)),
            *(f"header {path.relative_to(include)}" for path in include.rglob("*.h")),
            *macros(include),
            *run_program(layouts, include, library),
            *run_program(operators, include, library),
        ]
    )


def broken(old: list[str], new: list[str]) -> list[str]:
    def parts(line: str) -> tuple[str, set[str]]:
        fixed, _, members = line.partition(" |")
        return fixed, set(members.split())

    made = dict(map(parts, new))
    return [
        line
        for line, (fixed, members) in zip(old, map(parts, old), strict=True)
        if fixed not in made or not members <= made[fixed]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", type=Path, help="the folder that holds clops/")
    parser.add_argument("library", type=Path, help="the folder of libclops.so and libclops.a")
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--update", action="store_true", help="rewrite the baseline")
    given = parser.parse_args()
    include, library = given.include.resolve(), given.library.resolve()

    nodes = declarations(include)
    new = promises(nodes, include, library)
    old = [line for line in given.baseline.read_text().splitlines() if not line.startswith("#")]
    faults, lost = sorted(symbol_faults(nodes, library)), broken(old, new)
    for line in faults + [f"no longer true: {line}" for line in lost]:
        print(line)
    if given.update and not faults:
        given.baseline.write_text(HEADING + "".join(f"{line}\n" for line in new))
        return 0
    print(f"{len(old) - len(lost)} of {len(old)} promises hold")
    if not lost and (added := set(new) - set(old)):
        print(f"{len(added)} are new: record them with .ci/abi.sh --update")
    return 1 if faults or lost else 0


if __name__ == "__main__":
    sys.exit(main())
