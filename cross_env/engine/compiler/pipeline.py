"""Two changes to Numba's compiler, which suit short loops over small arrays."""

from typing import Any

from numba import types
from numba.core import compiler, ir, lowering, typed_passes
from numba.core.compiler_machinery import FunctionPass, register_pass


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.Tuple | types.UniTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):
    """Numba tests every signed index, in case it counts from the end. The engine's never do."""

    _name = "cross_env_unsigned_indexes"

    def __init__(self) -> None:  # abstract in the base class
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for use, signature in list(state.calltypes.items()):
            indexing = isinstance(use, ir.SetItem) or getattr(use, "op", None) == "getitem"
            if indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[use]  # the table refuses to overwrite
                state.calltypes[use] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _SmallCode(lowering.Lower):
    """Unrolling and vectorising loops of a few rounds makes them slower, and doubles the time to compile."""

    def setup_function(self, fndesc: Any) -> None:
        super().setup_function(fndesc)
        self.function.attributes.add("optsize")


@register_pass(mutates_CFG=True, analysis_only=False)
class _SmallLowering(typed_passes.NativeLowering):
    _name = "cross_env_small_lowering"
    lowering_class = _SmallCode


class Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_SmallLowering if step is typed_passes.NativeLowering else step, text) for step, text in pipeline.passes
        ]
        pipeline.add_pass_after(_UnsignedIndexes, typed_passes.NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]
