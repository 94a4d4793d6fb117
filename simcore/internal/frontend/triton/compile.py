"""Compiles launches of the Triton kernels in one file, with no GPU.

Reads a request from standard input, and appends a line of JSON for each launch to
results.jsonl in the folder that is its argument. See compile.go for both.
"""

from __future__ import annotations

import ast
import dis
import json
import linecache
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import TypedDict

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import CompiledKernel
from triton.compiler.errors import CompilationError
from triton.runtime.jit import JITFunction, KernelInterface


class Value(TypedDict, total=False):
    kind: str
    text: str
    aligned: bool
    shape: list[int]
    strides: list[int]
    block: list[int]
    padding: str


class Launch(TypedDict):
    kernel: str
    arguments: list[Value]
    constants: dict[str, Value]
    options: dict[str, int]


class Parameter(TypedDict):
    name: str
    type: str
    argument: int
    default: str


class Result(TypedDict, total=False):
    folder: str
    source: str
    assembler: str
    parameters: list[Parameter]
    constants: list[str]
    refusal: str
    line: int


class Refusal(Exception):
    """A mistake whose message needs no class name before it."""


@dataclass
class OfflineDriver:
    """Answers all that a launcher asks of a GPU before it compiles."""

    target: GPUTarget

    def get_current_target(self) -> GPUTarget:
        return self.target

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0


@dataclass
class Tensor:
    """Has all that a launcher specialises a pointer on."""

    dtype: tl.dtype
    aligned: bool

    def data_ptr(self) -> int:
        return 0 if self.aligned else 1

    def element_size(self) -> int:
        return max(self.dtype.primitive_bitwidth // 8, 1)


def dtype_named(name: str) -> tl.dtype:
    dtype = getattr(tl, name, None)
    if not isinstance(dtype, tl.dtype):
        raise Refusal(f"triton.language has no type {name}")
    return dtype


def python_value(value: Value) -> object:
    kind, text = value["kind"], value.get("text", "")
    if kind in ("tensor", "descriptor"):
        tensor = Tensor(dtype_named(text), value.get("aligned", False))
        if kind == "tensor":
            return tensor
        from triton.tools.tensor_descriptor import TensorDescriptor  # which older releases lack

        padding = {"padding": value["padding"]} if "padding" in value else {}
        return TensorDescriptor(tensor, value["shape"], value["strides"], value["block"], **padding)
    parsers = {"int": int, "float": float, "str": str, "dtype": dtype_named, "bool": "true".__eq__, "none": lambda _: None}
    return parsers[kind](text)


def names(code: CodeType, operations: tuple[str, ...], nested: bool) -> Iterator[str]:
    yield from (i.argval for i in dis.get_instructions(code) if i.opname in operations)
    for constant in code.co_consts if nested else ():
        if isinstance(constant, CodeType):
            yield from names(constant, operations, nested)


class Source:
    """A Python file, of which only the statements that a kernel depends on are run.

    The rest of such a file usually needs PyTorch and a GPU, and so does autotuning.
    """

    def __init__(self, path: str, text: str) -> None:
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        sys.path[0] = str(Path(path).parent)
        self.module = sys.modules["smfarm_kernels"] = ModuleType("smfarm_kernels")
        self.module.__file__ = path
        self.tree = ast.parse(text, path)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.FunctionDef):
                node.decorator_list = [d for d in node.decorator_list if not decorator_name(d).endswith("autotune")]
        futures = [s for s in self.tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
        self.waiting = {
            s: compile(ast.Module([*futures, s], []), path, "exec", dont_inherit=True) for s in self.tree.body if s not in futures
        }

    def kernel(self, name: str) -> KernelInterface:
        functions = [s for s in self.tree.body if isinstance(s, ast.FunctionDef)]
        kernels = [f.name for f in functions if any(decorator_name(d).endswith("jit") for d in f.decorator_list)]
        if not name and len(kernels) == 1:
            name = kernels[0]
        self.define(name)
        kernel = getattr(self.module, name, None)
        if not isinstance(kernel, KernelInterface):
            problem = f"there is no kernel {name}" if name else "name one kernel"
            raise Refusal(f"{problem}; the file has {', '.join(kernels) or 'no function under @triton.jit'}")
        return kernel

    def define(self, name: str) -> None:
        needed, chosen = {name}, set()
        while more := [s for s, code in self.waiting.items() if s not in chosen and is_needed(s, code, needed)]:
            chosen.update(more)
            for statement in more:
                needed.update(names(self.waiting[statement], ("LOAD_NAME", "LOAD_GLOBAL"), nested=True))
        for statement in [s for s in self.waiting if s in chosen]:
            exec(self.waiting[statement], vars(self.module))
            del self.waiting[statement]

    def explain(self, error: BaseException) -> Result:
        """Returns the innermost cause, at the innermost line of this file."""
        line = 0
        while True:
            for frame in traceback.extract_tb(error.__traceback__):
                line = (frame.lineno or 0) if frame.filename == self.module.__file__ else line
            if isinstance(error, CompilationError):
                for f in vars(self.module).values():
                    if (jit := innermost(f)) and jit.fn.__module__ == self.module.__name__ and jit.src == error.src:
                        line = self.line_of(jit.fn.__name__) + getattr(error.node, "lineno", 1) - 1
            if error.__cause__ is None:
                break
            error = error.__cause__
        if isinstance(error, CompilationError):
            return {"refusal": error.error_message or type(error).__name__, "line": line}
        return {"refusal": str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}", "line": line}

    def line_of(self, function: str) -> int:
        return next((n.lineno for n in ast.walk(self.tree) if isinstance(n, ast.FunctionDef) and n.name == function), 1)


def decorator_name(decorator: ast.expr) -> str:
    return ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)


def is_needed(statement: ast.stmt, code: CodeType, needed: set[str]) -> bool:
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        return True
    if isinstance(statement, (ast.Expr, ast.Assign)) and ast.unparse(statement).startswith(("sys.path", "os.environ")):
        return True
    return not needed.isdisjoint(names(code, ("STORE_NAME",), nested=False))


def innermost(kernel: object) -> JITFunction | None:
    while isinstance(kernel, KernelInterface) and not isinstance(kernel, JITFunction):
        kernel = kernel.fn
    return kernel if isinstance(kernel, JITFunction) else None


def without_autotuning(kernel: KernelInterface) -> KernelInterface:
    """Removes the autotuner of a kernel that was imported from another file."""
    while isinstance(kernel, triton.runtime.Autotuner):
        kernel = kernel.fn
    if not isinstance(kernel, JITFunction):
        kernel.fn = without_autotuning(kernel.fn)
    return kernel


def save(compiled: CompiledKernel, out: Path) -> str:
    """Writes the files that Triton's cache would have, and returns their folder."""
    folder = out / compiled.hash
    folder.mkdir(exist_ok=True)
    (folder / "kernel.json").write_text(json.dumps(compiled.metadata._asdict(), default=vars))
    (folder / "kernel.ptx").write_text(compiled.asm["ptx"], encoding="utf-8")
    (folder / "kernel.cubin").write_bytes(compiled.asm["cubin"])
    return folder.name


def compile_launch(source: Source, launch: Launch, out: Path) -> Result:
    kernel = without_autotuning(source.kernel(launch["kernel"]))
    jit = innermost(kernel)
    arguments = [python_value(v) for v in launch["arguments"]]
    by_name = jit.params[len(arguments) :]
    constants = {p.name: python_value(launch["constants"][p.name]) for p in by_name if p.name in launch["constants"]}
    try:
        compiled = kernel.warmup(*arguments, grid=(1,), **constants, **launch["options"])
    except TypeError as error:
        if not str(error).startswith("dynamic_func()"):  # the launcher's own name for the kernel
            raise
        raise Refusal(f"{jit.fn.__name__}({', '.join(jit.arg_names)}){str(error).removeprefix('dynamic_func()')}") from None

    parameters: list[Parameter] = []
    for i, p in enumerate(jit.params):
        kind = compiled.src.signature[p.name]
        if kind != "constexpr":
            default = "" if i < len(arguments) else repr(constants.get(p.name, p.default) + 0)
            parameters.append({"name": p.name, "type": kind, "argument": i if i < len(arguments) else -1, "default": default})
    return {
        "folder": save(compiled, out),
        "source": jit.cache_key,
        "assembler": triton.knobs.nvidia.ptxas.path if hasattr(triton, "knobs") else "",
        "parameters": parameters,
        "constants": list(constants),
    }


def main() -> None:
    request, out = json.load(sys.stdin), Path(sys.argv[1])
    triton.runtime.driver.set_active(OfflineDriver(GPUTarget("cuda", request["arch"], 32)))
    source = None
    with open(out / "results.jsonl", "w", buffering=1, encoding="utf-8") as results:
        for launch in request["launches"]:
            try:
                source = source or Source(request["path"], request["text"])
                result = compile_launch(source, launch, out)
            except SyntaxError as error:
                result = {"refusal": f"SyntaxError: {error.msg}", "line": error.lineno if source is None else 0}
            except Exception as error:
                result = source.explain(error) if source else {"refusal": repr(error)}
            print(json.dumps(result), file=results)
            print("\f", file=sys.stderr, flush=True)  # parts the compiler's messages about each launch


main()
