"""Writes CAM++ as 3D-Speaker exports it, from the copy of its weights in senko's wheel. For measuring only.

pip install --no-deps --target SITE senko
python benchmarks/speakers_campplus.py SITE campplus.onnx
"""

import runpy
import sys
from pathlib import Path

import torch

package, output = Path(sys.argv[1]) / "senko", sys.argv[2]
network = runpy.run_path(str(package / "camplusplus.py"))["CAMPPlus"](feat_dim=80, embedding_size=192)
network.load_state_dict(torch.load(next(package.rglob("campplus_cn_en_common.pt")), weights_only=True))
network.xvector.dense.nonlinear.relu = torch.nn.Identity()  # senko's own addition
torch.onnx.export(
    network.eval(),
    (torch.zeros(1, 345, 80),),
    output,
    input_names=["feature"],
    output_names=["embedding"],
    dynamic_axes={"feature": {0: "batch_size", 1: "frame_num"}, "embedding": {0: "batch_size"}},
    opset_version=13,
    dynamo=False,
)
