//! The state for lowering one function, and its entry: attributes and parameters.

use base::{Context, Span};
use front::tree::{self, Body, Expr, Guard, Local, Node};
use front::types::{Class, Type, Types};
use front::unit::{Traits, Unit};
use ir::abi::{Abi, Passing};
use ir::{Argument, Block, Builder, Inlining, Param, Pass, Ty, Value};
use smallvec::SmallVec;

use crate::data::variable_align;
use crate::place::Place;
use crate::symbols::Module;

/// Why a function's body is emitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Definition,
    /// Another unit defines it, and the optimiser may use this body instead.
    OnlyForInlining,
    /// It is `always_inline` and perhaps defined nowhere, so direct calls go to a `static` copy.
    PrivateCopy,
}

#[derive(Clone, Copy, Default)]
pub struct LabelState {
    pub block: Option<Block>,
    /// A `case` that its `switch` can jump to.
    pub is_live_case: bool,
}

/// The buffers that one function leaves to the next.
#[derive(Default)]
pub struct Scratch {
    pub builder: Builder,
    /// The place of each local that has been given one.
    pub locals: Vec<Option<Place>>,
    pub labels: Vec<LabelState>,
    /// Whether anything jumps to each block.
    pub reached: Vec<bool>,
    /// The operands that wait while a chain of operators is walked down its left side.
    pub spine: Vec<Expr>,
    /// The arguments of the calls that are open, innermost last.
    pub arguments: Vec<Argument>,
    pub cases: Vec<ir::Case>,
    /// The constants 0 to 3 of each integer type, which saves most trips to the function's hash table.
    pub small_constants: [[Option<Value>; 4]; Ty::I128 as usize],
}

/// Where `break` or `continue` goes, and the guard in force there.
pub type Exit = Option<(Block, Option<Guard>)>;

/// How the function gives its result.
#[derive(Clone)]
pub enum Delivery {
    Direct,
    Pieces(SmallVec<[ir::abi::Piece; 4]>),
    Memory(Value),
}

pub struct Lowerer<'l, 'a> {
    pub context: &'l mut Context<'a>,
    pub unit: &'l Unit,
    pub types: &'l Types,
    pub body: &'l Body,
    pub source: &'l tree::Function,
    pub module: &'l mut Module,
    pub abi: &'l dyn Abi,
    pub scratch: &'l mut Scratch,
    pub pointer: Ty,
    /// Whether accesses get alias classes.
    pub aliases_by_type: bool,
    /// Whether signed arithmetic wraps around.
    pub wraps: bool,
    pub delivery: Delivery,
    pub guard: Option<Guard>,
    pub break_to: Exit,
    pub continue_to: Exit,
    /// How many left operands are being evaluated by recursion.
    pub depth: u32,
}

/// Builds the function in `scratch.builder`.
pub fn lower(
    context: &mut Context,
    unit: &Unit,
    body: &Body,
    source: &tree::Function,
    role: Role,
    (module, scratch): (&mut Module, &mut Scratch),
    abi: &dyn Abi,
) {
    let symbol = if role == Role::PrivateCopy {
        module.private_copy(context, unit, source.entity)
    } else {
        module.symbol(context, unit, source.entity)
    };
    if role == Role::Definition {
        module.describe(context, unit, source.entity, symbol);
    }
    let (types, language, relaxed) = (&unit.types, context.language, unit.details(source.entity).relaxed);
    let pointer = Ty::int(types.layout.pointer.size.into());
    scratch.builder.start(symbol, source.span, pointer);
    scratch.builder.function.end = source.end;
    ir::refill(&mut scratch.locals, body.locals.len(), None);
    ir::refill(&mut scratch.labels, body.labels.len(), LabelState::default());
    scratch.reached.clear();
    scratch.small_constants = Default::default();
    let mut lowerer = Lowerer {
        context,
        unit,
        types,
        body,
        source,
        module,
        abi,
        scratch,
        pointer,
        aliases_by_type: language.optimization > 0 && language.strict_aliasing && !relaxed.aliasing,
        wraps: language.wrapping_overflow || relaxed.overflow,
        delivery: Delivery::Direct,
        guard: None,
        break_to: None,
        continue_to: None,
        depth: 0,
    };
    lowerer.set_attributes(role);
    if role == Role::Definition {
        lowerer.note_definition();
    }
    lowerer.receive_parameters();
    lowerer.statements(source.statements);
    if lowerer.is_live() {
        lowerer.at(source.end);
        lowerer.return_statement(None);
    }
    lowerer.builder().finish();
    if let Some(mut describer) = lowerer.module.describer.take() {
        lowerer.describe(&mut describer);
        lowerer.module.describer = Some(describer);
    }
    // Offsets in a frame have 32 bits, and must leave room for spills and arguments.
    let slots = lowerer.builder().function.slots.values();
    if slots.fold(0u64, |total, slot| total.saturating_add(slot.size + u64::from(slot.align))) >= 1 << 30 {
        lowerer.at(source.span);
        lowerer.unsupported("1 GiB or more of local variables in one function");
    }
    if types.layout.only_declares_float128 && has_quads(&lowerer.builder().function) {
        lowerer.at(source.span);
        lowerer.unsupported("values of type '_Float128' on this target");
    }
}

fn has_quads(function: &ir::Function) -> bool {
    let mut values = function.layout.iter().flat_map(|&block| function.insts(block));
    function.has_constants_of(Ty::F128) || values.any(|value| function.ty(value) == Ty::F128)
}

/// A parameter as it arrives.
enum Arrival {
    Scalar(Value),
    Pieces(SmallVec<[(u32, Value); 4]>),
    Memory(Value),
}

impl<'l> Lowerer<'l, '_> {
    #[inline(always)]
    pub fn builder(&mut self) -> &mut Builder {
        &mut self.scratch.builder
    }

    #[inline(always)]
    pub fn node(&self, expr: Expr) -> &'l Node {
        &self.body[expr]
    }

    /// Sets the span of the instructions that follow.
    #[inline(always)]
    pub fn at(&mut self, span: Span) {
        self.scratch.builder.span = span;
    }

    #[inline(always)]
    pub fn ty_of(&self, value: Value) -> Ty {
        self.scratch.builder.function.ty(value)
    }

    /// The IR type of a real or pointer type.
    #[inline]
    pub fn ty(&self, ty: Type) -> Ty {
        if self.types.is(ty, Class::FLOAT) {
            Ty::float(self.types.float_format(ty))
        } else {
            Ty::int(self.types.size(ty) as u32)
        }
    }

    /// The IR type of an expression of real or pointer type.
    #[inline(always)]
    pub fn value_ty(&self, node: &Node) -> Ty {
        if node.is(Class::FLOAT) { self.ty(node.ty) } else { Ty::int(node.size.into()) }
    }

    /// Whether a value of this type is one IR value. Any other but `void` lives in memory.
    #[inline]
    pub fn is_register_type(&self, ty: Type) -> bool {
        self.types.is(ty, Class::REAL | Class::POINTER)
    }

    /// The type in which a scalar is passed or returned: on most targets, at least `int`.
    #[inline]
    pub fn passed_ty(&self, ty: Type) -> Ty {
        let layout = &self.types.layout;
        self.ty(ty).max(if layout.widens_arguments { Ty::int(layout.int.size.into()) } else { Ty::I8 })
    }

    #[cold]
    pub fn unsupported(&mut self, what: &str) {
        self.context.error(self.scratch.builder.span, format!("vitric does not support {what}"));
    }

    fn set_attributes(&mut self, role: Role) {
        let traits = self.source.traits | self.unit.entities[self.source.entity].traits;
        let choices = [
            (Traits::NO_INLINE | Traits::WEAK, Inlining::Never),
            (Traits::ALWAYS_INLINE, Inlining::Always),
            (Traits::INLINE, Inlining::Suggested),
        ];
        self.scratch.builder.function.attributes = ir::Attributes {
            inlining: choices.into_iter().find(|row| traits.intersects(row.0)).map_or(Inlining::Default, |row| row.1),
            is_variadic: self.is_variadic(self.source.ty),
            is_cold: traits.contains(Traits::COLD),
            is_unprotected: traits.contains(Traits::NO_STACK_PROTECTOR),
            only_for_inlining: role == Role::OnlyForInlining,
            align_log2: self.unit.details(self.source.entity).align.max(1).ilog2() as u8,
        };
    }

    fn declare_result(&mut self) {
        let result = self.types.inner(self.source.ty);
        if self.is_register_type(result) {
            let ty = self.passed_ty(result);
            self.builder().function.results.push(ty);
        } else if !self.types.is(result, Class::VOID) {
            self.delivery = match self.result_passing(result, self.is_variadic(self.source.ty)) {
                Passing::Pieces(pieces) => {
                    self.builder().function.results.extend(pieces.iter().map(|piece| piece.ty));
                    Delivery::Pieces(pieces)
                }
                Passing::Memory => {
                    let param = Param {
                        ty: self.pointer,
                        pass: Pass::ResultAddress { size: self.types.size(result) as u32 },
                        is_restrict: false,
                    };
                    Delivery::Memory(self.builder().param(param))
                }
            };
        }
    }

    fn receive_parameters(&mut self) {
        self.declare_result();
        let locals = &self.body.parameters[self.source.parameters];
        let passed = self.types.signature(self.source.ty).map_or(&[][..], |signature| self.types.parameters(signature));
        let mut arrivals = SmallVec::<[Arrival; 8]>::new();
        for (&local, &ty) in locals.iter().zip(passed) {
            arrivals.push(self.declare_parameter(local, ty));
        }
        for ((&local, &passed), arrival) in locals.iter().zip(passed).zip(arrivals) {
            let info = &self.body.locals[local];
            match arrival {
                Arrival::Memory(address) => {
                    self.keep_address(local, address);
                    let align = self.types.align(self.types.main(info.ty));
                    self.scratch.locals[local.as_u32() as usize] = Some(Place::new(address, align));
                }
                Arrival::Pieces(pieces) => {
                    let place = self.gather_pieces(info.ty, &pieces);
                    self.scratch.locals[local.as_u32() as usize] = Some(place);
                }
                Arrival::Scalar(value) => {
                    let (place, value) = (self.local(local), self.received(value, passed));
                    let value =
                        if passed == info.ty.unqualified() { value } else { self.convert(value, passed, info.ty) };
                    self.initialize_scalar(place, info.ty, value);
                }
            }
        }
    }

    fn declare_parameter(&mut self, local: Local, ty: Type) -> Arrival {
        let info = &self.body.locals[local];
        if self.is_register_type(ty) {
            let is_restrict = info.ty.qualifiers().contains(front::types::Qualifiers::RESTRICT);
            let param = Param { ty: self.passed_ty(ty), pass: Pass::Direct, is_restrict };
            return Arrival::Scalar(self.builder().param(param));
        }
        match self.argument_passing(ty, self.is_variadic(self.source.ty)) {
            Passing::Memory => {
                let param = Param { ty: self.pointer, pass: self.pass_by_copy(ty), is_restrict: false };
                Arrival::Memory(self.builder().param(param))
            }
            Passing::Pieces(pieces) => {
                let mut pass = self.pass_in_pieces(ty, pieces.len());
                let mut receive = |ty| {
                    self.scratch.builder.param(Param {
                        ty,
                        pass: std::mem::replace(&mut pass, Pass::Direct),
                        is_restrict: false,
                    })
                };
                Arrival::Pieces(pieces.iter().map(|piece| (piece.offset, receive(piece.ty))).collect())
            }
        }
    }

    /// A local's slot, which for a variable-length array holds its address.
    #[inline(always)]
    pub fn local(&mut self, local: Local) -> Place {
        self.scratch.locals[local.as_u32() as usize].unwrap_or_else(|| self.new_local(local))
    }

    #[inline(never)]
    fn new_local(&mut self, local: Local) -> Place {
        let info = &self.body.locals[local];
        let (size, align) = match self.types.is(info.ty, Class::VARIABLE_SIZE) {
            true => (self.pointer.bytes().into(), self.pointer.bytes()),
            false => (self.types.size(info.ty), variable_align(self.types, info.ty, info.align)),
        };
        let function = &mut self.scratch.builder.function;
        let slot = function.new_slot(size, align, info.span);
        *self.scratch.locals[local.as_u32() as usize].insert(Place::new(function.slots[slot].address, align))
    }

    /// A slot for an unnamed value.
    pub fn temporary(&mut self, ty: Type) -> Place {
        let (size, align) = (self.types.size(ty), self.types.align(ty));
        Place::new(self.builder().slot(size, align), align)
    }
}
