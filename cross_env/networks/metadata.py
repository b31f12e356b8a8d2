"""The metadata of an exported agent: text keys and values, as ONNX stores them."""

import json
from collections.abc import Mapping
from typing import Any

from cross_env._version import __version__
from cross_env.rules import encodings
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.variants import rules_from_dict
from cross_env.util.checks import whole_number
from cross_env.util.files import check_version, parse_json

AGENT_FORMAT = "cross-dominoes-agent"
CHECKPOINT_FORMAT = "cross-dominoes-checkpoint"
_VERSIONS = {CHECKPOINT_FORMAT: 3}  # the others are at 1


def write_metadata(file_format: str, encoding: Encoding, training: Mapping[str, Any]) -> dict[str, str]:
    return {
        "format": file_format,
        "format_version": str(_VERSIONS.get(file_format, 1)),
        "package_version": __version__,
        "rules": json.dumps(encoding.rules.to_dict()),
        "encoding": encoding.name,
        "encoding_version": str(encodings.VERSION),
        "training": json.dumps(training),
    }


def read_metadata(file_format: str, metadata: Mapping[str, str]) -> tuple[Encoding, dict[str, Any]]:
    """The encoding that a model takes, and how it was trained."""
    if metadata.get("format") != file_format:
        raise ValueError(f"its metadata does not name the format {file_format}")
    for key in ("format_version", "rules", "encoding", "encoding_version", "training"):
        if key not in metadata:
            raise ValueError(f"its metadata has no {key!r}")
    check_version("file", whole_number("format_version", metadata["format_version"]), _VERSIONS.get(file_format, 1))
    check_version("encoding", whole_number("encoding_version", metadata["encoding_version"]), encodings.VERSION)
    rules = rules_from_dict(parse_json(metadata["rules"], "metadata's 'rules'"))
    training = parse_json(metadata["training"], "metadata's 'training'")
    if not isinstance(training, dict):
        raise ValueError("its metadata's 'training' is not a table")
    return encoding_for(rules, metadata["encoding"]), training
