"""The encoder's graph: from one window's power spectrum to what each decoder layer attends to."""

import math
from functools import partial

import numpy as np

from earmark.recognition.whisper.builder import Graph, Value
from earmark.recognition.whisper.layers import TINY, Layers
from earmark.recognition.whisper.spec import Spec
from earmark.recognition.whisper.spectrum import BINS, mel_filters

_END = 2**31


def build_encoder(net: Layers, spec: Spec, merging: list[int]) -> None:
    """`merging` lists the layers before which frames merge, where one past the last is the decoder.

    `sizes` counts the frames behind each output.
    """
    g = net.graph
    frames = g.input("frames", np.int64, ["frames"])
    sound = _stem(net, spec, g.input("power", np.float32, ["rows", BINS]))
    # The stem's last frame feels the convolution's edge, so the one before it stands for the other padding.
    last = g("Sub", g("Shape", sound, end=1), [1])
    is_edge = g("Equal", frames, [spec.frames - 1])
    sound = g("Gather", sound, g("Where", is_edge, last, g("Min", frames, g("Sub", last, [1]))))
    x = g("Add", sound, g("Gather", net.weights["encoder.embed_positions.weight"], frames))
    sizes = g("Expand", 1.0, g("Shape", frames))
    for layer in range(spec.encoder_layers + 1):
        if layer in merging:
            count = g.input(f"merge{layer}", np.int64, [1])
            x, sizes = _merge(g, x, x if layer else sound, sizes, count, merging.index(layer) % 2)
        if layer < spec.encoder_layers:
            x = _layer(net, spec, f"encoder.layers.{layer}", x)
    x = net.norm(x, "encoder.layer_norm")
    mean = g("ReduceMean", x, [0])
    centred = g("Sub", x, mean)
    for layer in range(spec.layers):
        _keys_and_values(net, spec, layer, centred, mean)
    g.output("sizes", sizes)


def _stem(net: Layers, spec: Spec, power: Value) -> Value:
    g = net.graph
    mel = g("Max", g("MatMul", power, mel_filters(spec.mel_bins)), 1e-10)
    level = g("Mul", g("Log", mel), 1 / math.log(10) / 4)
    x = g("Add", g("Max", level, g("Sub", g("ReduceMax", level), 2.0)), 1.0)
    for name, stride, product in (
        ("conv1", 1, net.float_linear),
        ("conv2", 2, partial(net.row_linear, after_gelu=True)),
    ):
        # A convolution as one product over three shifted copies, which can run in 8 bits.
        padded = g("Pad", x, [1, 0, 1, 0])
        shifted = [g("Slice", padded, [shift], [shift - 2 or _END], [0], [stride]) for shift in range(3)]
        weight = net.weights[f"encoder.{name}.weight"].transpose(2, 1, 0).reshape(-1, spec.width)
        x = g("Gelu", product(g("Concat", *shifted, axis=1), weight, net.weights[f"encoder.{name}.bias"]))
    return x


def _layer(net: Layers, spec: Spec, name: str, x: Value) -> Value:
    g = net.graph
    attended = _attention(net, spec, f"{name}.self_attn", net.norm(x, f"{name}.self_attn_layer_norm"))
    x = g("Add", x, net.linear(attended, *net.affine(f"{name}.self_attn.out_proj")))
    hidden = g("Gelu", net.linear(net.norm(x, f"{name}.final_layer_norm"), *net.affine(f"{name}.fc1")))
    # A few frames have huge values here, which would leave one shared scale no precision for the rest.
    return g("Add", x, net.row_linear(hidden, *net.affine(f"{name}.fc2"), after_gelu=True))


def _attention(net: Layers, spec: Spec, name: str, x: Value) -> Value:
    """One head at a time, so that its scores stay in the cache, and with the keys in 8 bits."""
    g, heads = net.graph, spec.encoder_heads
    keys = net.linear(x, *net.affine(f"{name}.k_proj"))
    keys, scale = net.by_channel(g("Sub", keys, g("ReduceMean", keys, [0])))
    scale = g("Mul", scale, (spec.width // heads) ** -0.5)
    queries = g("Mul", net.linear(x, *net.affine(f"{name}.q_proj")), scale)
    values = net.linear(x, *net.affine(f"{name}.v_proj"))
    parts = (
        g.several("Split", heads, whole, axis=axis, num_outputs=heads)
        for whole, axis in ((queries, 1), (g("Transpose", keys), 0), (values, 1))
    )
    attended = []
    for query, key, value in zip(*parts, strict=True):
        scores = g("DynamicQuantizeMatMul", query, key, 1.0) if net.limit else g("MatMul", query, key)
        attended.append(g("MatMul", g("Softmax", scores), value))
    return g("Concat", *attended, axis=1)


def _merge(
    g: Graph, x: Value, likeness: Value, sizes: Value, count: Value, first: int
) -> tuple[Value, Value]:
    """Average the `count` pairs of neighbours whose merging loses least. Pairs start at frame `first`."""

    def pairs(value: Value) -> tuple[Value, Value]:
        return g("Slice", value, [first], [-1], [0], [2]), g("Slice", value, [first + 1], [_END], [0], [2])

    def dot(a: Value, b: Value) -> Value:
        return g("ReduceSum", g("Mul", a, b), [1], keepdims=0)

    left, right = pairs(g("Sub", likeness, g("ReduceMean", likeness, [0])))
    cosine = g(
        "Div", dot(left, right), g("Sqrt", g("Add", g("Mul", dot(left, left), dot(right, right)), TINY))
    )
    cost = g("Div", g("Sub", 1.0, cosine), g("Add", *(g("Reciprocal", side) for side in pairs(sizes))))
    kept = g("Add", g("Mul", g.several("TopK", 2, cost, count, largest=0)[1], [2]), [first])
    gone = g("Add", kept, [1])
    joint = g("Add", g("Gather", sizes, kept), g("Gather", sizes, gone))
    share = g("Unsqueeze", g("Div", g("Gather", sizes, gone), joint), [1])
    stays = g("Gather", x, kept)
    merged = g("Add", stays, g("Mul", g("Sub", g("Gather", x, gone), stays), share))
    x = g("ScatterND", x, g("Unsqueeze", kept, [1]), merged)
    sizes = g("ScatterElements", g("ScatterElements", sizes, kept, joint), gone, g("Mul", joint, 0.0))
    remaining = g("Squeeze", g("NonZero", sizes), [0])
    return g("Gather", x, remaining), g("Gather", sizes, remaining)


def _keys_and_values(net: Layers, spec: Spec, layer: int, centred: Value, mean: Value) -> None:
    """Centred and scaled by channel, so that 8 bits hold them. Softmax ignores the mean of the keys."""
    g = net.graph
    for part, kind, order in (("k", "key", [1, 2, 0]), ("v", "value", [1, 0, 2])):
        weight, bias = net.affine(f"decoder.layers.{layer}.encoder_attn.{part}_proj")
        x, scale = net.by_channel(net.linear(centred, weight, np.zeros_like(bias)))
        x = g("Transpose", g("Reshape", x, [0, spec.heads, -1]), perm=order)
        g.output(f"{kind}_scales{layer}", g("Reshape", scale, [spec.heads, 1, -1]))
        if kind == "value":
            means = net.linear(mean, weight, bias)
            g.output(f"value_means{layer}", g("Reshape", means, [spec.heads, 1, -1]))
        elif net.limit:
            # Queries are unsigned, with 128 for zero; this is what that adds to each product.
            zero = np.full((1, spec.width // spec.heads), 128, np.uint8)
            g.output(f"key_offsets{layer}", g("MatMulInteger", zero, x))
        g.output(f"{kind}s{layer}", x)
