"""From the trained encoder to the ONNX file that ships."""

from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from earmark.text.encoder.model import Outputs
from earmark.text.encoder.script import HINTS
from recipes.encoder_network import Network, pretrained_vocabulary

_INPUT_AXES = {"pieces": "pieces", "hints": "pieces", "first": "spans", "last": "spans"}


def export(network: Network, path: Path) -> None:
    with TemporaryDirectory() as folder:
        traced, whole, fused = (Path(folder, f"{name}.onnx") for name in ("traced", "whole", "fused"))
        _trace(network, traced)
        # Seven bits, because x86 without VNNI adds pairs of products in sixteen.
        quantize_dynamic(
            traced,
            whole,
            ["MatMul", "Gemm"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        options = onnxruntime.SessionOptions()
        # The next level would lay weights out for this processor alone.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(fused)
        onnxruntime.InferenceSession(whole, options, ["CPUExecutionProvider"])
        model = onnx.load(fused)
    for node in model.graph.node:
        node.ClearField("doc_string")  # It names files on the machine that traced it.
    version = sha256(model.SerializeToString()).hexdigest()[:12]
    onnx.helper.set_model_props(model, {"vocabulary": "\n".join(pretrained_vocabulary()), "version": version})
    onnx.save(model, path)


def _trace(network: Network, path: Path) -> None:
    ones = torch.ones(5, dtype=torch.int64)
    torch.onnx.export(
        network.eval(),
        (ones, torch.zeros(5, len(HINTS), dtype=torch.int64), ones[:3], ones[:3] + 1),
        path,
        input_names=list(_INPUT_AXES),
        output_names=list(Outputs._fields),
        dynamic_axes={name: {0: axis} for name, axis in _INPUT_AXES.items()},
        opset_version=20,
        dynamo=False,
    )
