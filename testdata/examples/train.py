import jax
import jax.numpy as jnp


def layer(x, w, scale):
    with jax.named_scope("attention"):
        q, k, v = (x @ w[name] for name in "qkv")
        x = x + jax.nn.softmax(q @ k.T) @ v
    with jax.named_scope("mlp"):
        h = x @ w["up"]
        h = h * scale
        return x + (jnp.tanh(h) @ w["down"]).astype(x.dtype), None


def loss(weights, x, scale):
    x, _ = jax.lax.scan(lambda x, w: layer(x, w, scale), x, weights)
    with jax.named_scope("loss"):
        return jnp.mean(x * x)


def step(weights, x, scale):
    grads = jax.grad(loss)(weights, x, scale)
    with jax.named_scope("update"):
        return jax.tree.map(lambda w, g: w - 0.01 * g, weights, grads)


def array(*shape):
    return jax.ShapeDtypeStruct(shape, jnp.bfloat16)


# Writes the two modules of docs/questions.md. In the second, an f32 scale makes the MLP f32.
jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
weights = {name: array(4, 256, 256) for name in "qkv"}
weights |= {"up": array(4, 256, 1024), "down": array(4, 1024, 256)}
for path, dtype in ("train.hlo", jnp.bfloat16), ("train_f32.hlo", jnp.float32):
    lowered = jax.jit(step, donate_argnums=0).lower(weights, array(512, 256), dtype(1.5))
    with open(path, "w") as file:
        file.write(lowered.as_text("hlo", debug_info=True))
