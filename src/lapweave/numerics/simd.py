"""numba types for SIMD vectors. Each position in a vector is a "lane".

numba keeps a short loop's sums in memory. A value of these types stays in vector registers, and
LLVM maps it to whatever instructions the processor has.

An array made by `vectors` has a whole vector in each element, so that code on it is compiled for
its width and precision. From a plain array, a vector is the `WIDTH` numbers at a flat offset.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import inlined

WIDTH = 32
CACHE_LINE = 64  # bytes


def vectors(shape: tuple[int, ...], width: int, dtype: type = np.float32) -> Array:
    """An uninitialized array of vectors, aligned so that no load straddles two cache lines."""
    vector = np.dtype([("lanes", dtype, width)])
    size = int(np.prod(shape)) * vector.itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % CACHE_LINE :][:size].view(vector).reshape(shape)


class Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        super().__init__(f"vector({dtype}, {width})")
        self.dtype, self.width = dtype, width

    @classmethod
    def of(cls, array: Any) -> "Vector":
        if not isinstance(array.dtype, types.Record):
            return cls(array.dtype, WIDTH)
        lanes = array.dtype.typeof("lanes")
        return cls(lanes.dtype, lanes.nitems)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


def _address(context: Any, builder: Any, array: Any, arguments: Any, vector: Vector) -> Any:
    data = context.make_array(array)(context, builder, arguments[0]).data
    pointer = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointer)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector at this index of a contiguous array. Bounds are not checked."""
    vector = Vector.of(array)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments, vector), align=4)

    return vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The reverse of `load`, which also converts the vector to the array's precision."""
    vector = Vector(Vector.of(array).dtype, value.width)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        convert = builder.fpext if value.dtype < vector.dtype else builder.fptrunc
        lanes = convert(arguments[2], context.get_value_type(vector))
        builder.store(lanes, _address(context, builder, array, arguments, vector), align=4)

    return types.void(array, types.intp, value), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch a vector into the cache, if it is a single cache line. Wider ones are for data
    that fits in the cache anyway, so for those it does nothing.
    """
    vector = Vector.of(array)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if vector.width * vector.dtype.bitwidth == 8 * CACHE_LINE:
            byte, number = ir.IntType(8).as_pointer(), ir.IntType(32)
            kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
            function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
            address = builder.bitcast(_address(context, builder, array, arguments, vector), byte)
            # To be read, kept in every level of the cache, and as data.
            builder.call(function, [address, number(0), number(3), number(1)])

    return types.void(array, types.intp), emit


def _emit_splat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    first = builder.insert_element(vector(None), arguments[-1], ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A single-precision vector with this number in each of `WIDTH` lanes."""
    return Vector(types.float32, WIDTH)(types.float32), _emit_splat


@intrinsic
def splat_like(_: Any, array: Any, number: Any) -> Any:
    """The same, but as a vector of this array."""
    vector = Vector.of(array)
    return vector(array, vector.dtype), _emit_splat


@intrinsic
def pick(_: Any, bits: Any, if_set: Any, otherwise: Any) -> Any:
    """Choose lane by lane, by the bits of an integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.trunc(arguments[0], ir.IntType(if_set.width))
        mask = builder.bitcast(flags, ir.VectorType(ir.IntType(1), if_set.width))
        return builder.select(mask, *arguments[1:])

    return if_set(types.uint32, if_set, if_set), emit


@intrinsic
def below(_: Any, left: Any, right: Any) -> Any:
    """An integer with a bit set for each lane where `left < right`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(left.width))
        return builder.zext(bits, ir.IntType(32))

    return types.uint32(left, left), emit


@inlined
def clear(V: Array) -> None:
    """Set an array of vectors to zero."""
    for index in range(len(V)):
        store(V, index, splat_like(V, 0))


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return left(left, left), emit

    def typed(left, right):  # type: ignore[no-untyped-def]  # must match the lambda's signature
        are_alike = isinstance(left, Vector) and left == right
        return (lambda left, right: apply(left, right)) if are_alike else None

    for python_operator in operators:
        overload(python_operator)(typed)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
