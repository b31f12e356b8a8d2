"""Opening the safetensors files that users give us."""

from pathlib import Path
from typing import Any

import safetensors

from cross_env.util.capacity import check_memory

_BYTES_A_HEADER_BYTE = 20  # once it is parsed, and every tensor that it lists is made


def open_tensors(path: Path, framework: str) -> Any:
    """If it cannot fit, this raises MemoryError: unlike a ValueError, that does not call the file damaged."""
    with path.open("rb") as file:
        header, size = int.from_bytes(file.read(8), "little"), path.stat().st_size
    try:
        check_memory(2 * size + _BYTES_A_HEADER_BYTE * header * (header < size), str(path), "use a larger machine")
    except ValueError as error:
        raise MemoryError(error) from None
    return safetensors.safe_open(path, framework)
