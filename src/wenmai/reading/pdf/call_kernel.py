"""The loop of `calls.Calls`, compiled.

It is built with llvmlite, Numba's code generator, which loads in a quarter of the time that Numba takes.
"""

from llvmlite import binding, ir

_INT, _LONG = ir.IntType(32), ir.IntType(64)
_LONGS = _LONG.as_pointer()


def _loop() -> ir.Module:
    """For `call` in `range(count)`, where `count` is not 0:

        at = rows + call * row_bytes
        outputs = at, at + step, at + 2 * step, at + 3 * step
        index = [indices[call]] if indices else []
        results[call] = function(addresses[call * stride], *index, *outputs)

    On 64-bit systems, a function that takes fewer arguments ignores the rest.
    """
    module, callee = ir.Module(), ir.FunctionType(_LONG, [_LONG] * 6).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [callee, _LONGS, _LONGS, _LONGS, _LONG, *[_INT] * 4])
    loop = ir.Function(module, kind, "call_each")
    function, addresses, indices, results, rows, *sizes = loop.args
    start, body, end = (loop.append_basic_block() for _ in range(3))
    code = ir.IRBuilder(start)
    count, stride, row_bytes, step = (code.zext(size, _LONG) for size in sizes)
    has_indices = code.icmp_unsigned("!=", indices, _LONGS(None))
    indices = code.select(has_indices, indices, results)  # so that there is something to load
    code.branch(body)

    code.position_at_end(body)
    call = code.phi(_LONG)
    address = code.load(code.gep(addresses, [code.mul(call, stride)]))
    at = code.add(rows, code.mul(call, row_bytes))
    outputs = [code.add(at, code.mul(step, _LONG(each))) for each in range(5)]
    indexed = [code.load(code.gep(indices, [call])), *outputs[:4]]
    rest = [code.select(has_indices, *pair) for pair in zip(indexed, outputs, strict=True)]
    code.store(code.call(function, [address, *rest]), code.gep(results, [call]))
    following = code.add(call, _LONG(1))
    call.add_incoming(_LONG(0), start)
    call.add_incoming(following, body)
    code.cbranch(code.icmp_unsigned("<", following, count), body, end)
    ir.IRBuilder(end).ret_void()
    return module


binding.initialize_native_target()
binding.initialize_native_asmprinter()
_machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(opt=0, jit=True)
_engine = binding.create_mcjit_compiler(binding.parse_assembly(str(_loop())), _machine)  # it owns the code
_engine.finalize_object()
CALL_EACH: int = _engine.get_function_address("call_each")
