//! Expressions (C17 6.5), by precedence climbing: a chain of operators of one precedence is a loop.

use base::{Name, Span, Standard, Warning};
use preprocess::{Token, TokenKind};
use smallvec::SmallVec;

use super::{NESTING_LIMIT, Parser};
use crate::Result;
use crate::check::scope::Meaning;
use crate::tree::{BinaryOp, Expr, ExprKind, LogicalOp, NodeFlags, Part, Relation, UnaryOp};
use crate::types::{Class, Type};

#[derive(Clone, Copy)]
enum Infix {
    None,
    Comma,
    Assign(Option<BinaryOp>),
    Conditional,
    Logical(LogicalOp),
    Compare(Relation),
    Binary(BinaryOp),
}

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

/// The precedence and meaning of each token between two operands.
const INFIX: [(u8, Infix); 256] = {
    use {BinaryOp::*, Infix::*, TokenKind as T};
    let rows = [
        (T::Comma, COMMA, Comma),
        (T::Equal, ASSIGNMENT, Assign(Option::None)),
        (T::StarEqual, ASSIGNMENT, Assign(Some(Multiply))),
        (T::SlashEqual, ASSIGNMENT, Assign(Some(Divide))),
        (T::PercentEqual, ASSIGNMENT, Assign(Some(Remainder))),
        (T::PlusEqual, ASSIGNMENT, Assign(Some(Add))),
        (T::MinusEqual, ASSIGNMENT, Assign(Some(Subtract))),
        (T::ShiftLeftEqual, ASSIGNMENT, Assign(Some(ShiftLeft))),
        (T::ShiftRightEqual, ASSIGNMENT, Assign(Some(ShiftRight))),
        (T::AmpEqual, ASSIGNMENT, Assign(Some(And))),
        (T::CaretEqual, ASSIGNMENT, Assign(Some(Xor))),
        (T::PipeEqual, ASSIGNMENT, Assign(Some(Or))),
        (T::Question, CONDITIONAL, Conditional),
        (T::PipePipe, 4, Logical(LogicalOp::Or)),
        (T::AmpAmp, 5, Logical(LogicalOp::And)),
        (T::Pipe, 6, Binary(Or)),
        (T::Caret, 7, Binary(Xor)),
        (T::Amp, 8, Binary(And)),
        (T::EqualEqual, 9, Compare(Relation::Equal)),
        (T::BangEqual, 9, Compare(Relation::NotEqual)),
        (T::Less, 10, Compare(Relation::Less)),
        (T::LessEqual, 10, Compare(Relation::LessOrEqual)),
        (T::Greater, 10, Compare(Relation::Greater)),
        (T::GreaterEqual, 10, Compare(Relation::GreaterOrEqual)),
        (T::ShiftLeft, 11, Binary(ShiftLeft)),
        (T::ShiftRight, 11, Binary(ShiftRight)),
        (T::Plus, 12, Binary(Add)),
        (T::Minus, 12, Binary(Subtract)),
        (T::Star, 13, Binary(Multiply)),
        (T::Slash, 13, Binary(Divide)),
        (T::Percent, 13, Binary(Remainder)),
    ];
    let (mut table, mut index) = ([(0, None); 256], 0);
    while index < rows.len() {
        table[rows[index].0 as usize] = (rows[index].1, rows[index].2);
        index += 1;
    }
    table
};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.operators(COMMA)
    }

    #[inline]
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.operators(ASSIGNMENT)
    }

    pub(super) fn constant_expression(&mut self) -> Result<Expr> {
        self.wanting_constant(true, |parser| parser.operators(CONDITIONAL))
    }

    /// An operand and the operators after it that bind at least as tightly as `weakest`.
    #[inline]
    fn operators(&mut self, weakest: u8) -> Result<Expr> {
        let operand = self.unary()?;
        if INFIX[self.token.kind as usize].0 < weakest {
            return Ok(operand);
        }
        self.operator_chain(operand, weakest)
    }

    #[inline(never)]
    fn operator_chain(&mut self, mut left: Expr, weakest: u8) -> Result<Expr> {
        self.nested(|parser| {
            loop {
                let (precedence, infix) = INFIX[parser.token.kind as usize];
                if precedence < weakest {
                    return Ok(left);
                }
                let span = parser.advance();
                left = parser.infix(infix, precedence, left, span)?;
            }
        })
    }

    #[inline(always)]
    fn infix(&mut self, infix: Infix, precedence: u8, left: Expr, span: Span) -> Result<Expr> {
        match infix {
            Infix::Conditional => return self.conditional(left, span),
            Infix::Logical(op) => {
                let left = self.check.truth_value(left)?;
                let is_decided = self.check.truth(left) == Some(op == LogicalOp::Or);
                let right = self.unevaluated_if(is_decided, |parser| parser.operators(precedence + 1))?;
                return self.check.logical(op, left, right, span);
            }
            _ => {}
        }
        let right = self.operators(if precedence == ASSIGNMENT { precedence } else { precedence + 1 })?;
        match infix {
            Infix::Binary(op) => self.check.binary(op, left, right, span),
            Infix::Compare(relation) => self.check.compare(relation, left, right, span),
            Infix::Assign(None) => self.check.assign(left, right, span),
            Infix::Assign(Some(op)) => self.check.compound_assign(op, left, right, span),
            _ => self.check.comma(left, right, span),
        }
    }

    /// conditional = logical-or "?" expression? ":" conditional
    ///
    /// Omitting the middle is a GNU extension: the condition is evaluated once and reused.
    #[inline(never)]
    fn conditional(&mut self, first: Expr, span: Span) -> Result<Expr> {
        let (mut first, mut setup, mut then) = (first, None, None);
        if self.at(TokenKind::Colon) {
            self.check.pedantic(span, "ISO C forbids omitting the middle term of a '?:' expression");
            first = self.check.value(first)?;
            if self.check.truth(first).is_none() {
                first = self.check.save(first, &mut setup);
            }
            then = Some(first);
        }
        let condition = self.check.truth_value(first)?;
        let truth = self.check.truth(condition);
        let then = then.map_or_else(|| self.unevaluated_if(truth == Some(false), Self::expression), Ok)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.unevaluated_if(truth == Some(true), |parser| parser.operators(CONDITIONAL))?;
        let result = self.check.conditional(condition, then, otherwise, span)?;
        Ok(self.check.after(setup, result))
    }

    /// A cast expression (C17 6.5.4). Each of the commonest kinds has a small function of its own.
    #[inline(always)]
    pub(super) fn unary(&mut self) -> Result<Expr> {
        match self.token.kind {
            TokenKind::Identifier => self.named_operand(),
            TokenKind::SmallInt => self.small_integer(),
            TokenKind::LeftParen => self.parenthesized(),
            _ => self.other_operand(),
        }
    }

    #[inline(never)]
    fn named_operand(&mut self) -> Result<Expr> {
        let (name, span) = (self.token.name(), self.advance());
        let primary = match self.check.lookup(name) {
            Some(Meaning::Local(local)) => self.check.local(local, span),
            Some(Meaning::Member) => self.own_member(name, span)?,
            Some(meaning) => self.check.identifier(name, meaning, span)?,
            None => self.unbound_name(name, span)?,
        };
        self.postfix(primary)
    }

    #[inline(never)]
    fn small_integer(&mut self) -> Result<Expr> {
        let constant = self.check.node(ExprKind::Int(self.token.value.into()), Type::INT, self.token.span);
        self.advance();
        self.postfix(constant)
    }

    #[inline(never)]
    fn other_operand(&mut self) -> Result<Expr> {
        self.nested(Self::other_unary)
    }

    #[inline(always)]
    fn other_unary(&mut self) -> Result<Expr> {
        use TokenKind::*;
        let kind = self.token.kind;
        match kind {
            Amp | Star | Plus | Minus | Tilde | Bang | PlusPlus | MinusMinus | Real | Imag => {}
            Sizeof | Alignof | GnuAlignof => return self.measure(),
            Extension => return self.extension(Self::unary),
            _ => {
                let primary = self.other_primary()?;
                return self.postfix(primary);
            }
        }
        let span = self.advance();
        let operand = self.unary()?;
        match kind {
            Amp => self.check.address_of(operand, span),
            Star => self.check.deref(operand, span),
            Plus => self.check.unary(None, operand, span),
            Minus => self.check.unary(Some(UnaryOp::Negate), operand, span),
            Tilde => self.check.unary(Some(UnaryOp::Complement), operand, span),
            Bang => self.check.not(operand, span),
            PlusPlus => self.check.step(BinaryOp::Add, operand, false, span),
            MinusMinus => self.check.step(BinaryOp::Subtract, operand, false, span),
            _ => self.check.complex_part(if kind == Real { Part::Real } else { Part::Imaginary }, operand, span),
        }
    }

    #[inline(never)]
    fn other_primary(&mut self) -> Result<Expr> {
        let (token, span) = (self.token, self.token.span);
        let primary = match token.kind {
            TokenKind::Number => self.check.number_literal(token.name(), span)?,
            TokenKind::CharLiteral => self.check.character_literal(token)?,
            TokenKind::True | TokenKind::False => {
                self.check.int((token.kind == TokenKind::True).into(), Type::BOOL, span)
            }
            TokenKind::Nullptr => self.check.int(0, Type::NULLPTR, span),
            TokenKind::FunctionName => self.check.function_name(span),
            TokenKind::StringLiteral => return self.string(),
            TokenKind::Generic => return self.generic_selection(),
            TokenKind::AmpAmp => {
                self.advance();
                let (name, _) = self.expect_name()?;
                return self.check.label_address(name, span);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(primary)
    }

    pub(super) fn string(&mut self) -> Result<Expr> {
        let mut pieces = SmallVec::<[Token; 4]>::new();
        while self.at(TokenKind::StringLiteral) {
            pieces.push(self.token);
            self.advance();
        }
        if pieces.is_empty() { Err(self.expected("a string literal")) } else { Ok(self.check.string_literal(&pieces)) }
    }

    /// A builtin, a function declared by this call, or a mistake.
    #[inline(never)]
    fn unbound_name(&mut self, name: Name, span: Span) -> Result<Expr> {
        if self.check.language.classes
            && let Some(expr) = self.object_word(name, span)?
        {
            return Ok(expr);
        }
        match self.check.builtin_named(name) {
            Some(builtin) => {
                let result = self.nested(|parser| parser.builtin(builtin, name, span))?;
                self.check[result].flags |= NodeFlags::PARENTHESIZED;
                Ok(result)
            }
            None if self.check.text(name).starts_with("__builtin_") => {
                Err(self.check.unsupported(span, ("the builtin {}", name)))
            }
            None if self.at(TokenKind::LeftParen) => Ok(self.check.implicit_function(name, span)),
            None => Err(self.check.undeclared(name, span)),
        }
    }

    /// A cast, a compound literal, a statement expression or an expression in parentheses.
    #[inline(never)]
    fn parenthesized(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let span = parser.pass(TokenKind::LeftParen);
            if parser.at_type_name() {
                return parser.cast(span);
            }
            let inner = match parser.token.kind {
                TokenKind::LeftBrace => parser.statement_expression(span)?,
                TokenKind::Static | TokenKind::Register | TokenKind::ThreadLocal | TokenKind::Constexpr => {
                    return parser.literal_with_storage(span).and_then(|literal| parser.postfix_chain(literal));
                }
                _ => parser.expression()?,
            };
            parser.expect(TokenKind::RightParen)?;
            parser.check[inner].flags |= NodeFlags::PARENTHESIZED;
            parser.postfix(inner)
        })
    }

    /// What follows "(" when a type name does.
    #[inline(never)]
    fn cast(&mut self, span: Span) -> Result<Expr> {
        let (ty, lengths) = self.type_name_with_lengths()?;
        self.expect(TokenKind::RightParen)?;
        let result = if self.at(TokenKind::LeftBrace) {
            let literal = self.compound_literal(ty, span)?;
            self.postfix(literal)?
        } else {
            let operand = self.unary()?;
            self.check.cast(ty, operand, span)?
        };
        Ok(self.check.after(lengths, result))
    }

    #[inline(always)]
    fn postfix(&mut self, operand: Expr) -> Result<Expr> {
        use TokenKind::*;
        match self.token.kind {
            LeftParen | LeftBracket | Dot | Arrow | PlusPlus | MinusMinus => self.postfix_chain(operand),
            _ => Ok(operand),
        }
    }

    #[inline(never)]
    fn postfix_chain(&mut self, mut operand: Expr) -> Result<Expr> {
        for _ in self.depth..NESTING_LIMIT {
            let (kind, span) = (self.token.kind, self.token.span);
            operand = match kind {
                TokenKind::Arrow | TokenKind::Dot => {
                    self.advance();
                    let (name, _) = self.expect_name()?;
                    match kind {
                        _ if self.check.language.classes
                            && let Some(object) = self.check.as_reference(operand) =>
                        {
                            self.use_member(object, name, true, span)?
                        }
                        TokenKind::Arrow => self.check.arrow(operand, name, span)?,
                        _ => self.check.member(operand, name, span)?,
                    }
                }
                TokenKind::LeftParen => {
                    let mark = self.arguments()?;
                    self.check.call(operand, mark, self.check[operand].span)?
                }
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(TokenKind::RightBracket)?;
                    self.check.subscript(operand, index, span)?
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    let op = if kind == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract };
                    self.check.step(op, operand, true, span)?
                }
                _ => return Ok(operand),
            };
        }
        Err(self.too_deep())
    }

    /// Puts the arguments in parentheses on the checker's stack, and gives the position of the first.
    #[inline]
    pub(super) fn arguments(&mut self) -> Result<usize> {
        self.expect(TokenKind::LeftParen)?;
        let mark = self.check.arguments.len();
        self.nested(|parser| {
            let mut has_more = !parser.at(TokenKind::RightParen);
            while has_more {
                let argument = parser.assignment()?;
                parser.check.arguments.push(argument);
                has_more = parser.eat(TokenKind::Comma);
            }
            Ok(())
        })?;
        self.expect(TokenKind::RightParen)?;
        Ok(mark)
    }

    /// `sizeof` and `_Alignof` (C17 6.5.3.4).
    #[inline(never)]
    fn measure(&mut self) -> Result<Expr> {
        let (kind, span) = (self.token.kind, self.advance());
        if kind == TokenKind::Alignof {
            self.check.since(Standard::C11, span, "'_Alignof'");
        }
        let next = self.peek();
        let operand = if self.at(TokenKind::LeftParen) && self.starts_type_name(next) {
            let open = self.pass(TokenKind::LeftParen);
            let (ty, lengths) = self.type_name_with_lengths()?;
            self.expect(TokenKind::RightParen)?;
            if !self.at(TokenKind::LeftBrace) {
                return self.measure_type(kind, ty, lengths, span);
            }
            self.unevaluated_if(true, |parser| {
                parser.compound_literal(ty, open).and_then(|literal| parser.postfix(literal))
            })?
        } else {
            self.unevaluated_if(true, Self::unary)?
        };
        if kind == TokenKind::Sizeof {
            return self.check.size_of_expression(operand, span);
        } else if kind == TokenKind::Alignof {
            self.check.pedantic(span, "ISO C does not allow '_Alignof' of an expression");
        }
        self.check.align_of_expression(operand, span)
    }

    fn measure_type(&mut self, kind: TokenKind, ty: Type, lengths: Option<Expr>, span: Span) -> Result<Expr> {
        match kind {
            TokenKind::Alignof => return self.check.align_of_type(ty, span),
            TokenKind::GnuAlignof => return self.check.preferred_align_of_type(ty, span),
            _ => {}
        }
        let size = self.check.size_of_type(ty, span)?;
        Ok(self.check.after(lengths.filter(|_| self.check.types().is(ty, Class::VARIABLE_SIZE)), size))
    }

    /// generic-selection = "_Generic" "(" (assignment | type-name) ("," (type-name | "default") ":" assignment)+ ")"
    #[inline(never)]
    fn generic_selection(&mut self) -> Result<Expr> {
        let span = self.advance();
        self.check.since(Standard::C11, span, "'_Generic'");
        self.expect(TokenKind::LeftParen)?;
        let controlling = if self.at_type_name() {
            self.check.pedantic(span, "ISO C does not support a type as the operand of '_Generic'");
            self.type_name()?
        } else {
            let operand = self.unevaluated_if(true, Self::assignment)?;
            let operand = self.check.value_or_void(operand)?;
            self.check[operand].ty.unqualified()
        };
        let (mut seen, mut chosen, mut default) = (SmallVec::<[Type; 16]>::new(), None, None);
        while self.eat(TokenKind::Comma) {
            let at = self.token.span;
            let ty = if self.eat(TokenKind::Default) { None } else { Some(self.association_type(&mut seen)?) };
            self.expect(TokenKind::Colon)?;
            let matches = ty.is_some_and(|ty| self.check.types().compatible(ty, controlling));
            let value = self.unevaluated_if(!matches && (ty.is_some() || chosen.is_some()), Self::assignment)?;
            if matches && chosen.replace(value).is_some() {
                self.check.error(at, "'_Generic' selector matches several associations");
            } else if ty.is_none() && default.replace(value).is_some() {
                self.check.error(at, "duplicate 'default' association in '_Generic'");
            }
        }
        self.expect(TokenKind::RightParen)?;
        let message = ("'_Generic' selector of type {} is not compatible with any association", controlling);
        chosen.or(default).ok_or_else(|| self.check.error(span, message))
    }

    /// C17 6.5.1.1p2.
    fn association_type(&mut self, seen: &mut SmallVec<[Type; 16]>) -> Result<Type> {
        let (span, ty) = (self.token.span, self.type_name()?);
        let types = self.check.types();
        if types.is(ty, Class::VARIABLY_MODIFIED) {
            self.check.error(span, "'_Generic' association has a variably modified type");
        } else if seen.iter().any(|&other| types.compatible(other, ty)) {
            return Err(self.check.error(span, ("'_Generic' has two associations compatible with {}", ty)));
        } else if !types.is(ty, Class::COMPLETE) {
            self.check.tolerate(
                Warning::Pedantic,
                span,
                ("'_Generic' association has type {}, which is not a complete object type", ty),
            );
        }
        seen.push(ty);
        Ok(ty)
    }
}
