"""Libraries that would report to their makers."""

import os


def switch_off_telemetry() -> None:
    """Call this before importing onnxruntime or huggingface_hub, which read their switches as they load."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
