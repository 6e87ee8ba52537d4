"""A row of LANES floats as one Numba value. Numba's own loops would keep a running sum in memory, not in registers."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from morph.models.kernels import LANES

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
PARTS = 8
_VECTOR, _PARTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_FLOAT, PARTS)
_ANY_ORDER = ["contract", "reassoc"]
intrinsic: Any = extending.intrinsic  # Its annotations forget that callers omit the first argument.


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
extending.register_model(_Lanes)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, arguments[1:3])
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES], unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@intrinsic
def add_scaled(typing: Any, total: Any, lanes: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[2], _INDEX(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
        return builder.fadd(arguments[0], builder.fmul(arguments[1], spread, flags=_ANY_ORDER), flags=_ANY_ORDER)

    return _lanes(_lanes, _lanes, types.float32), emit


@intrinsic
def dot(typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(add_up, [_FLOAT(-0.0), builder.fmul(*arguments, flags=_ANY_ORDER)], fastmath=_ANY_ORDER)

    return types.float32(_lanes, _lanes), emit


@intrinsic
def add_dot(typing: Any, sums: Any, row: Any, first: Any, second: Any) -> Any:
    """Add the dot product to sums[row], spread over its PARTS columns: that skips the slow end of `dot`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        matrix = context.make_array(sums)(context, builder, arguments[0])
        address = builder.gep(builder.bitcast(matrix.data, _PARTS.as_pointer()), [arguments[1]])
        total = builder.load(address, align=4)
        for start in range(0, LANES, PARTS):
            places = ir.VectorType(_INDEX, PARTS)(list(range(start, start + PARTS)))
            factors = [builder.shuffle_vector(lanes, lanes, places) for lanes in arguments[2:]]
            total = builder.fadd(total, builder.fmul(*factors, flags=_ANY_ORDER), flags=_ANY_ORDER)
        builder.store(total, address, align=4)

    return types.void(sums, types.intp, _lanes, _lanes), emit


@intrinsic
def nonzero_bits(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_unordered("!=", arguments[0], _VECTOR(None)), ir.IntType(LANES))

    return types.uint64(_lanes), emit


@intrinsic
def pop_lowest(typing: Any, bits: Any) -> Any:
    """The place of the lowest set bit, and the other bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        rest = builder.and_(value, builder.sub(value, value.type(1)))
        return context.make_tuple(builder, signature.return_type, [builder.cttz(value, cgutils.true_bit), rest])

    return types.UniTuple(types.uint64, 2)(types.uint64), emit
