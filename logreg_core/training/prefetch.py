"""A hint to the processor, for which Numba has no function of its own."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from logreg_core.arrays import Matrix


def _prefetch(_typing: Any, array: Any, cell: Any) -> Any:
    """Start to fetch `array.flat[cell]` into the cache. Past the array's end it does nothing."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address, word = builder.gep(data, [arguments[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [address, word(0), word(2), word(1)])  # to read, into L2, as data

    return types.void(array, types.intp), generate


prefetch = cast(Callable[[Matrix, int], None], intrinsic(_prefetch))
