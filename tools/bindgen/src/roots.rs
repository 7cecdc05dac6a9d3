//! Gives libm's square roots the instruction that wasm has for them.
//!
//! libm uses it only under a nightly compiler, and its own routine is many times slower. Both round correctly, so no result
//! changes. Every length that glam takes comes through here.

use walrus::ir::UnaryOp;
use walrus::{FunctionBuilder, FunctionKind, Module, ValType};

const ROOTS: [(&str, ValType, UnaryOp); 2] = [
    ("libm::math::sqrt::sqrt::", ValType::F64, UnaryOp::F64Sqrt),
    ("libm::math::sqrt::sqrtf::", ValType::F32, UnaryOp::F32Sqrt),
];

pub fn use_instructions(module: &mut Module) {
    for (name, kind, instruction) in ROOTS {
        for function in module.funcs.iter_mut() {
            let signature = module.types.params_results(function.ty());
            if function.name.as_ref().is_some_and(|own| own.starts_with(name)) && signature == (&[kind], &[kind]) {
                let parameter = module.locals.add(kind);
                let mut body = FunctionBuilder::new(&mut module.types, &[kind], &[kind]);
                body.func_body().local_get(parameter).unop(instruction);
                function.kind = FunctionKind::Local(body.local_func(vec![parameter]));
            }
        }
    }
}
