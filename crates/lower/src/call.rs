//! Calls, returns and `va_arg`. The target's [`Abi`](ir::abi::Abi) says how an aggregate is taken apart.

use base::Routine;
use front::tree::{Expr, ExprKind};
use front::types::{Class, Type};
use front::unit::{Entity, Traits};
use ir::abi::{Passing, Piece, Shape};
use ir::{Argument, CallFlags, Hint, Incoming, Inst, Pass, Predicate, Reach, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use crate::function::{Delivery, Lowerer};
use crate::place::Place;

pub enum Outcome {
    Nothing,
    /// As it was returned, so at least an `int`.
    Scalar(Value),
    Memory(Place),
}

impl Outcome {
    pub fn place(self) -> Place {
        let Outcome::Memory(place) = self else { unreachable!("an aggregate result is in memory") };
        place
    }
}

impl Lowerer<'_, '_> {
    /// Describes a type to `use_shape`.
    #[inline(never)]
    pub fn with_shape<T>(&mut self, ty: Type, use_shape: impl FnOnce(&mut Self, &Shape) -> T) -> T {
        let (size, mut scalars) = (self.types.size(ty), SmallVec::new());
        if size <= Shape::DESCRIBED_SIZE {
            self.collect_scalars(ty, 0, &mut scalars, &mut SmallVec::new());
        }
        let align = self.passed_align(ty);
        let (is_complex, is_scalar) = (self.types.is(ty, Class::COMPLEX), self.is_register_type(ty));
        use_shape(self, &Shape { size, align, is_complex, is_scalar, scalars: &scalars })
    }

    /// `seen` has the records so far and their offsets, which unions of unions repeat a vast number of times.
    fn collect_scalars(
        &self,
        ty: Type,
        offset: u32,
        scalars: &mut SmallVec<[Piece; 8]>,
        seen: &mut SmallVec<[(Type, u32); 8]>,
    ) {
        let (types, size) = (self.types, self.types.size(ty) as u32);
        if size == 0 || seen.contains(&(ty, offset)) {
            return;
        } else if self.is_register_type(ty) {
            return scalars.push(Piece { offset, ty: self.ty(ty) });
        } else if types.is(ty, Class::RECORD) {
            seen.push((ty, offset));
            for member in types.members(ty) {
                let offset = offset + member.offset as u32;
                match member.bits {
                    None => self.collect_scalars(member.ty, offset, scalars, seen),
                    Some(field) if field.width > 0 => {
                        let bytes = u32::from(field.start / 8)..u32::from(field.start + field.width).div_ceil(8);
                        scalars.extend(bytes.map(|byte| Piece { offset: offset + byte, ty: Ty::I8 }));
                    }
                    Some(_) => {}
                }
            }
            scalars.sort_unstable_by_key(|piece| (piece.offset, piece.ty));
            return scalars.dedup();
        }
        let element = types.inner(ty);
        match (types.is(ty, Class::VECTOR), size) {
            (true, 8) => scalars.push(Piece { offset, ty: Ty::F64 }),
            (true, 16) => scalars.push(Piece { offset, ty: self.vector_ty(ty).unwrap_or(Ty::I64x2) }),
            _ => (0..size)
                .step_by(types.size(element) as usize)
                .for_each(|at| self.collect_scalars(element, offset + at, scalars, seen)),
        }
    }

    pub fn argument_passing(&mut self, ty: Type, is_variadic: bool) -> Passing {
        let is_transparent = self.types.tag(ty).is_some_and(|tag| tag.transparent);
        match self.types.members(ty).first().filter(|first| is_transparent && self.is_register_type(first.ty)) {
            Some(first) => Passing::Pieces([Piece { offset: 0, ty: self.passed_ty(first.ty) }].into_iter().collect()),
            None if is_variadic => self.with_shape(ty, |lowerer, shape| lowerer.abi.variadic_argument(shape)),
            None => self.with_shape(ty, |lowerer, shape| lowerer.abi.argument(shape)),
        }
    }

    pub fn result_passing(&mut self, ty: Type, is_variadic: bool) -> Passing {
        let abi = self.abi;
        self.with_shape(ty, |_, shape| if is_variadic { abi.variadic_result(shape) } else { abi.result(shape) })
    }

    pub fn is_variadic(&self, function: Type) -> bool {
        self.types.signature(function).is_some_and(|signature| signature.variadic)
    }

    /// An alignment that only a `typedef` asks for does not change how a value is passed.
    pub fn passed_align(&self, ty: Type) -> u32 {
        let own = self.types.align(self.types.main(ty));
        let by_members = self.types.members(ty).iter().map(|member| member.align).max();
        by_members.filter(|_| self.abi.aligns_records_by_members()).map_or(own, |align| align.min(own))
    }

    fn passed_align_log2(&self, ty: Type) -> u8 {
        self.passed_align(ty).ilog2() as u8
    }

    pub fn pass_by_copy(&mut self, ty: Type) -> Pass {
        let size = i32::try_from(self.types.size(ty)).unwrap_or_else(|_| {
            self.unsupported("passing 2 GiB or more by value");
            0
        });
        Pass::Copy { size: size as u32, align_log2: self.passed_align_log2(ty) }
    }

    pub fn pass_in_pieces(&self, ty: Type, count: usize) -> Pass {
        Pass::Pieces { count: count as u8, align_log2: self.passed_align_log2(ty) }
    }

    /// A slot for a value of type `ty` that also has room for pieces that end at `end`.
    fn padded_temporary(&mut self, ty: Type, end: u32) -> Place {
        let (size, align) = (self.types.size(ty).max(end.into()), self.types.align(ty));
        Place::new(self.builder().slot(size, align), align)
    }

    /// Puts an aggregate together from its pieces, each with its offset.
    pub fn gather_pieces(&mut self, ty: Type, pieces: &[(u32, Value)]) -> Place {
        let end = pieces.last().map_or(0, |&(offset, value)| offset + self.ty_of(value).bytes());
        let place = self.padded_temporary(ty, end);
        for &(offset, value) in pieces {
            self.builder().store(place.address, offset as i32, value, place.access().shifted(offset));
        }
        place
    }

    fn scatter_pieces(&mut self, aggregate: Expr, pieces: &[Piece]) -> SmallVec<[Value; 4]> {
        let (ty, mut place) = (self.node(aggregate).ty, self.contents(aggregate));
        let (size, end) = (self.types.size(ty), pieces.last().map_or(0, |piece| piece.offset + piece.ty.bytes()));
        if u64::from(end) > size {
            let padded = self.padded_temporary(ty, end);
            self.copy(padded, place, size, ty.is_volatile());
            place = padded;
        }
        let access = place.access().with_volatile(ty.is_volatile());
        let mut load = |piece: &Piece| {
            self.builder().load(
                piece.ty,
                place.address,
                place.offset() + piece.offset as i32,
                access.shifted(piece.offset),
            )
        };
        pieces.iter().map(&mut load).collect()
    }

    /// A scalar, widened as it is passed or returned.
    #[inline]
    fn passed_value(&mut self, expr: Expr) -> Value {
        let (node, value) = (self.node(expr), self.value(expr));
        if self.ty_of(value) >= Ty::I32 {
            value
        } else {
            self.resize(value, self.passed_ty(node.ty), node.is(Class::SIGNED))
        }
    }

    /// The value of type `ty` in a parameter or a result.
    #[inline]
    pub fn received(&mut self, value: Value, ty: Type) -> Value {
        let value = if self.types.is(ty, Class::INTEGER) { self.resize(value, self.ty(ty), false) } else { value };
        self.normalize(value, ty)
    }

    #[inline(never)]
    pub fn scalar_call(&mut self, expr: Expr) -> Value {
        let Outcome::Scalar(value) = self.call(expr, None, true) else { unreachable!("a scalar result is a value") };
        self.received(value, self.node(expr).ty)
    }

    /// An aggregate result goes to `destination`, if there is one, which the callee cannot otherwise reach.
    pub fn call(&mut self, expr: Expr, destination: Option<Place>, is_used: bool) -> Outcome {
        let node = self.node(expr);
        let ExprKind::Call(callee, arguments) = node.kind else { unreachable!("{node:?} is not a call") };
        let is_aggregate = !node.is(Class::VOID | Class::REAL | Class::POINTER);
        let (mark, mut outcome) = (self.scratch.arguments.len(), Outcome::Nothing);
        let pieces = match is_aggregate.then(|| self.result_passing(node.ty, self.calls_variadic(callee))) {
            Some(Passing::Memory) => {
                let place = destination.unwrap_or_else(|| self.temporary(node.ty));
                let value = self.address_of(place);
                self.scratch
                    .arguments
                    .push(Argument { value, pass: Pass::ResultAddress { size: self.types.size(node.ty) as u32 } });
                outcome = Outcome::Memory(place);
                None
            }
            Some(Passing::Pieces(pieces)) => Some(pieces),
            None => None,
        };
        for &argument in &self.body.arguments[arguments] {
            self.push_argument(argument, callee);
        }
        self.note_call(callee, is_used);
        let (address, mut flags, returns) = self.callee(callee);
        self.at(node.span);
        if matches!(outcome, Outcome::Memory(_)) {
            flags = flags.without(CallFlags::NO_WRITES | CallFlags::NO_READS);
        } else if flags.has(CallFlags::NO_READS)
            && self.scratch.arguments[mark..].iter().any(|argument| matches!(argument.pass, Pass::Copy { .. }))
        {
            flags = flags.without(CallFlags::NO_READS);
        }
        let result = node.is(Class::REAL | Class::POINTER).then(|| self.passed_ty(node.ty));
        if let Some(pieces) = pieces {
            outcome = Outcome::Memory(self.call_for_pieces(address, mark, flags, (node.ty, &pieces), destination));
        } else if flags.has(CallFlags::BUILTIN)
            && self.module.language.optimization > 0
            && let Some(root) = self.square_root(address, mark, result, flags)
        {
            outcome = Outcome::Scalar(root);
        } else {
            let value = self.scratch.builder.call(address, &self.scratch.arguments[mark..], result.as_slice(), flags);
            outcome = if result.is_some() { Outcome::Scalar(value) } else { outcome };
        }
        self.scratch.arguments.truncate(mark);
        if !returns {
            self.builder().terminate(Inst::Unreachable);
        }
        outcome
    }

    /// Does a call of `sqrt` with one instruction. The library is called only for a NaN, since it may set `errno`.
    #[inline(never)]
    fn square_root(&mut self, callee: Value, mark: usize, result: Option<Ty>, flags: CallFlags) -> Option<Value> {
        let builder = &mut self.scratch.builder;
        let ty = match Routine::of(builder.function.direct_callee(callee)?)? {
            Routine::Sqrt => Ty::F64,
            Routine::Sqrtf => Ty::F32,
            _ => return None,
        };
        let &[argument] = &self.scratch.arguments[mark..] else { return None };
        if result != Some(ty) || builder.function.ty(argument.value) != ty || argument.pass != Pass::Direct {
            return None;
        }
        let root = builder.unary(UnaryOp::Sqrt, ty, argument.value);
        let is_number = builder.compare(Predicate::Ordered, Ty::I32, root, root);
        let (quick, slow, done) = (builder.block(), builder.new_block(), builder.new_block());
        builder.branch(is_number, done, slow, Hint::Likely);
        builder.enter(slow);
        let value = builder.call(callee, &[argument], &[ty], flags | CallFlags::COLD);
        builder.jump(done);
        builder.enter(done);
        Some(builder.phi(ty, &[Incoming { block: quick, value: root }, Incoming { block: slow, value }]))
    }

    #[inline(never)]
    fn call_for_pieces(
        &mut self,
        callee: Value,
        mark: usize,
        flags: CallFlags,
        (ty, pieces): (Type, &[Piece]),
        destination: Option<Place>,
    ) -> Place {
        let results: SmallVec<[Ty; 4]> = pieces.iter().map(|piece| piece.ty).collect();
        let call = self.scratch.builder.call(callee, &self.scratch.arguments[mark..], &results, flags);
        let mut result = |(index, piece): (u32, &Piece)| {
            (piece.offset, if index == 0 { call } else { self.builder().push(Inst::Result(call, index), piece.ty) })
        };
        let values: SmallVec<[(u32, Value); 4]> = (0..).zip(pieces).map(&mut result).collect();
        let place = self.gather_pieces(ty, &values);
        destination.inspect(|&destination| self.copy(destination, place, self.types.size(ty), false)).unwrap_or(place)
    }

    #[inline]
    fn calls_variadic(&self, callee: Expr) -> bool {
        self.is_variadic(self.types.inner(self.node(callee).ty))
    }

    fn push_argument(&mut self, argument: Expr, callee: Expr) {
        if !self.node(argument).is(Class::REAL | Class::POINTER) {
            return self.push_aggregate(argument, callee);
        }
        let value = self.passed_value(argument);
        self.scratch.arguments.push(Argument::direct(value));
    }

    #[inline(never)]
    fn push_aggregate(&mut self, argument: Expr, callee: Expr) {
        let ty = self.node(argument).ty;
        match self.argument_passing(ty, self.calls_variadic(callee)) {
            Passing::Memory => {
                let place = self.contents(argument);
                let argument = Argument { value: self.address_of(place), pass: self.pass_by_copy(ty) };
                self.scratch.arguments.push(argument);
            }
            Passing::Pieces(pieces) => {
                let mut pass = self.pass_in_pieces(ty, pieces.len());
                for value in self.scatter_pieces(argument, &pieces) {
                    self.scratch.arguments.push(Argument { value, pass: std::mem::replace(&mut pass, Pass::Direct) });
                }
            }
        }
    }

    /// The address to call, what is known of the function, and whether it may return.
    fn callee(&mut self, callee: Expr) -> (Value, CallFlags, bool) {
        let signature = self.types.signature(self.types.inner(self.node(callee).ty));
        let prototype = signature.filter(|signature| signature.prototyped);
        let is_fixed = prototype.map_or(!self.abi.calls_unprototyped_as_variadic(), |signature| !signature.variadic);
        let mut flags = if is_fixed { CallFlags::NONE } else { CallFlags::VARIADIC };
        let Some(entity) = self.body.direct_callee(callee) else { return (self.value(callee), flags, true) };
        let info = &self.unit.entities[entity];
        const KNOWN: Traits =
            Traits::CONST.union(Traits::PURE).union(Traits::COLD).union(Traits::MALLOC).union(Traits::RETURNS_TWICE);
        if info.has(KNOWN) {
            flags = flags | self.attribute_flags(info.traits);
        }
        if !info.has(Traits::INTERNAL | Traits::DEFINED) {
            flags = flags | self.library_flags(entity);
        }
        let has_no_home = !info.has(Traits::INTERNAL | Traits::EXPORTS_BODY | Traits::FORWARDS_ARGUMENTS);
        let is_wrapper_of_itself = entity == self.source.entity && info.has(Traits::GNU_INLINE);
        // A system header's wrapper stands in for a function of the library, which serves as well.
        if info.traits.contains(Traits::ALWAYS_INLINE | Traits::FORWARDS_ARGUMENTS)
            && self.context.language.optimization == 0
            && !self.context.sources.is_system(info.span)
        {
            let name = self.context.names.text(info.name);
            let message = format!("'{name}' uses '__builtin_va_arg_pack', so it can be called only from -O1");
            self.context.error(self.body[callee].span, message);
        }
        let address =
            if info.traits.contains(Traits::ALWAYS_INLINE | Traits::DEFINED) && has_no_home && !is_wrapper_of_itself {
                let symbol = self.module.private_copy(self.context, self.unit, entity);
                self.builder().function.global(symbol, Reach::Local, 0)
            } else {
                self.global(entity)
            };
        (address, flags, !info.has(Traits::NO_RETURN))
    }

    fn attribute_flags(&self, traits: Traits) -> CallFlags {
        let rows = [
            (Traits::CONST, CallFlags::NO_READS | CallFlags::NO_WRITES),
            (Traits::PURE, CallFlags::NO_WRITES),
            (Traits::COLD, CallFlags::COLD),
            (Traits::MALLOC, CallFlags::ALLOCATES),
            (Traits::RETURNS_TWICE, CallFlags::RETURNS_TWICE),
        ];
        let flags =
            rows.into_iter().filter(|row| traits.contains(row.0)).fold(CallFlags::NONE, |flags, row| flags | row.1);
        if traits.contains(Traits::NO_RETURN) {
            flags.without(CallFlags::NO_READS | CallFlags::NO_WRITES)
        } else {
            flags
        }
    }

    /// What the name of a function that is defined elsewhere says about it.
    fn library_flags(&mut self, entity: Entity) -> CallFlags {
        let (info, language) = (&self.unit.entities[entity], &self.module.language);
        if let Some(text) = self.unit.details(entity).call_error.filter(|_| language.optimization == 0) {
            let (name, text) = (self.context.names.text(info.name), self.context.names.text(text));
            self.context
                .error(self.scratch.builder.span, format!("call to '{name}' declared with attribute error: {text}"));
        }
        match self.context.names.bytes(info.name) {
            b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"vfork" | b"getcontext" | b"savectx" => {
                CallFlags::RETURNS_TWICE
            }
            _ if language.builtins && language.hosted || info.has(Traits::IMPLICIT) => CallFlags::BUILTIN,
            _ => CallFlags::NONE,
        }
    }

    #[inline(never)]
    pub fn return_statement(&mut self, value: Option<Expr>) {
        let span = self.scratch.builder.span;
        let mut results = SmallVec::<[Value; 4]>::new();
        match (value, &self.delivery) {
            (Some(value), Delivery::Direct) => results.push(self.passed_value(value)),
            (Some(value), Delivery::Pieces(pieces)) => results = self.scatter_pieces(value, &pieces.clone()),
            (Some(value), &Delivery::Memory(address)) => {
                let ty = self.node(value).ty.unqualified();
                self.evaluate_into(Place::new(address, self.types.align(ty)), ty, value);
            }
            (None, _) => {
                let function = &mut self.scratch.builder.function;
                results.extend((0..function.results.len()).map(|index| function.undefined(function.results[index])));
            }
        }
        self.run_cleanups(None);
        if self.is_live() {
            self.at(span);
            self.builder().ret(&results);
        }
    }

    /// Steps the `va_list` at `list` over an argument of type `ty`, and gives its place.
    pub fn next_argument(&mut self, list: Expr, ty: Type) -> Place {
        let list = self.value(list);
        let address =
            self.with_shape(ty, |lowerer, shape| lowerer.abi.va_arg(&mut lowerer.scratch.builder, list, shape));
        Place::new(address, self.types.align(ty).min(self.pointer.bytes()))
    }
}
