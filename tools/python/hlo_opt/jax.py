"""Runs passes inside JAX's own compiler. Importing this does not import JAX."""

import contextlib
import uuid
from collections.abc import Iterator
from typing import Literal, NamedTuple

from . import _native
from ._errors import Error
from ._module import Module, Validate, check_validate
from ._passes import Math, Pass, native_steps


class Compilation(NamedTuple):
    """One module that went through the passes."""

    name: str
    changed: bool


@contextlib.contextmanager
def passes(*steps: Pass, validate: Validate = False, math: Math = "exact",
           stage: Literal["pre-scheduler", "post-scheduler"] = "pre-scheduler",
           ) -> Iterator[list[Compilation]]:
    """Runs `steps`, as `Module.run` does, on all that JAX compiles in the block, on any thread.

    Both stages come after XLA's fusion. The list that it gives grows with each compilation.
    """
    try:
        import jax
        from jax.extend import xla as hooks
    except ImportError as error:
        raise Error("hlo_opt.jax.passes needs JAX 0.10.2 or later") from error
    _native.check_steps(native_steps(steps), math)
    check_validate(validate)
    stages = {stage.name.lower().replace("_", "-"): stage for stage in hooks.PipelineStage}
    if stage not in stages:
        raise Error(f"stage must be one of {', '.join(stages)}, but is {stage!r}")
    compilations: list[Compilation] = []
    is_active = True

    def transform(proto: bytes) -> bytes | None:
        if not is_active:  # JAX registers the hook again with each backend that starts later.
            return None
        module = Module(_native.parse(proto, allow_unknown=True))
        changed = module.run(*steps, validate=validate, math=math)
        compilations.append(Compilation(module.name, changed))
        # XLA keeps the module's configuration itself, so nothing is lost.
        return module._native.proto_and_losses()[0] if changed else None

    name = f"hlo-opt-{uuid.uuid4().hex}"
    platforms = ["cpu", jax.default_backend()]
    with _apart_from_caches():
        hooks.register_hlo_module_transformation(
            transform, name=name, stage=stages[stage], platforms=platforms)
        try:
            yield compilations
        finally:
            is_active = False
            hooks.clear_hlo_module_transformation(name, stages[stage], platforms)


@contextlib.contextmanager
def _apart_from_caches() -> Iterator[None]:
    """JAX's cache keys know nothing of hooks, so no program may pass into or out of the block."""
    import jax
    from jax.experimental.compilation_cache import compilation_cache

    def start_afresh(uses_persistent_cache: bool) -> None:
        jax.config.update("jax_enable_compilation_cache", uses_persistent_cache)
        compilation_cache.reset_cache()
        jax.clear_caches()

    before = jax.config.values["jax_enable_compilation_cache"]
    start_afresh(False)
    try:
        yield
    finally:
        start_afresh(before)
