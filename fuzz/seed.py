#!/usr/bin/env python3
"""Writes the first inputs of the targets `module` and `ptx`: seed.py TARGET CORPUS FILE..."""

import base64
import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

STRINGS = r'(?:\s*"(?:[^"\\]|\\.)*")+'


def module(text: bytes) -> Iterator[bytes]:
    """A module's text; its names and its container; and its names and its blocks, a kernel at a time."""
    yield text
    _, names, *lines, _ = text.splitlines()
    image = b"".join(map(base64.b64decode, lines))
    yield names + b"\n" + image
    _, index_line, blocks = image.split(b"\n", 2)
    index, symbols = json.loads(index_line), json.loads(names)

    def unpacked(block: dict[str, int]) -> bytes:
        return zlib.decompress(blocks[block["start"] :][: block["length"]])

    for symbol, kernel in zip(symbols["kernels"], index["kernels"]):
        # The runtime only hands the OpenCL to the driver, so a little of it will do.
        pooled = json.loads(unpacked(kernel["block"]))
        for lowering in pooled["lowerings"]:
            short = {"lowerings": [lowering], "pieces": [[[0, 2], [1, 3]]], "pool": "a;\n"}
            own = json.dumps({**symbols, "kernels": [symbol]})
            yield b"\n".join([own.encode(), unpacked(index["variables"]), json.dumps(short).encode()])


def ptx(source: bytes) -> Iterator[bytes]:
    """The constraints and the text of each `asm` statement of a preprocessed file."""
    statement = rf"asm(?:__)?\s*(?:_*volatile_*)?\s*\(({STRINGS})([^;]*);"
    for strings, operands in re.findall(statement, source.decode(errors="replace")):
        text = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', strings))
        constraints = " ".join(re.findall(r'"([=+]?\w)"', operands))
        yield f"{constraints}\n{text}".replace("\\n", "\n").replace("\\t", " ").encode()


def main(target: str, corpus: str, *files: str) -> None:
    for file in files:
        for seed in {"module": module, "ptx": ptx}[target](Path(file).read_bytes()):
            Path(corpus, f"{zlib.crc32(seed):08x}").write_bytes(seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
