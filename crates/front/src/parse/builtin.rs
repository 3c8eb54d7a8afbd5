//! The builtins that have a syntax of their own, because they take a type or do not evaluate an operand.

use base::{Name, Span};
use preprocess::TokenKind;

use super::Parser;
use crate::Result;
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprKind, NodeFlags};
use crate::types::{Class, Type};

impl Parser<'_, '_> {
    /// What follows the name of a builtin.
    pub(super) fn builtin(&mut self, builtin: Builtin, name: Name, span: Span) -> Result<Expr> {
        match builtin {
            Builtin::Library => Ok(self.check.library_builtin(name, span)),
            _ if !self.at(TokenKind::LeftParen) => {
                Err(self.check.error(span, ("the builtin {} must be called directly", name)))
            }
            Builtin::ChooseExpr => self.in_parentheses(Self::choose_expr),
            Builtin::OffsetOf => self.in_parentheses(|parser| parser.offset_of(span)),
            Builtin::TypesCompatible => self.in_parentheses(|parser| {
                let (first, _) = parser.type_name_with_lengths()?;
                parser.expect(TokenKind::Comma)?;
                let (second, _) = parser.type_name_with_lengths()?;
                let answer = parser.check.types().compatible_unqualified(first, second);
                Ok(parser.check.int(answer.into(), Type::INT, span))
            }),
            Builtin::VaArg | Builtin::ConvertVector => self.in_parentheses(|parser| {
                let operand = parser.assignment()?;
                parser.expect(TokenKind::Comma)?;
                let (ty, lengths) = parser.type_name_with_lengths()?;
                let result = match builtin {
                    Builtin::VaArg => parser.check.va_arg(operand, ty, span)?,
                    _ => parser.check.convert_vector(operand, ty, span)?,
                };
                Ok(parser.check.after(lengths, result))
            }),
            _ => {
                let is_query = matches!(builtin, Builtin::ConstantP | Builtin::ObjectSize | Builtin::ClassifyType);
                let mark = self.unevaluated_if(is_query, Self::arguments)?;
                let arguments: smallvec::SmallVec<[Expr; 6]> = self.check.arguments.drain(mark..).collect();
                self.check.call_builtin(builtin, name, &arguments, span)
            }
        }
    }

    fn choose_expr(&mut self) -> Result<Expr> {
        let condition = self.constant_expression()?;
        let takes_first = self.check.integer_constant(condition, "the first argument of '__builtin_choose_expr'")? != 0;
        self.expect(TokenKind::Comma)?;
        let first = self.unevaluated_if(!takes_first, Self::assignment)?;
        self.expect(TokenKind::Comma)?;
        let second = self.unevaluated_if(takes_first, Self::assignment)?;
        Ok(if takes_first { first } else { second })
    }

    /// offset-of = type-name "," name ("." name | "[" expression "]")*
    ///
    /// It is the address of that member in an object at address zero.
    fn offset_of(&mut self, span: Span) -> Result<Expr> {
        let ty = self.type_name()?;
        self.expect(TokenKind::Comma)?;
        let pointer = self.check.unit.types.pointer_to(ty);
        let null = self.check.node(ExprKind::Int(0), pointer, span);
        let (name, at) = self.expect_name()?;
        let mut object = self.check.arrow(null, name, at)?;
        for _ in 0..super::NESTING_LIMIT {
            if self.eat(TokenKind::Dot) {
                let (name, at) = self.expect_name()?;
                object = self.check.member(object, name, at)?;
            } else if self.check[object].is(Class::ARRAY) && self.eat(TokenKind::LeftBracket) {
                let index = self.expression()?;
                self.expect(TokenKind::RightBracket)?;
                object = self.check.subscript(object, index, span)?;
            } else {
                break;
            }
        }
        let address = self.check.address_of(object, span)?;
        let offset = self.check.convert(address, self.check.types().size_t);
        self.check[offset].flags -= NodeFlags::FOLDED;
        Ok(offset)
    }
}
