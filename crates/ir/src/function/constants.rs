//! Constants and the addresses of globals, each made once for a function.

use base::{Span, Symbol};

use super::{NO_BLOCK, Node};
use crate::{Function, Inst, Reach, Ty, Value};

impl Function {
    #[inline]
    fn intern(&mut self, key: (i64, u64), inst: Inst, ty: Ty) -> Value {
        self.constant_types |= 1 << ty as u16;
        let nodes = &mut self.nodes;
        *self.interned.entry(key).or_insert_with(|| {
            let block_and_type = NO_BLOCK << 4 | ty as u32;
            nodes.push(Node { inst, span: Span::NONE, previous: None.into(), next: None.into(), block_and_type })
        })
    }

    /// An integer constant, wrapped to its type or sign-extended to an `i128`.
    #[inline]
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        let value = ty.signed(value);
        self.intern((value, ty as u64), Inst::Const(value), ty)
    }

    /// A constant of any type, from its bits.
    pub fn constant(&mut self, ty: Ty, bits: u128) -> Value {
        if ty.bytes() <= 8 || ty == Ty::I128 && i128::from(bits as i64) == bits as i128 {
            return self.int(ty, bits as i64);
        }
        let index = *self.wide_indices.entry(bits).or_insert_with(|| {
            self.wide_constants.push(bits);
            self.wide_constants.len() as u32 - 1
        });
        self.intern((index.into(), 1 << 8 | ty as u64), Inst::WideConst(index), ty)
    }

    /// Whether any constant of this type has been made.
    pub fn has_constants_of(&self, ty: Ty) -> bool {
        self.constant_types >> ty as u16 & 1 != 0
    }

    pub fn undefined(&mut self, ty: Ty) -> Value {
        self.intern((0, 2 << 8 | ty as u64), Inst::Undefined, ty)
    }

    #[inline]
    pub fn global(&mut self, symbol: Symbol, reach: Reach, offset: i64) -> Value {
        let key = u64::from(symbol.as_u32()) << 16 | 3 << 8 | reach as u64;
        self.intern((offset, key), Inst::Global { symbol, reach, offset }, self.pointer)
    }

    /// The value of an integer constant at most 64 bits wide, sign-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self[value] {
            Inst::Const(number) if self.ty(value).is_narrow_int() => Some(number),
            _ => None,
        }
    }

    /// The bits of any constant, zero-extended.
    pub fn constant_bits(&self, value: Value) -> Option<u128> {
        match self[value] {
            Inst::Const(number) if self.ty(value) == Ty::I128 => Some(i128::from(number) as u128),
            Inst::Const(number) => Some(self.ty(value).unsigned(number).into()),
            Inst::WideConst(index) => Some(self.wide_constants[index as usize]),
            _ => None,
        }
    }

    /// The symbol that a call goes to, if it is direct.
    pub fn direct_callee(&self, callee: Value) -> Option<Symbol> {
        match self[callee] {
            Inst::Global { symbol, offset: 0, .. } => Some(symbol),
            _ => None,
        }
    }
}
