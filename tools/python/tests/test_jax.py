"""With the real JAX, on four CPU devices."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import hlo_opt
from hlo_opt import ops

TABLE = np.linspace(-1, 1, 64, dtype=np.float32).reshape(8, 8)
W = np.cos(np.arange(64, dtype=np.float32)).reshape(8, 8)
X = np.sin(np.arange(32, dtype=np.float32)).reshape(4, 8)


def loss(w, x):
    with jax.named_scope("layers"):
        x, _ = jax.lax.scan(lambda h, _: (jnp.tanh(h @ w), None), x, length=3)
    return jnp.mean((x @ TABLE) ** 2)


def step(w, x):
    value, gradient = jax.value_and_grad(loss)(w, x)
    return w - 0.1 * gradient, value


def sharded_arguments(devices):
    mesh = Mesh(np.array(jax.devices()[:devices]), ("data",))
    return W, jax.device_put(X, NamedSharding(mesh, PartitionSpec("data")))


@hlo_opt.rewrite("sine", keeps="validity", fusions=True)
def sine_to_cosine(sine):
    return ops.cos(sine.operands[0])


@hlo_opt.rewrite("multiply", fusions=True)
def swap_factors(product):
    """XLA may leave nothing for -O to do, and an unchanged module is not handed back."""
    return product.operands[1] * product.operands[0]


@pytest.mark.parametrize("form", [
    lambda lowered: lowered,
    lambda lowered: lowered.compile(),
    lambda lowered: lowered.as_text(debug_info=True),
    lambda lowered: lowered.compiler_ir("hlo"),
], ids=["lowered", "compiled", "stablehlo", "computation"])
def test_keeps_constants_and_source_lines(form):
    module = hlo_opt.load(form(jax.jit(step).lower(W, X)))
    module.optimize()
    for ours, theirs in zip(module.evaluate(W, X), jax.jit(step)(W, X), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)
    assert module.instructions("tanh")[0].source == (__file__, loss.__code__.co_firstlineno + 2)
    assert module.cost(by="scope").rows[0]["key"] == "layers"


def test_loads_a_file_of_stablehlo(tmp_path):
    path = tmp_path / "sin.mlir"
    path.write_text(jax.jit(jnp.sin).lower(X).as_text(), encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_allclose(hlo_opt.load(path).evaluate(X), np.sin(X), rtol=1e-6)
    with pytest.raises(hlo_opt.Error, match="jaxlib cannot convert"):
        hlo_opt.load(path.read_text().replace("stablehlo.sine", "stablehlo.nothing"))


def test_says_to_lower_first():
    with pytest.raises(TypeError, match=r"\.lower\("):
        hlo_opt.load(jax.jit(step))


def test_takes_arrays_of_narrow_types():
    x = jnp.asarray(X, jnp.bfloat16)
    result = hlo_opt.load(jax.jit(jnp.negative).lower(x)).evaluate(x)
    np.testing.assert_array_equal(result, -np.asarray(x, np.float32))


def test_takes_random_keys():
    key, draw = jax.random.key(3), jax.jit(lambda key: jax.random.bits(key, (2,)))
    np.testing.assert_array_equal(hlo_opt.load(draw.lower(key)).evaluate(key), draw(key))


@pytest.mark.parametrize("as_text", [False, True])
def test_a_lowered_module_knows_its_devices(as_text):
    mesh, spec = Mesh(np.array(jax.devices()), ("data",)), PartitionSpec("data")
    lowered = jax.jit(jax.shard_map(
        lambda x: x + jax.lax.axis_index("data"), mesh=mesh, in_specs=spec, out_specs=spec,
    )).lower(X)
    module = hlo_opt.load(lowered.as_text() if as_text else lowered)
    module.optimize(validate="partial")
    assert "num_partitions=4" in str(module)
    with pytest.raises(hlo_opt.Error, match="several devices"):
        module.evaluate(X)


def test_a_compiled_module_knows_its_devices():
    module = hlo_opt.load(jax.jit(step).lower(*sharded_arguments(4)).compile())
    assert "num_partitions=4" in str(module)
    with pytest.raises(hlo_opt.Error, match="several devices"):
        module.evaluate(W, X[:1])


@pytest.mark.parametrize(
    "devices, stage", [(1, "pre-scheduler"), (4, "pre-scheduler"), (4, "post-scheduler")])
def test_optimizing_inside_the_compiler_keeps_the_result(devices, stage):
    arguments = sharded_arguments(devices)
    expected = jax.jit(step)(*arguments)
    with hlo_opt.jax.passes("-O", swap_factors, stage=stage) as compilations:
        actual = jax.jit(step)(*arguments)
    assert ("jit_step", True) in compilations
    for ours, theirs in zip(actual, expected):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


def test_passes_hold_in_the_block_alone_whatever_is_cached(tmp_path):
    settings = {"jax_compilation_cache_dir": str(tmp_path),
                "jax_persistent_cache_min_compile_time_secs": 0}
    old = {name: jax.config.values[name] for name in settings}
    for name, value in settings.items():
        jax.config.update(name, value)
    try:
        sine = jax.jit(lambda x: jnp.sin(x) + 1)
        for _ in range(2):
            with hlo_opt.jax.passes(sine_to_cosine):
                np.testing.assert_allclose(sine(X), np.cos(X) + 1, rtol=1e-5)
            np.testing.assert_allclose(sine(X), np.sin(X) + 1, rtol=1e-5)
            assert list(tmp_path.iterdir())
    finally:
        for name, value in old.items():
            jax.config.update(name, value)


def test_errors_reach_the_caller():
    with pytest.raises(hlo_opt.Error, match="Did you mean"), hlo_opt.jax.passes("dcee"):
        pytest.fail("the list is checked first")
    with pytest.raises(hlo_opt.Error, match="'yes'"), hlo_opt.jax.passes("dce", validate="yes"):
        pytest.fail("so are the options")
    wrong = hlo_opt.rewrite("sine", fusions=True)(sine_to_cosine.function)
    with pytest.raises(jax.errors.JaxRuntimeError, match="sine_to_cosine changed the value"):
        with hlo_opt.jax.passes(wrong, validate=True):
            jax.jit(jnp.sin)(X)
    np.testing.assert_allclose(jax.jit(jnp.sin)(X), np.sin(X), rtol=1e-6)
