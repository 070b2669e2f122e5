"""Calls the XLA inside jaxlib 0.10.2: its parser, printer, passes and evaluator.

jaxlib's Python API has no way to run single passes, so this goes through the symbol table of its
shared library. The object layouts here hold only for the build that run.sh installs. Nothing is
freed, and XLA aborts on many inputs, so use it from a child process.
"""

import ctypes
import functools
import subprocess
import sysconfig
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("purelib"), "jaxlib", "libjax_common.so")
OBJECT_BYTES = 1 << 14  # Room for any object that is built here.
ALIGNMENT = 64  # That of xla::Literal, the strictest.

PASS_CLASSES = {
    "algsimp": "AlgebraicSimplifier",
    "batch-dot-simplification": "BatchDotSimplification",
    "batched_gather_scatter_normalizer": "BatchedGatherScatterNormalizer",
    "batchnorm_expander": "BatchNormExpander",
    "call-inliner": "CallInliner",
    "constant_folding": "HloConstantFolding",
    "cse": "HloCSE",
    "dce": "HloDCE",
    "flatten-call-graph": "FlattenCallGraph",
    "float-normalization-bf16": "FloatNormalization",
    "gather_expander{mode=all}": "GatherExpander",
    "hlo-descheduler": "HloDescheduler",
    "logistic-expander": "LogisticExpander",
    "reshape-mover": "ReshapeMover",
    "scatter_expander": "ScatterExpander",
    "simplify-conditional": "ConditionalSimplifier",
    "simplify-sorts": "SortSimplifier",
    "simplify-while-loops": "WhileLoopSimplifier",
    "tuple-simplifier": "TupleSimplifier",
    "while-loop-constant-sinking": "WhileLoopConstantSinking",
    "zero_sized_hlo_elimination": "ZeroSizedHloElimination",
}

# What stands in for -O, repeated until nothing changes.
SIMPLIFIERS = """call-inliner flatten-call-graph zero_sized_hlo_elimination algsimp simplify-sorts
tuple-simplifier while-loop-constant-sinking simplify-while-loops simplify-conditional
reshape-mover constant_folding cse dce""".split()
MOST_ROUNDS = 25

# How each symbol starts.
SYMBOLS = {
    "parse": "xla::ParseAndReturnUnverifiedModule(",
    "config": "xla::HloModuleConfig::HloModuleConfig()",
    "print": "xla::HloModule::ToString[abi:cxx11]() const",
    "print_with": "xla::HloModule::ToString[abi:cxx11](xla::HloPrintOptions const&) const",
    "print_options": "xla::HloPrintOptions::Default()::options",
    "cleanup": "xla::HloModule::Cleanup()",
    "entry": "xla::HloModule::entry_computation() const",
    "run": "xla::HloPassInterface::Run(xla::HloModule*,",
    "pipeline": "xla::HloPassPipeline::HloPassPipeline(",
    "add_inliner": "xla::CallInliner& xla::HloPassPipeline::AddPass<xla::CallInliner>()",
    "evaluator": "xla::HloEvaluator::HloEvaluator(long)",
    "evaluate": "xla::HloEvaluator::Evaluate(xla::HloComputation const&,",
    "literal_text": "xla::LiteralBase::ToString[abi:cxx11]() const",
    "float_support": "vtable for xla::FloatSupport",
    "proto": "xla::HloModuleProto::HloModuleProto(google::protobuf::Arena*)",
    "parse_proto": "google::protobuf::MessageLite::ParseFromString(std::basic_string_view",
    "serialize": "tsl::SerializeToStringDeterministic(",
    "to_proto": "xla::HloModule::ToProto(xla::HloModuleProto*, xla::HloProtoOptions) const",
    "from_proto": "xla::HloModule::CreateFromProto(xla::HloModuleProto const&, "
                  "xla::HloModuleConfig const&, bool,",
    "config_from_proto": "xla::HloModule::CreateModuleConfigFromProto(",
    "debug_options": "xla::DefaultDebugOptionsIgnoringFlags()",
} | {name: f"vtable for xla::{kind}" for name, kind in PASS_CLASSES.items()}


class XlaError(Exception):
    """XLA returned an error."""


@functools.cache
def addresses() -> dict[str, int]:
    """Loads the library, and finds each of SYMBOLS in it."""
    table = subprocess.check_output(["nm", "--demangle", "--defined-only", LIBRARY], text=True)
    starts = tuple(SYMBOLS.values())
    lines = [line for line in table.splitlines() if line.startswith(starts, 19)]
    symbols = [(line[19:], int(line[:16], 16)) for line in lines]
    symbols.sort(key=lambda symbol: len(symbol[0]))  # A function comes before its lambdas.
    base = load_word(ctypes.CDLL(str(LIBRARY))._handle)  # link_map::l_addr
    return {
        key: base + next(offset for name, offset in symbols if name.startswith(start))
        for key, start in SYMBOLS.items()
    }


LIBC = ctypes.CDLL(None)
LIBC.calloc.restype = ctypes.c_uint64
RETURN_FALSE = ctypes.CFUNCTYPE(ctypes.c_bool)(lambda: False)
RETURN_FALSE_ADDRESS = ctypes.cast(RETURN_FALSE, ctypes.c_void_p).value or 0


def allocate(data: bytes = b"") -> int:
    size = max(OBJECT_BYTES, len(data)) + 2 * ALIGNMENT
    address: int = LIBC.calloc(ctypes.c_size_t(size), ctypes.c_size_t(1))
    address += -address % ALIGNMENT
    ctypes.memmove(address, data, len(data))
    return address


def load_word(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def load_string(address: int) -> bytes:
    return ctypes.string_at(load_word(address), load_word(address + 8))


def store_words(address: int, *words: int) -> None:
    (ctypes.c_uint64 * len(words)).from_address(address)[:] = list(words)


def make_string(address: int) -> int:
    store_words(address, address + 16)  # An empty std::string points at its own buffer.
    return address


def call(function: str, *words: int) -> int:
    signature = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint64] * len(words))
    return int(signature(addresses()[function])(*words))


def call_for_object(function: str, *words: int) -> int:
    result = allocate()
    call(function, result, *words)
    return result


def value_of(status_or: int, alignment: int = 8) -> int:
    status = load_word(status_or)
    if status == 1:
        return status_or + alignment
    if status & 1:
        raise XlaError(f"status {status >> 2}")
    raise XlaError(load_string(status + 8).decode(errors="replace"))


def store_simplifier_defaults(options: int) -> None:
    """Writes a default AlgebraicSimplifierOptions, whose two callbacks stay empty."""
    ctypes.memmove(options + 64, bytes([0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1, 1, 1, 0]), 15)
    store_words(options + 80, 4)
    ctypes.memmove(options + 88, bytes([1, 1, 0, 0]), 4)
    for offset in (96, 112):
        ctypes.c_double.from_address(options + offset).value = 2.0
    ctypes.memmove(options + 120, bytes([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0]), 12)
    make_string(options + 136)


def make_pass(name: str) -> int:
    """A pass with its default options."""
    instance = allocate()
    if name == "call-inliner":
        call("pipeline", instance, make_string(allocate()), 0)
        return call("add_inliner", instance)
    store_words(instance, addresses()[name] + 16)
    if name == "batchnorm_expander":
        ctypes.memset(instance + 8, 1, 3)
    elif name == "algsimp":
        store_simplifier_defaults(instance + 8)
    elif name == "flatten-call-graph":
        store_words(instance + 32, RETURN_FALSE_ADDRESS, RETURN_FALSE_ADDRESS)
    elif name == "float-normalization-bf16":
        support = allocate()
        bf16, f32 = 16, 11
        store_words(support, addresses()["float_support"] + 16, bf16 | f32 << 32)
        store_words(instance + 8, support)
        make_string(instance + 16)
    elif name == "cse":
        for manager in (32, 64, 96):  # Three empty absl::AnyInvocable.
            store_words(instance + manager, RETURN_FALSE_ADDRESS)
    return instance


class Module:
    def __init__(self, address: int) -> None:
        self.address = address

    @classmethod
    def from_text(cls, text: bytes) -> "Module":
        config = call_for_object("config")
        options = allocate(bytes([1, 1, 0]))
        parsed = call_for_object("parse", len(text), allocate(text), config, options)
        return cls(load_word(value_of(parsed)))

    @classmethod
    def from_proto(cls, data: bytes) -> "Module":
        proto = call_for_object("proto", 0)
        if not call("parse_proto", proto, len(data), allocate(data)) & 1:
            raise XlaError("not a binary HloModuleProto")
        config = call_for_object("config_from_proto", proto, call_for_object("debug_options"), 0)
        made = call_for_object("from_proto", proto, value_of(config), 1, allocate(), 1, 0)
        return cls(load_word(value_of(made)))

    def proto(self) -> bytes:
        proto, data = call_for_object("proto", 0), make_string(allocate())
        call("to_proto", self.address, proto, 0x0100, 0)  # The default HloProtoOptions.
        call("serialize", proto, data)
        return load_string(data)

    def text_with_constants(self) -> bytes:
        """This copies the options that text() makes at its first call."""
        options = allocate(ctypes.string_at(addresses()["print_options"], 56))
        ctypes.memset(options + 20, 1, 1)
        return load_string(call_for_object("print_with", self.address, options))

    def text(self) -> bytes:
        return load_string(call_for_object("print", self.address))

    def run(self, name: str) -> bool:
        """Runs one pass, and says whether it changed the module."""
        all_threads = allocate(b"\1")  # An empty flat_hash_set.
        result = value_of(call_for_object("run", make_pass(name), self.address, all_threads))
        call("cleanup", self.address)
        return bool(load_word(result) & 1)

    def simplify(self) -> None:
        self.run("hlo-descheduler")  # Several simplifiers abort on a scheduled module.
        for _ in range(MOST_ROUNDS):
            if not any([self.run(name) for name in SIMPLIFIERS]):
                break

    def evaluate(self) -> bytes:
        """The printed value of an entry computation that has no parameters."""
        evaluator = call_for_object("evaluator", 100_000)
        result = call_for_object("evaluate", evaluator, call("entry", self.address), 0, 0)
        return load_string(call_for_object("literal_text", value_of(result, ALIGNMENT)))
