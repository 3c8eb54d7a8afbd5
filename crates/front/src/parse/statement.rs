//! Statements (C17 6.8). Each rule adds to the checker's stack of statements, from which the lists are taken.

use base::{Span, Standard, Warning};
use preprocess::TokenKind;
use smallvec::SmallVec;

use super::Parser;
use crate::check::attribute::Attributes;
use crate::check::scope::Meaning;
use crate::tree::{Expr, ExprKind, GuardKind, Stmt, StmtKind};
use crate::types::Type;
use crate::unit::Traits;
use crate::{List, Result};

impl Parser<'_, '_> {
    /// Reads from "{" up to, but not past, the "}" that matches, and gives the span of that.
    pub(super) fn block_items(&mut self) -> Span {
        self.pass(TokenKind::LeftBrace);
        let (inside, arguments) = (self.balance, self.check.arguments.len());
        let mut follows_statement = false;
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::Eof) {
            if self.block_item(&mut follows_statement).is_err() {
                self.skip_item(inside);
                self.check.arguments.truncate(arguments);
            }
        }
        self.token.span
    }

    #[inline]
    fn block_item(&mut self, follows_statement: &mut bool) -> Result<()> {
        let (kind, span) = (self.token.kind, self.token.span);
        let is_declaration = match kind {
            TokenKind::Identifier if self.peek().kind == TokenKind::Colon => return self.label_in_block(),
            TokenKind::Identifier => self.identifier_starts_declaration(),
            TokenKind::Case | TokenKind::Default => return self.label_in_block(),
            TokenKind::Extension => return self.extension(|parser| parser.block_item(follows_statement)),
            TokenKind::StaticAssert => return self.static_assertion(),
            TokenKind::Label => return self.local_labels(),
            TokenKind::Attribute | TokenKind::LeftBracket => self.attributes_start_declaration(),
            _ => (TokenKind::Typedef..=TokenKind::Alignas).contains(&kind),
        };
        if !is_declaration {
            *follows_statement = true;
            return self.statement();
        } else if *follows_statement {
            self.check.since(Standard::C99, span, "mixed declarations and code");
            if self.check.warns(Warning::DeclarationAfterStatement) {
                self.check.warn(Warning::DeclarationAfterStatement, span, "declaration after a statement");
            }
        }
        self.declaration().map(drop)
    }

    #[inline]
    fn identifier_starts_declaration(&mut self) -> bool {
        match self.check.lookup(self.token.name()) {
            Some(Meaning::Typedef(_)) => true,
            None | Some(Meaning::Invalid) => self.at_unknown_type(),
            _ => false,
        }
    }

    /// Looks past the attributes that come next.
    #[inline(never)]
    fn attributes_start_declaration(&mut self) -> bool {
        let mut open = i32::from(self.at(TokenKind::LeftBracket));
        for skipped in 0.. {
            let token = self.peek_further(skipped);
            match token.kind {
                TokenKind::LeftParen
                    if open == 0 && skipped > 0 && self.peek_further(skipped - 1).kind != TokenKind::Attribute =>
                {
                    break;
                }
                TokenKind::LeftParen | TokenKind::LeftBracket => open += 1,
                TokenKind::RightParen | TokenKind::RightBracket => open -= 1,
                TokenKind::Semicolon | TokenKind::Eof => break,
                TokenKind::Attribute | TokenKind::Pragma => {}
                kind if open <= 0 => {
                    return (TokenKind::Typedef..=TokenKind::AutoType).contains(&kind) || self.starts_type_name(token);
                }
                _ => {}
            }
        }
        false
    }

    /// local-labels = "__label__" name ("," name)* ";"
    #[inline(never)]
    fn local_labels(&mut self) -> Result<()> {
        let span = self.advance();
        self.check.pedantic(span, "ISO C forbids label declarations");
        loop {
            let (name, span) = self.expect_name()?;
            self.check.declare_local_label(name, span);
            if !self.eat(TokenKind::Comma) {
                return self.expect_semicolon();
            }
        }
    }

    fn label_in_block(&mut self) -> Result<()> {
        self.label()?;
        let is_label = self.at(TokenKind::Identifier) && self.peek().kind == TokenKind::Colon;
        if self.check.warns(Warning::Pedantic) && (self.at(TokenKind::RightBrace) || self.at_specifiers() && !is_label)
        {
            self.check.since(Standard::C23, self.token.span, "a label that no statement follows");
        }
        Ok(())
    }

    /// label = name ":" attributes | "case" constant-range ":" | "default" ":"
    #[inline(never)]
    fn label(&mut self) -> Result<()> {
        let (token, span) = (self.token, self.advance());
        let range = if token.kind == TokenKind::Case { Some(self.constant_range()?) } else { None };
        self.expect(TokenKind::Colon)?;
        // A label that is refused does not spoil the statement after it.
        _ = match range {
            Some((low, high)) => self.check.case_label(low, high, span),
            None if token.kind == TokenKind::Default => self.check.default_label(span),
            None => {
                let mut attributes = Attributes::default();
                if self.at(TokenKind::Attribute) && !self.attributes_start_declaration() {
                    self.gnu_attributes(&mut attributes)?;
                }
                self.check.define_label(token.name(), attributes.traits.contains(Traits::MAYBE_UNUSED), span);
                Ok(())
            }
        };
        Ok(())
    }

    /// A statement without labels.
    fn statement(&mut self) -> Result<()> {
        let (kind, span) = (self.token.kind, self.token.span);
        match kind {
            TokenKind::If => return self.scoped(Self::if_statement),
            TokenKind::LeftBrace => {
                let list = self.compound()?;
                self.check.emit(StmtKind::Block(list), span);
                return Ok(());
            }
            TokenKind::While => return self.scoped(Self::while_statement),
            TokenKind::For => return self.scoped(Self::for_statement),
            TokenKind::Switch => return self.scoped(Self::switch_statement),
            TokenKind::Do => self.scoped(Self::do_statement)?,
            TokenKind::Return => {
                self.advance();
                let value = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
                self.check.return_statement(value, span)?;
            }
            TokenKind::Break | TokenKind::Continue => self.loop_exit(),
            TokenKind::Goto => self.goto_statement()?,
            TokenKind::Asm => self.asm_statement()?,
            TokenKind::Semicolon => {}
            TokenKind::Else => return Err(self.stray_else()),
            TokenKind::Attribute | TokenKind::LeftBracket if self.at_attributes() => {
                return self.attributed_statement();
            }
            _ => {
                let value = self.expression()?;
                let is_result = self.balance.braces == self.value_braces && self.peek().kind == TokenKind::RightBrace;
                let value = if is_result { self.check.value_or_void(value)? } else { self.check.discard(value)? };
                self.check.emit(StmtKind::Expr(value), span);
            }
        }
        self.expect_semicolon()
    }

    #[cold]
    fn stray_else(&mut self) -> crate::Stop {
        let help = "an 'if' governs one statement: look for a ';' after its condition, or put braces around its body";
        self.check.error_with_help(self.token.span, "'else' without a previous 'if'", help)
    }

    #[inline(never)]
    fn attributed_statement(&mut self) -> Result<()> {
        let (span, mut attributes) = (self.token.span, Attributes::default());
        self.attributes(&mut attributes)?;
        if attributes.traits.contains(Traits::FALL_THROUGH) {
            self.check.emit(StmtKind::FallThrough, span);
        }
        self.labeled_statement()
    }

    #[inline]
    fn labeled_statement(&mut self) -> Result<()> {
        use TokenKind::{Case, Colon, Default, Identifier};
        while self.at(Case) || self.at(Default) || self.at(Identifier) && self.peek().kind == Colon {
            self.label()?;
        }
        self.statement()
    }

    /// Takes what `rule` adds as a list of statements, after which the guards that it set are out of force.
    #[inline(always)]
    fn list_of(&mut self, rule: impl FnOnce(&mut Self) -> Result<()>) -> Result<List<Stmt>> {
        let (mark, guard) = (self.check.statements.len(), self.check.function.guard);
        let result = self.nested(rule);
        self.check.function.guard = guard;
        let list = self.check.body.statements.take(&mut self.check.statements, mark);
        result.map(|()| list)
    }

    fn compound(&mut self) -> Result<List<Stmt>> {
        let list = self.list_of(|parser| Ok(_ = parser.scoped(Self::block_items)))?;
        self.expect(TokenKind::RightBrace)?;
        Ok(list)
    }

    /// The statement that another governs.
    fn body(&mut self) -> Result<List<Stmt>> {
        if self.at(TokenKind::LeftBrace) {
            return self.compound();
        }
        let start = self.balance;
        self.list_of(Self::labeled_statement).or_else(|_| {
            self.skip_item(start);
            Ok(List::default())
        })
    }

    /// Reads one part of a statement's head. After an error there, the rest of the statement is still checked.
    #[inline]
    fn clause<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let inside = self.balance;
        rule(self).inspect_err(|_| self.skip_clause(inside)).ok()
    }

    fn close_head(&mut self, is_sound: bool) -> Result<()> {
        if self.eat(TokenKind::RightParen) {
            return Ok(());
        } else if is_sound {
            self.missing(TokenKind::RightParen);
            self.skip_clause(self.balance);
        }
        if !self.eat(TokenKind::RightParen) {
            self.balance.parentheses -= 1;
        }
        Ok(())
    }

    /// A controlling expression (C17 6.8.4.1p1, 6.8.5p2).
    fn truth(&mut self) -> Result<Expr> {
        let value = self.expression()?;
        self.check.lint_condition(value);
        self.check.truth_value(value)
    }

    /// condition = "(" expression ")"
    fn condition(&mut self) -> Result<Expr> {
        let span = self.expect(TokenKind::LeftParen)?;
        let condition = self.clause(Self::truth);
        self.close_head(condition.is_some())?;
        Ok(condition.unwrap_or_else(|| self.check.temporary(Type::INT, span)))
    }

    /// if-statement = "if" condition statement ("else" "if" condition statement)* ("else" statement)?
    #[inline(never)]
    fn if_statement(&mut self) -> Result<()> {
        let mut arms = SmallVec::<[(Span, Expr, List<Stmt>); 4]>::new();
        let mut is_decided = false;
        let mut otherwise = loop {
            let (span, condition) = (self.advance(), self.condition()?);
            if self.at(TokenKind::Semicolon)
                && self.check.warns(Warning::EmptyBody)
                && self.peek().kind != TokenKind::Else
            {
                self.check.warn(
                    Warning::EmptyBody,
                    self.token.span,
                    "suggest braces around empty body in an 'if' statement",
                );
            }
            let truth = self.check.truth(condition);
            arms.push((span, condition, self.dead_if(is_decided || truth == Some(false), Self::body)?));
            is_decided |= truth == Some(true);
            if !self.eat(TokenKind::Else) {
                break List::default();
            } else if !self.at(TokenKind::If) {
                break self.dead_if(is_decided, Self::body)?;
            }
        };
        while let Some((span, condition, then)) = arms.pop() {
            let kind = StmtKind::If { condition, then, otherwise };
            match arms.is_empty() {
                true => self.check.emit(kind, span),
                false => otherwise = self.check.body.statements.add(&[Stmt { kind, span }]),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn switch_statement(&mut self) -> Result<()> {
        let span = self.advance();
        self.expect(TokenKind::LeftParen)?;
        let value = self.clause(Self::expression);
        self.close_head(value.is_some())?;
        let value = self.check.begin_switch(value, span);
        let body = self.body();
        self.check.end_switch(value, body.unwrap_or_default(), span);
        body.map(drop)
    }

    fn loop_body(&mut self) -> Result<List<Stmt>> {
        self.check.function.loops += 1;
        let body = self.body();
        self.check.function.loops -= 1;
        body
    }

    #[inline(never)]
    fn while_statement(&mut self) -> Result<()> {
        let (span, condition, body) = (self.advance(), self.condition()?, self.loop_body()?);
        self.check.emit(StmtKind::Loop { condition, step: None, body, tests_first: true }, span);
        Ok(())
    }

    #[inline(never)]
    fn do_statement(&mut self) -> Result<()> {
        let (span, body) = (self.advance(), self.loop_body()?);
        self.expect(TokenKind::While)?;
        let condition = self.condition()?;
        self.check.emit(StmtKind::Loop { condition, step: None, body, tests_first: false }, span);
        Ok(())
    }

    /// for-statement = "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement
    #[inline(never)]
    fn for_statement(&mut self) -> Result<()> {
        let span = self.advance();
        self.expect(TokenKind::LeftParen)?;
        let list = self.list_of(|parser| {
            let head = parser.for_head(span);
            parser.close_head(head.is_some())?;
            let (condition, step) = head.unwrap_or_else(|| (parser.check.temporary(Type::INT, span), None));
            let body = parser.loop_body()?;
            parser.check.emit(StmtKind::Loop { condition, step, body, tests_first: true }, span);
            Ok(())
        })?;
        self.check.emit(StmtKind::Block(list), span);
        Ok(())
    }

    /// Gives the condition and the step, or after an error skips the rest of the head.
    fn for_head(&mut self, span: Span) -> Option<(Expr, Option<Expr>)> {
        let head = self.clause(|parser| {
            parser.for_start()?;
            let condition =
                if parser.at(TokenKind::Semicolon) { parser.check.int(1, Type::INT, span) } else { parser.truth()? };
            parser.expect(TokenKind::Semicolon)?;
            Ok((condition, if parser.at(TokenKind::RightParen) { None } else { Some(parser.discarded()?) }))
        });
        for _ in 0..2 {
            if head.is_none() && self.eat(TokenKind::Semicolon) {
                self.skip_clause(self.balance);
            }
        }
        head
    }

    fn discarded(&mut self) -> Result<Expr> {
        let value = self.expression()?;
        self.check.discard(value)
    }

    fn for_start(&mut self) -> Result<()> {
        let span = self.token.span;
        if self.at(TokenKind::Extension) {
            return self.extension(Self::for_start);
        } else if self.at_specifiers()
            || self.at_standard_attributes()
            || self.at(TokenKind::Identifier) && self.identifier_starts_declaration()
        {
            if self.check.language.standard == Standard::C89 {
                self.check.error(span, "declarations in 'for' loops are allowed only from C99 on");
            }
            self.declaration()?;
            self.check.check_loop_declarations();
            return Ok(());
        } else if !self.at(TokenKind::Semicolon) {
            let value = self.discarded()?;
            self.check.emit(StmtKind::Expr(value), span);
        }
        self.expect(TokenKind::Semicolon).map(drop)
    }

    /// C17 6.8.6.2p1 and 6.8.6.3p1.
    fn loop_exit(&mut self) {
        let (is_break, span) = (self.at(TokenKind::Break), self.advance());
        match is_break {
            _ if self.check.function.loops > 0 => {}
            true if self.check.in_switch() => {}
            true => _ = self.check.error(span, "'break' statement not within a loop or switch"),
            false => _ = self.check.error(span, "'continue' statement not within a loop"),
        }
        self.check.emit(if is_break { StmtKind::Break } else { StmtKind::Continue }, span);
    }

    #[inline(never)]
    fn goto_statement(&mut self) -> Result<()> {
        let span = self.advance();
        if self.eat(TokenKind::Star) {
            let address = self.expression()?;
            return self.check.computed_goto(address, span);
        }
        let (name, at) = self.expect_name()?;
        let label = self.check.jump_target(name, at);
        self.check.emit(StmtKind::Goto(label), span);
        Ok(())
    }

    /// The braces of `({ ... })`, whose value is that of the last statement.
    #[inline(never)]
    pub(super) fn statement_expression(&mut self, span: Span) -> Result<Expr> {
        if self.check.function.entity.is_none() {
            return Err(self.check.error(span, "a statement expression is allowed only inside a function"));
        }
        self.check.pedantic(span, "ISO C forbids statement expressions");
        self.check.function.has_statement_expressions = true;
        let outer_braces = std::mem::replace(&mut self.value_braces, self.balance.braces + 1);
        let outer_lengths = std::mem::replace(&mut self.check.function.length_mark, self.check.pending_lengths.len());
        let list = self.wanting_constant(false, |parser| {
            parser.list_of(|parser| {
                parser.check.push_guard(GuardKind::StatementExpression, span);
                Ok(_ = parser.scoped(Self::block_items))
            })
        });
        (self.value_braces, self.check.function.length_mark) = (outer_braces, outer_lengths);
        let list = list?;
        self.expect(TokenKind::RightBrace)?;
        Ok(match self.check.body.statements[list] {
            [_, Stmt { kind: StmtKind::Expr(value), .. }] if self.check.is_constant(value) => value,
            [.., Stmt { kind: StmtKind::Expr(value), .. }] => {
                self.check.node(ExprKind::Statements(list), self.check[value].ty.unqualified(), span)
            }
            _ => self.check.node(ExprKind::Statements(list), Type::VOID, span),
        })
    }
}
