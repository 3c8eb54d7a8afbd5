//! Statements. Blocks are laid out in the order of the source, and a loop has its test at the bottom.

use front::List;
use front::tree::{Case, Expr, Guard, GuardKind, Label, Local, Stmt, StmtKind};
use front::types::Class;
use ir::{Access, BinaryOp, Block, Hint, Inst, Intrinsic, Predicate, Ty, Value};

use crate::function::{Exit, Lowerer};

impl Lowerer<'_, '_> {
    /// A list of statements, which is a scope.
    pub fn statements(&mut self, list: List<Stmt>) {
        let outer = self.guard;
        for statement in &self.body.statements[list] {
            self.statement(statement);
        }
        self.leave_scope(outer);
    }

    #[inline]
    fn leave_scope(&mut self, outer: Option<Guard>) {
        if self.guard != outer {
            self.undo_guards(outer);
            self.guard = outer;
        }
    }

    /// A statement expression, whose last statement `evaluate` turns into the result.
    pub fn statement_expression<T>(&mut self, list: List<Stmt>, evaluate: impl FnOnce(&mut Self, Expr) -> T) -> T {
        let [leading @ .., Stmt { kind: StmtKind::Expr(last), .. }] = &self.body.statements[list] else {
            unreachable!("a statement expression with a value ends with an expression")
        };
        let outer = self.guard;
        leading.iter().for_each(|statement| self.statement(statement));
        let result = evaluate(self, *last);
        self.leave_scope(outer);
        result
    }

    fn statement(&mut self, statement: &Stmt) {
        self.at(statement.span);
        match statement.kind {
            StmtKind::Block(list) => self.statements(list),
            StmtKind::If { condition, then, otherwise } => self.if_chain(condition, then, otherwise),
            StmtKind::Loop { condition, step, body, tests_first } => {
                self.loop_statement(condition, step, body, tests_first)
            }
            StmtKind::Switch { value, body, cases, default } => {
                self.switch(value, body, &self.body.cases[cases], default)
            }
            StmtKind::Label(label) => self.place_label(label),
            StmtKind::Guard(guard) => self.set_guard(guard),
            _ if !self.is_live() => {}
            StmtKind::Expr(expr) => self.effects(expr),
            StmtKind::Declare(local, value) => {
                let place = self.local(local);
                if let Some(value) = value {
                    self.evaluate_into(place, self.body.locals[local].ty, value);
                }
            }
            StmtKind::Initialize(local, initializer) => {
                let place = self.local(local);
                self.initialize(place, self.body.locals[local].ty, initializer);
            }
            StmtKind::Allocate(local, size) => self.allocate(local, size),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Break => self.take_exit(self.break_to),
            StmtKind::Continue => self.take_exit(self.continue_to),
            StmtKind::Goto(label) => {
                let block = self.label_block(label);
                self.take_exit(Some((block, self.body.shared_guard(self.guard, self.body.labels[label].guard))));
            }
            StmtKind::ComputedGoto(address) => {
                let address = self.value(address);
                self.builder().computed_goto(address);
            }
            StmtKind::Asm(asm) => self.asm(&self.body.asms[asm]),
            StmtKind::FallThrough => {}
        }
    }

    fn take_exit(&mut self, exit: Exit) {
        if let Some((block, guard)) = exit {
            self.undo_guards(guard);
            self.jump(block);
        }
    }

    #[inline(never)]
    fn set_guard(&mut self, guard: Guard) {
        self.guard = Some(guard);
        if let (GuardKind::Stack(saved), true) = (self.body.guards[guard].kind, self.is_live()) {
            let (place, pointer) = (self.local(saved), self.pointer);
            let stack = self.builder().intrinsic(Intrinsic::StackSave, pointer, None);
            self.builder().store(place.address, 0, stack, place.access());
        }
    }

    /// Does what leaving the guards inside `outer` takes.
    #[inline]
    fn undo_guards(&mut self, outer: Option<Guard>) {
        if let Some(saved) = self.run_cleanups(outer).filter(|_| self.is_live()) {
            let (place, pointer) = (self.local(saved), self.pointer);
            let stack = self.builder().load(pointer, place.address, 0, place.access());
            self.builder().intrinsic(Intrinsic::StackRestore, Ty::Void, Some(stack));
        }
    }

    /// Calls the cleanups inside `outer`, innermost first. Gives the local that holds the oldest stack pointer saved.
    #[inline]
    pub fn run_cleanups(&mut self, outer: Option<Guard>) -> Option<Local> {
        let (mut next, mut oldest) = (self.guard, None);
        while let Some(guard) = next.filter(|_| next != outer && self.is_live()) {
            match self.body.guards[guard].kind {
                GuardKind::Cleanup(call) => self.effects(call),
                GuardKind::Stack(saved) => oldest = Some(saved),
                GuardKind::VariablyModified | GuardKind::StatementExpression => {}
            }
            next = self.body.guards[guard].parent;
        }
        oldest
    }

    #[inline(never)]
    fn allocate(&mut self, local: Local, size: Expr) {
        let (info, size, pointer) = (&self.body.locals[local], self.value(size), self.pointer);
        let align = self.types.align(info.ty).max(info.align).max(self.types.layout.large_array_align.into());
        let (address, slot) =
            (self.builder().push(Inst::Alloca { size, align_log2: align.ilog2() as u8 }, pointer), self.local(local));
        self.builder().store(slot.address, 0, address, Access::aligned(pointer.bytes()));
    }

    /// `if`, and each `else if` after it.
    #[inline(never)]
    fn if_chain(&mut self, mut condition: Expr, mut then: List<Stmt>, mut otherwise: List<Stmt>) {
        let join = self.new_block();
        loop {
            let (yes, no) = (self.new_block(), if otherwise.is_empty() { join } else { self.new_block() });
            if self.is_live() && self.constant_truth(condition) != Some(true) {
                self.branch(condition, yes, no, Hint::None);
            }
            self.arrive(yes);
            self.statements(then);
            if otherwise.is_empty() {
                break;
            }
            self.jump(join);
            self.arrive(no);
            let &[Stmt { kind: StmtKind::If { condition: next, then: first, otherwise: second }, span }] =
                &self.body.statements[otherwise]
            else {
                break self.statements(otherwise);
            };
            (condition, then, otherwise) = (next, first, second);
            self.at(span);
        }
        self.arrive(join);
    }

    #[inline(never)]
    fn loop_statement(&mut self, condition: Expr, step: Option<Expr>, body: List<Stmt>, tests_first: bool) {
        let truth = self.constant_truth(condition);
        let is_entered = self.is_live() && !(tests_first && truth == Some(false));
        if !is_entered && !self.has_label(body) {
            return;
        }
        let [top, next, done] = [(); 3].map(|()| self.new_block());
        let test = if step.is_some() { self.new_block() } else { next };
        if tests_first && truth != Some(true) {
            self.jump(test);
        }
        if truth != Some(false) {
            self.builder().enter(top);
        }
        let outer = (self.break_to.replace((done, self.guard)), self.continue_to.replace((next, self.guard)));
        self.statements(body);
        (self.break_to, self.continue_to) = outer;
        if let Some(step) = step.filter(|_| self.arrive(next)) {
            self.at(self.node(step).span);
            self.effects(step);
        }
        if self.arrive(test) && truth != Some(false) {
            self.at(self.node(condition).span);
            self.branch(condition, top, done, Hint::None);
        }
        self.arrive(done);
    }

    /// Whether control can enter the statements other than at their start.
    fn has_label(&self, list: List<Stmt>) -> bool {
        let mut pending = vec![list];
        while let Some(list) = pending.pop() {
            for statement in &self.body.statements[list] {
                match statement.kind {
                    StmtKind::Label(label) if self.is_label_live(label) => return true,
                    StmtKind::Block(body) | StmtKind::Loop { body, .. } | StmtKind::Switch { body, .. } => {
                        pending.push(body)
                    }
                    StmtKind::If { then, otherwise, .. } => pending.extend([then, otherwise]),
                    _ => {}
                }
            }
        }
        false
    }

    fn is_label_live(&self, label: Label) -> bool {
        let info = &self.body.labels[label];
        if info.name == base::Name::EMPTY {
            self.scratch.labels[label.as_u32() as usize].is_live_case
        } else {
            info.used
        }
    }

    pub fn label_block(&mut self, label: Label) -> Block {
        let block = self.scratch.labels[label.as_u32() as usize].block.unwrap_or_else(|| self.new_block());
        *self.scratch.labels[label.as_u32() as usize].block.insert(block)
    }

    #[inline(never)]
    fn place_label(&mut self, label: Label) {
        if !self.is_label_live(label) {
            return;
        }
        // Consecutive `case`s share a block.
        let (info, builder) = (&self.body.labels[label], &self.scratch.builder);
        let is_empty = |&block: &Block| builder.function.first(block).is_none() && block != builder.function.entry();
        if let Some(block) = builder.current().filter(is_empty).filter(|_| info.name == base::Name::EMPTY) {
            self.scratch.labels[label.as_u32() as usize].block = Some(block);
            return;
        }
        let block = self.label_block(label);
        self.builder().enter(block);
        if let Some(entity) = info.entity {
            let symbol = self.module.symbol(self.context, self.unit, entity);
            self.builder().function.blocks[block].symbol = symbol.into();
        }
    }

    #[inline(never)]
    fn switch(&mut self, value: Expr, body: List<Stmt>, mut cases: &[Case], mut default: Option<Label>) {
        let (span, done, constant) = (self.scratch.builder.span, self.new_block(), self.body.integer(value));
        if let Some(number) = constant {
            default =
                cases.iter().find(|case| (case.low..=case.high).contains(&number)).map(|case| case.label).or(default);
            cases = &[];
        }
        let dispatch = self.is_live().then(|| (self.value(value), self.builder().suspend()));
        for label in cases.iter().map(|case| case.label).chain(default) {
            self.scratch.labels[label.as_u32() as usize].is_live_case = dispatch.is_some();
        }
        let outer = self.break_to.replace((done, self.guard));
        self.statements(body);
        self.break_to = outer;
        if let Some((number, block)) = dispatch {
            let default = match default {
                Some(label) => self.label_block(label),
                None => self.reach(done),
            };
            if cases.is_empty() {
                self.builder().function.push(block, Inst::Jump(default), Ty::Void, span);
            } else if self.ty_of(number).is_narrow_int() {
                self.gather_cases(cases, self.ty_of(number), self.node(value).is(Class::SIGNED));
                self.scratch.builder.switch(block, span, number, &mut self.scratch.cases, default);
            } else {
                self.jump(done);
                self.compare_in_turn(block, number, cases, default);
            }
        }
        self.arrive(done);
    }

    /// The IR reads cases as signed, so an unsigned range that crosses the sign bit is split.
    fn gather_cases(&mut self, cases: &[Case], ty: Ty, signed: bool) {
        self.scratch.cases.clear();
        for case in cases {
            let (low, high, block) =
                (ty.signed(case.low as i64), ty.signed(case.high as i64), self.label_block(case.label));
            if signed || low <= high && (low < 0) == (high < 0) {
                self.scratch.cases.push(ir::Case { low, high, block });
            } else {
                self.scratch.cases.extend([
                    ir::Case { low, high: !ty.signed_min(), block },
                    ir::Case { low: ty.signed_min(), high, block },
                ]);
            }
        }
    }

    /// Ends `dispatch` with the tests of a `switch` on a value wider than 64 bits.
    fn compare_in_turn(&mut self, dispatch: Block, value: Value, cases: &[Case], default: Block) {
        let (mut next, span) = (self.new_block(), self.scratch.builder.span);
        self.builder().function.push(dispatch, Inst::Jump(next), Ty::Void, span);
        for case in cases {
            self.builder().enter(next);
            let [low, extent] = [case.low, case.high.wrapping_sub(case.low)]
                .map(|number| self.builder().function.constant(Ty::I128, number as u128));
            let distance = self.builder().binary(BinaryOp::Sub, value, low);
            let (matches, target) = (
                self.builder().compare(Predicate::UnsignedLe, Ty::I32, distance, extent),
                self.label_block(case.label),
            );
            next = self.new_block();
            self.builder().branch(matches, target, next, Hint::None);
        }
        self.builder().enter(next);
        self.builder().jump(default);
    }
}
