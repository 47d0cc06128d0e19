"""A numba value of `LANES` floats, held in vector registers.

numba vectorises neither an argmax nor `exp`, and keeps no tile of a matrix product in registers. Lanes take
`+`, `-`, `*` and `/`, with each other or with a number, and the functions here, which exist only inside kernels.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# numba's cache is keyed by these same features, so a cached kernel always has the lanes that its callers expect.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 64 if "+avx512f" in _FEATURES else 16
"""Four rows of this many float32 fill half the vector registers."""
_INT = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


def _vector(lanes: _Lanes) -> Any:
    return ir.VectorType(ir.FloatType() if lanes.dtype.bitwidth == 32 else ir.DoubleType(), lanes.count)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes))


def _all(vector: Any, number: float) -> Any:
    return ir.Constant(vector, [number] * vector.count)


def _spread(builder: Any, number: Any, count: int = LANES) -> Any:
    blank = ir.Constant(ir.VectorType(number.type, count), ir.Undefined)
    first = builder.insert_element(blank, number, _INT(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INT, count), None))


def _lane_by_lane(function: Any, emit: Callable[..., Any], arity: int = 2) -> None:
    """Teach numba a function of lanes. Numbers among its arguments are repeated in every lane."""

    def result(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        dtype, count = signature.return_type.dtype, signature.return_type.count
        operands = [
            value if isinstance(kind, _Lanes) else _spread(builder, context.cast(builder, value, kind, dtype), count)
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *operands)

    typers = {1: lambda a: result(a), 2: lambda a, b: result(a, b), 4: lambda a, b, c, d: result(a, b, c, d)}
    type_callable(function)(lambda _: typers[arity])
    for others in (_Lanes, types.Number):
        lower_builtin(function, _Lanes, *[others, types.Any, types.Any][: arity - 1])(lower)
    if arity == 2:
        lower_builtin(function, types.Number, _Lanes)(lower)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


_add, _subtract, _multiply, _divide = map(_arithmetic, ("fadd", "fsub", "fmul", "fdiv"))


def _if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("==", a, b), then, otherwise)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return _if_above(builder, a, b, a, b)


def _decay(builder: Any, power: Any) -> Any:
    vector = power.type
    bits, mantissa, degree = (32, 23, 7) if vector.element == ir.FloatType() else (64, 52, 12)
    zero, integers = _all(vector, 0), ir.VectorType(ir.IntType(bits), vector.count)
    power = _larger(builder, power, _all(vector, -2 * bits))  # Subnormal numbers are slow.
    power = _if_above(builder, zero, power, power, zero)
    # Adding this rounds to a whole number, which lands in the lowest bits.
    rounder = _all(vector, 1.5 * 2**mantissa)
    whole = builder.fadd(power, rounder)
    fraction = builder.fsub(power, builder.fsub(whole, rounder))
    series, *terms = (_all(vector, math.log(2) ** k / math.factorial(k)) for k in range(degree, -1, -1))
    for term in terms:
        series = _add(builder, _multiply(builder, series, fraction), term)
    exponent = builder.shl(builder.bitcast(whole, integers), _all(integers, mantissa))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), exponent), vector)


def larger(a: Any, b: Any) -> Any:
    """The larger in each lane, and `b` where `a` is NaN."""


def if_above(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `a > b`, and `otherwise` in the rest."""


def if_equal(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `a == b`, and `otherwise` in the rest."""


def decay(power: Any) -> Any:
    """`2 ** min(power, 0)` to the last digit or two, and next to nothing for NaN."""


_lane_by_lane(operator.add, _add)
_lane_by_lane(operator.sub, _subtract)
_lane_by_lane(operator.mul, _multiply)
_lane_by_lane(operator.truediv, _divide)
_lane_by_lane(larger, _larger)
_lane_by_lane(if_above, _if_above, arity=4)
_lane_by_lane(if_equal, _if_equal, arity=4)
_lane_by_lane(decay, _decay, arity=1)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    """Where the position in the second argument lies in the contiguous array in the first."""
    array, position = signature.args[:2]
    start = context.make_array(array)(context, builder, values[0]).data
    offset = context.cast(builder, values[1], position, types.intp)
    return builder.bitcast(builder.gep(start, [offset]), _vector(lanes).as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values, signature.return_type), align=4)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, position: Any) -> Any:
    """`array.flat[position : position + LANES]`, unchecked."""
    return _Lanes(array.dtype)(array, position), _lower_load


@intrinsic  # type: ignore[untyped-decorator]
def load_four(_: Any, array: Any, position: Any) -> Any:
    """`array.flat[position : position + 4]`, unchecked. Such lanes take arithmetic and `store`."""
    return _Lanes(array.dtype, 4)(array, position), _lower_load


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    """Write the lanes to `array.flat`, from `position` on, unchecked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return types.none(array, position, lanes), lower


@intrinsic  # type: ignore[untyped-decorator]
def filled(_: Any, like: Any, number: Any) -> Any:
    """A number in every lane, in the precision of an array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(builder, context.cast(builder, values[1], number, like.dtype))

    return _Lanes(like.dtype)(like, number), lower


@intrinsic  # type: ignore[untyped-decorator]
def widened(_: Any, lanes: Any) -> Any:
    """The same values in float64."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return values[0] if lanes.dtype == types.float64 else builder.fpext(values[0], _vector(signature.return_type))

    return _Lanes(types.float64)(lanes), lower


@intrinsic  # type: ignore[untyped-decorator]
def peak(_: Any, lanes: Any, starts: Any) -> Any:
    """The largest value, and its lane's number plus that lane of `starts`. No lane may be NaN."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        top, width = values[0], LANES
        while width := width // 2:
            halves = (ir.Constant(ir.VectorType(_INT, width), list(range(at, at + width))) for at in (0, width))
            top = _larger(builder, *(builder.shuffle_vector(top, top, half) for half in halves))
        top = builder.extract_element(top, _INT(0))
        is_top = builder.bitcast(builder.fcmp_unordered("==", values[0], _spread(builder, top)), ir.IntType(LANES))
        lane = builder.zext(builder.cttz(is_top, cgutils.true_bit), cgutils.intp_t)
        position = builder.add(lane, builder.fptosi(builder.extract_element(values[1], lane), cgutils.intp_t))
        return context.make_tuple(builder, signature.return_type, [top, position])

    return types.Tuple([lanes.dtype, types.intp])(lanes, starts), lower


@intrinsic  # type: ignore[untyped-decorator]
def not_above(_: Any, lanes: Any, limit: Any) -> Any:
    """A bit for each lane that is at most `limit`, or NaN."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        limits = _spread(builder, context.cast(builder, values[1], limit, lanes.dtype))
        bits = builder.bitcast(builder.fcmp_unordered("<=", values[0], limits), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(lanes, limit), lower


@intrinsic  # type: ignore[untyped-decorator]
def if_set(_: Any, bits: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes whose bit is set, and `otherwise` in the rest."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_set = builder.bitcast(builder.trunc(values[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        return builder.select(is_set, values[1], values[2])

    return then(types.int64, then, otherwise), lower


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), lower


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])
