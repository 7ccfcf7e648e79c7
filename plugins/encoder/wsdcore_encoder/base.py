"""The pretrained model: fetched at a pinned revision, checked, and prepared once."""

import hashlib
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from wsdcore import WsdError, atomic, data, progress

NAME = "sentence-transformers/all-mpnet-base-v2"
REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
SHA256 = {
    "model.safetensors": "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658",
    "tokenizer.json": "b8be2c30ba5dd723a6d5ee26d013da103d5408d92ddcb23747622f9e48f1d842",
}


def file(name: str) -> Path:
    """One of the model's files, from the folder WSD_ENCODER_BASE or from Hugging Face."""
    local = os.environ.get("WSD_ENCODER_BASE")
    path = Path(local) / name if local else _from_hub(name)
    if not path.is_file():
        raise WsdError(f"WSD_ENCODER_BASE has no {name}. Copy it from {NAME} to {path}.")
    with path.open("rb") as opened:
        if hashlib.file_digest(opened, "sha256").hexdigest() != SHA256[name]:
            raise WsdError(
                f"{path} is not the {name} of {NAME} at revision {REVISION}, "
                "which the encoder was trained on. Replace it with that one."
            )
    return path


def weights() -> dict[str, np.ndarray]:
    from safetensors.numpy import load_file

    return load_file(file("model.safetensors"))


def adapted(
    plain: Mapping[str, np.ndarray], adapter: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The weights with each low-rank update added in."""
    merged = {**plain, **adapter}
    for name in (key.removesuffix(".up") for key in adapter if key.endswith(".up")):
        update = adapter[f"{name}.up"].astype(np.float32) @ adapter[f"{name}.down"].astype(
            np.float32
        )
        merged[f"{name}.weight"] = plain[f"{name}.weight"] + update
    return merged


def prepared(name: str, layers: int, adapter: Callable[[], Mapping[str, np.ndarray]]) -> Path:
    """A folder with the tokenizer and the int8 graph of the first `layers` layers."""

    def build(draft: Path) -> None:
        from wsdcore_encoder import graph

        progress.say(f"Fetching {NAME} (438 MB) and preparing {layers} layers (first use only)")
        draft.mkdir()
        shutil.copyfile(file("tokenizer.json"), draft / "tokenizer.json")
        (draft / "model.onnx").write_bytes(graph.build(adapted(weights(), adapter()), [layers]))

    return atomic.ensure(data.home() / "encoder" / name, build)


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(NAME, name, revision=REVISION))
    except Exception as error:  # its clients raise many kinds, with no common base
        raise WsdError(
            f"cannot fetch {name} of {NAME} from Hugging Face ({type(error).__name__}). "
            f"Put its {' and '.join(SHA256)} (revision {REVISION}) in a local folder and set "
            "WSD_ENCODER_BASE to that folder, or use `--model preiss`, which needs no such model."
        ) from None
