//! Aggregates and variadic arguments in the SPARC System V ABI. It leaves complex numbers out; those are as in gcc.

use ir::abi::{Abi, Passing, Piece, Shape, next_on_stack};
use ir::{Access, Builder, Ty, Value};

use super::SystemV;

fn has_floats(shape: &Shape) -> bool {
    shape.scalars.iter().any(|scalar| scalar.ty.is_float())
}

impl Abi for SystemV {
    fn argument(&self, shape: &Shape) -> Passing {
        if shape.is_complex && !has_floats(shape) && shape.size == 8 {
            Passing::in_words(shape)
        } else {
            Passing::Memory
        }
    }

    fn result(&self, shape: &Shape) -> Passing {
        match (shape.is_complex, has_floats(shape), shape.size) {
            (true, true, 32) => {
                Passing::Pieces((0..32).step_by(8).map(|offset| Piece { offset, ty: Ty::F64 }).collect())
            }
            (true, true, _) => Passing::Pieces(shape.scalars.into()),
            (true, false, 8..) => Passing::in_words(shape),
            _ => Passing::Memory,
        }
    }

    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        if shape.is_scalar && shape.size <= 8 || self.argument(shape) != Passing::Memory {
            let address = next_on_stack(builder, (list, 0), shape.size, 4);
            return builder.offset(address, 4u64.saturating_sub(shape.size) as i64);
        }
        let reference = next_on_stack(builder, (list, 0), 4, 4);
        builder.load(Ty::I32, reference, 0, Access::aligned(4))
    }

    fn prepare_asm(&self, asm: &mut ir::Asm, label_count: usize) -> Result<(), String> {
        codegen::check_asm::<SystemV>(asm, label_count)
    }

    fn asm_needs_memory(&self, constraint: &str) -> bool {
        codegen::needs_memory::<SystemV>(constraint)
    }
}
