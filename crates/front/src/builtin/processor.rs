//! `__builtin_cpu_supports` and its kin, which read the runtime's `__cpu_model`. Only x86's runtime has one.

use super::{Builtin, Call};
use crate::Result;
use crate::check::Checker;
use crate::tree::{BinaryOp, Expr, Relation};
use crate::types::{Length, Type};
use crate::unit::Traits;

const MAKER_WORD: i128 = 0;
const FEATURE_WORD: i128 = 3;

/// Numbered from 1.
const MAKERS: &str = "intel amd";
/// In the order of their bits.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 \
    aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps \
    avx512vpopcntdq avx512vbmi2";

impl Checker<'_, '_> {
    pub(super) fn processor_builtin(&mut self, builtin: Builtin, call: Call) -> Result<Expr> {
        let span = call.span;
        if builtin == Builtin::ProcessorInit {
            self.exactly::<0>(call)?;
            let result = self.call_routine("__cpu_indicator_init", Type::INT, &[], span);
            return Ok(self.convert(result, Type::VOID));
        }
        let (known, word) =
            if builtin == Builtin::ProcessorIs { (MAKERS, MAKER_WORD) } else { (FEATURES, FEATURE_WORD) };
        let wanted = self.exactly(call).and_then(|[text]| self.text_argument(text))?;
        let position = known.split(' ').position(|name| name == self.text(wanted));
        let position =
            position.ok_or_else(|| self.unsupported(span, ("{} as the argument of {}", wanted, call.name)))?;

        let (name, ty) = (self.intern("__cpu_model"), self.unit.types.array_of(Type::UINT, Length::Unknown));
        let model = self.new_entity(name, ty, Traits::IMPLICIT, span);
        let (model, index) = (self.reference(model, span), self.int(word, Type::INT, span));
        let word = self.subscript(model, index, span)?;
        if builtin == Builtin::ProcessorIs {
            let maker = self.int(position as i128 + 1, Type::UINT, span);
            return Ok(self.build_compare(Relation::Equal, word, maker, span));
        }
        let [bit, zero] = [1 << position, 0].map(|number| self.int(number, Type::UINT, span));
        let masked = self.build_binary(BinaryOp::And, word, bit, span);
        Ok(self.build_compare(Relation::NotEqual, masked, zero, span))
    }
}
