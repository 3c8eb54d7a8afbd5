//! Aggregates and variadic arguments. Each argument and result starts its own 8-byte slots of the call's block.

use ir::abi::{Abi, Passing, Piece, Shape, next_on_stack};
use ir::{Builder, Ty, Value};

use super::Course;

impl Abi for Course {
    /// Pieces fill the block with the same bytes as a copy would, and the optimiser can follow them.
    fn argument(&self, shape: &Shape) -> Passing {
        let (size, ty) = match shape.size {
            size @ (1 | 2 | 4) => (size as u32, Ty::int(size as u32)),
            size @ (0 | 8 | 16 | 24 | 32) => (size as u32, Ty::I64),
            _ => return Passing::Memory,
        };
        Passing::Pieces((0..size).step_by(8).map(|offset| Piece { offset, ty }).collect())
    }

    fn result(&self, shape: &Shape) -> Passing {
        self.argument(shape)
    }

    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        next_on_stack(builder, (list, 0), shape.size, 8)
    }

    fn prepare_asm(&self, asm: &mut ir::Asm, label_count: usize) -> Result<(), String> {
        codegen::check_asm::<Course>(asm, label_count)
    }

    fn asm_needs_memory(&self, constraint: &str) -> bool {
        codegen::needs_memory::<Course>(constraint)
    }
}
