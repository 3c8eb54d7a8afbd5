//! GNU C's builtin functions. A name is looked up only when no declaration has it, so they cost nothing until used.
//! Most are spelled out in ordinary operators, and so fold like any other expression.

mod atomic;
mod float;
mod integer;
pub mod library;
mod processor;
mod vector;

use base::{Name, Span, Warning};

use self::atomic::AtomicBuiltin;
use self::float::FloatBuiltin;
use self::integer::IntegerBuiltin;
use crate::Result;
use crate::check::Checker;
use crate::check::assign::Purpose;
use crate::tree::{Expr, ExprKind, Intrinsic, NodeFlags};
use crate::types::{Class, Kind, Length, Type};
use crate::unit::Traits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// The library function of the same name.
    Library,
    Atomic(AtomicBuiltin),
    Float(FloatBuiltin),
    Integer(IntegerBuiltin),
    Alloca,
    AllocaWithAlign,
    AssumeAligned,
    ChooseExpr,
    ClassifyType,
    ConstantP,
    ConvertVector,
    Expect,
    /// Gives its first argument.
    Identity,
    Frame(Intrinsic),
    /// Takes nothing and does not return.
    Halt(Intrinsic),
    File,
    Function,
    Line,
    LongJump,
    ObjectSize,
    OffsetOf,
    Prefetch,
    ProcessorInit,
    ProcessorIs,
    ProcessorSupports,
    SetJump,
    Shuffle,
    ShuffleVector,
    StringLength,
    TypesCompatible,
    VaArg,
    VaArgPack(Intrinsic),
    VaCopy,
    VaEnd,
    VaStart,
}

/// The bit of a name's tag which says that the rest is an index into `Checker::builtins`.
const CACHED: u16 = 1 << 15;

fn classify(name: &str) -> Option<Builtin> {
    let Some(name) = name.strip_prefix("__builtin_") else { return AtomicBuiltin::named(name).map(Builtin::Atomic) };
    Some(match name {
        "FILE" => Builtin::File,
        "FUNCTION" => Builtin::Function,
        "LINE" => Builtin::Line,
        "alloca" => Builtin::Alloca,
        "alloca_with_align" => Builtin::AllocaWithAlign,
        "assume_aligned" => Builtin::AssumeAligned,
        "choose_expr" => Builtin::ChooseExpr,
        "classify_type" => Builtin::ClassifyType,
        "constant_p" => Builtin::ConstantP,
        "convertvector" => Builtin::ConvertVector,
        "cpu_init" => Builtin::ProcessorInit,
        "cpu_is" => Builtin::ProcessorIs,
        "cpu_supports" => Builtin::ProcessorSupports,
        "expect" | "expect_with_probability" => Builtin::Expect,
        "extract_return_addr" | "frob_return_addr" | "assoc_barrier" => Builtin::Identity,
        "frame_address" => Builtin::Frame(Intrinsic::FrameAddress),
        "return_address" => Builtin::Frame(Intrinsic::ReturnAddress),
        "trap" => Builtin::Halt(Intrinsic::Trap),
        "unreachable" => Builtin::Halt(Intrinsic::Unreachable),
        "object_size" | "dynamic_object_size" => Builtin::ObjectSize,
        "longjmp" => Builtin::LongJump,
        "setjmp" => Builtin::SetJump,
        "offsetof" => Builtin::OffsetOf,
        "prefetch" => Builtin::Prefetch,
        "shuffle" => Builtin::Shuffle,
        "shufflevector" => Builtin::ShuffleVector,
        "strlen" => Builtin::StringLength,
        "types_compatible_p" => Builtin::TypesCompatible,
        "va_arg" => Builtin::VaArg,
        "va_arg_pack" => Builtin::VaArgPack(Intrinsic::ArgumentPack),
        "va_arg_pack_len" => Builtin::VaArgPack(Intrinsic::ArgumentCount),
        "va_copy" => Builtin::VaCopy,
        "va_end" => Builtin::VaEnd,
        "va_start" | "c23_va_start" => Builtin::VaStart,
        _ => {
            let computed = IntegerBuiltin::named(name)
                .map(Builtin::Integer)
                .or_else(|| FloatBuiltin::named(name).map(Builtin::Float));
            return computed.or_else(|| library::find(name).map(|_| Builtin::Library));
        }
    })
}

pub fn exists(name: &str) -> bool {
    classify(name).is_some()
}

/// A call of a builtin.
#[derive(Clone, Copy)]
struct Call<'c> {
    name: Name,
    arguments: &'c [Expr],
    span: Span,
}

impl Checker<'_, '_> {
    pub fn builtin_named(&mut self, name: Name) -> Option<Builtin> {
        if let Some(index) = self.source.context.names[name].tag.checked_sub(CACHED) {
            return Some(self.builtins[usize::from(index)]);
        }
        let builtin = classify(self.text(name))?;
        self.source.context.names[name].tag = CACHED + self.builtins.len() as u16;
        self.builtins.push(builtin);
        Some(builtin)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], ty: Type, span: Span) -> Expr {
        let arguments = self.body.arguments.add(arguments);
        self.node(ExprKind::Intrinsic(intrinsic, arguments), ty, span)
    }

    /// The first `N` arguments, of which there may be `optional` more.
    fn leading<const N: usize>(&mut self, call: Call, optional: usize) -> Result<[Expr; N]> {
        match call.arguments.first_chunk() {
            Some(&arguments) if call.arguments.len() - N <= optional => Ok(arguments),
            Some(_) => Err(self.error(call.span, ("too many arguments to function {}", call.name))),
            None => Err(self.error(call.span, ("too few arguments to function {}", call.name))),
        }
    }

    fn exactly<const N: usize>(&mut self, call: Call) -> Result<[Expr; N]> {
        self.leading(call, 0)
    }

    /// Converts an argument that is known to be there.
    fn argument(&mut self, call: Call, index: usize, ty: Type) -> Result<Expr> {
        let value = self.convert_for(Purpose::Argument(index as u32 + 1, call.name), call.arguments[index], ty)?;
        Ok(self.convert(value, ty))
    }

    /// The value of an argument of any type in the classes.
    fn generic_argument(&mut self, call: Call, index: usize, classes: Class) -> Result<Expr> {
        let value = self.value(call.arguments[index])?;
        if self[value].is(classes) { Ok(value) } else { Err(self.wrong_argument(call, index)) }
    }

    #[cold]
    fn wrong_argument(&mut self, call: Call, index: usize) -> crate::Stop {
        let node = self[call.arguments[index]];
        self.error(node.span, ("argument {} of {} cannot have type {}", index + 1, call.name, node.ty))
    }

    /// Evaluates arguments that only matter for their side effects, then `value`.
    fn after_arguments(&mut self, arguments: &[Expr], value: Expr) -> Result<Expr> {
        arguments.iter().rev().try_fold(value, |value, &argument| {
            let argument = self.value(argument)?;
            Ok(self.after(Some(argument).filter(|&argument| !self.is_constant(argument)), value))
        })
    }

    pub fn call_builtin(&mut self, builtin: Builtin, name: Name, arguments: &[Expr], span: Span) -> Result<Expr> {
        let (call, pointer) = (Call { name, arguments, span }, self.known.void_pointer);
        match builtin {
            Builtin::Atomic(builtin) => self.atomic_builtin(builtin, call),
            Builtin::Float(builtin) => self.float_builtin(builtin, call),
            Builtin::Integer(builtin) => self.integer_builtin(builtin, call),
            Builtin::Alloca | Builtin::AllocaWithAlign => self.alloca(builtin, call),
            Builtin::AssumeAligned | Builtin::Prefetch => {
                self.leading::<1>(call, 2)?;
                let any_pointer = self.unit.types.pointer_to(Type::VOID.with(crate::types::Qualifiers::CONST));
                let address = self.argument(call, 0, any_pointer)?;
                let result = match builtin {
                    Builtin::Prefetch => self.intrinsic(Intrinsic::Prefetch, &[address], Type::VOID, span),
                    _ => self.rvalue(address, pointer, span),
                };
                self.after_arguments(&arguments[1..], result)
            }
            Builtin::ClassifyType => self.classify_type(call),
            Builtin::ConstantP => self.exactly(call).and_then(|[operand]| self.is_known(operand, span)),
            Builtin::Expect => self.expect(call),
            Builtin::Identity => self.exactly(call).and_then(|[operand]| self.value(operand)),
            Builtin::Frame(intrinsic) => {
                let [level] = self.exactly(call)?;
                let level = self.integer_constant(level, "the number of frames")?;
                let level = self.int(level.clamp(0, 1 << 16), Type::INT, span);
                Ok(self.intrinsic(intrinsic, &[level], pointer, span))
            }
            Builtin::Halt(intrinsic) => {
                self.exactly::<0>(call).map(|[]| self.intrinsic(intrinsic, &[], Type::VOID, span))
            }
            Builtin::ObjectSize => self.object_size(call),
            Builtin::SetJump | Builtin::LongJump => self.nonlocal_jump(builtin, call),
            Builtin::ProcessorInit | Builtin::ProcessorIs | Builtin::ProcessorSupports => {
                self.processor_builtin(builtin, call)
            }
            Builtin::File | Builtin::Function | Builtin::Line => self.source_position(builtin, call),
            Builtin::Shuffle => self.shuffle(call),
            Builtin::ShuffleVector => self.shuffle_vector(call),
            Builtin::StringLength => self.string_length(call),
            _ => self.variadic_builtin(builtin, call),
        }
    }

    fn source_position(&mut self, builtin: Builtin, call: Call) -> Result<Expr> {
        self.exactly::<0>(call)?;
        let location = self.source.context.sources.locate(call.span);
        let (path, line) = location.map_or((String::new(), 0), |location| (location.path.to_owned(), location.line));
        let text = match builtin {
            Builtin::Line => return Ok(self.int(line.into(), Type::INT, call.span)),
            Builtin::File => self.constant_string(&path, call.span),
            _ => self.function_name(call.span),
        };
        self.value(text)
    }

    fn alloca(&mut self, builtin: Builtin, call: Call) -> Result<Expr> {
        let mut align = self.types().layout.max_align.into();
        if builtin == Builtin::AllocaWithAlign {
            let [_, bits] = self.exactly(call)?;
            align = u32::max(align, self.alignment(bits)? / 8);
        } else {
            self.exactly::<1>(call)?;
        }
        let size = self.argument(call, 0, self.types().size_t)?;
        Ok(self.build_alloca(size, align, call.span))
    }

    pub fn build_alloca(&mut self, size: Expr, align: u32, span: Span) -> Expr {
        let arguments = [self.convert(size, self.types().size_t), self.int(align.into(), Type::INT, span)];
        self.intrinsic(Intrinsic::Alloca, &arguments, self.known.void_pointer, span)
    }

    /// The five words of the builtins' buffer are too few for the library's state, so that goes in the frame, and
    /// the buffer's first word points to it.
    fn nonlocal_jump(&mut self, builtin: Builtin, call: Call) -> Result<Expr> {
        /// More than any target's `jmp_buf` has.
        const STATE_WORDS: u64 = 64;
        let (pointer, span) = (self.known.void_pointer, call.span);
        self.leading::<1>(call, usize::from(builtin == Builtin::LongJump))?;
        let buffer = self.argument(call, 0, pointer)?;
        let word = self.unit.types.variant(pointer, None, true);
        let first_word = self.lvalue(ExprKind::Deref(buffer), word, span);
        if builtin == Builtin::LongJump {
            let one = self.int(1, Type::INT, span);
            return Ok(self.call_routine("_longjmp", Type::VOID, &[first_word, one], span));
        }
        let state = self.unit.types.array_of(Type::LLONG, Length::Fixed(STATE_WORDS));
        let state = self.temporary(state, span);
        let address = self.build_address(state, pointer, span);
        let stored = self.node(ExprKind::Assign(first_word, address), pointer, span);
        Ok(self.call_routine("_setjmp", Type::INT, &[stored], span))
    }

    fn expect(&mut self, call: Call) -> Result<Expr> {
        self.leading::<2>(call, 1)?;
        let (value, expected) = (self.argument(call, 0, Type::LONG)?, self.argument(call, 1, Type::LONG)?);
        if self.is_constant(value) || !self.is_constant(expected) {
            let value = self.rvalue(value, Type::LONG, call.span);
            return self.after_arguments(&[expected], value);
        }
        Ok(self.intrinsic(Intrinsic::Expect, &[value, expected], Type::LONG, call.span))
    }

    /// `__builtin_constant_p`. The optimiser may yet find the value, unless the answer is needed now.
    fn is_known(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        let operand = self.value_or_void(operand)?;
        let is_known = self.is_constant(operand) || self.literal_text(operand).is_some();
        let may_wait = self.language.optimization > 0 && !self.function.needs_constants();
        if !is_known && may_wait && self[operand].is(Class::REAL) && self.is_speculable(operand, 16) {
            return Ok(self.intrinsic(Intrinsic::IsConstant, &[operand], Type::INT, span));
        }
        Ok(self.int(is_known.into(), Type::INT, span))
    }

    /// Whether evaluating the expression can neither fail nor have an effect.
    fn is_speculable(&self, expr: Expr, depth: u32) -> bool {
        use crate::tree::BinaryOp::{Divide, Remainder};
        let is_safe = |operand| depth > 0 && self.is_speculable(operand, depth - 1);
        match self[expr].kind {
            ExprKind::Int(_) | ExprKind::WideInt(_) | ExprKind::Float(_) => true,
            ExprKind::Local(_) => !self[expr].ty.is_volatile(),
            ExprKind::Convert(operand) | ExprKind::Unary(_, operand) | ExprKind::Not(operand) => is_safe(operand),
            ExprKind::Binary(Divide | Remainder, left, right) => self.body.integer(right) > Some(0) && is_safe(left),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Logical(_, left, right) => is_safe(left) && is_safe(right),
            _ => false,
        }
    }

    /// The size of a whole named array is known now. The optimiser may find an upper bound for other objects.
    fn object_size(&mut self, call: Call) -> Result<Expr> {
        let [pointer, mode] = self.exactly(call)?;
        let (mut pointer, mode) = (self.value(pointer)?, self.integer_constant(mode, "the kind of object size")?);
        let may_wait = self.language.optimization > 0 && !self.function.needs_constants() && mode & 2 == 0;
        let given =
            Some(pointer).filter(|&given| may_wait && self[given].is(Class::POINTER) && self.is_speculable(given, 16));
        while let ExprKind::Convert(inner) = self[pointer].kind {
            pointer = inner;
        }
        let known = match self[pointer].kind {
            ExprKind::AddressOf(object)
                if self[object].class & (Class::ARRAY | Class::COMPLETE | Class::VARIABLE_SIZE)
                    == Class::ARRAY | Class::COMPLETE =>
            {
                matches!(self[object].kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::String(_))
                    .then(|| self.types().size(self[object].ty))
            }
            _ => None,
        };
        let size = self.size_constant(known.unwrap_or(if mode & 2 == 0 { u64::MAX } else { 0 }), call.span);
        Ok(given
            .filter(|_| known.is_none())
            .map_or(size, |given| self.intrinsic(Intrinsic::ObjectSize, &[given], self[size].ty, call.span)))
    }

    fn classify_type(&mut self, call: Call) -> Result<Expr> {
        let [operand] = self.exactly(call)?;
        let operand = self.value_or_void(operand)?;
        let classes = [
            (Class::VOID, 0),
            (Class::INTEGER, 1),
            (Class::POINTER, 5),
            (Class::FLOAT, 8),
            (Class::COMPLEX, 9),
            (Class::VECTOR, 19),
        ];
        let record = if self.types().is_union(self[operand].ty) { 13 } else { 12 };
        let number =
            classes.into_iter().find(|&(class, _)| self[operand].is(class)).map_or(record, |(_, number)| number);
        Ok(self.int(number, Type::INT, call.span))
    }

    fn string_length(&mut self, call: Call) -> Result<Expr> {
        let [string] = self.exactly(call)?;
        if let Some(text) = self.literal_text(string) {
            return Ok(self.size_constant(memchr::memchr(0, text).unwrap_or(text.len()) as u64, call.span));
        }
        self.call_library(call)
    }

    /// Calls the library function that has the builtin's name.
    fn call_library(&mut self, call: Call) -> Result<Expr> {
        let (callee, mark) = (self.library_builtin(call.name, call.span), self.arguments.len());
        self.arguments.extend_from_slice(call.arguments);
        self.call(callee, mark, call.span)
    }

    /// The address of the `va_list` that an argument names.
    fn va_list_address(&mut self, list: Expr) -> Result<Expr> {
        let (va_list, span) = (self.known.va_list, self[list].span);
        let (address, wanted) = match self.types().kind(va_list) {
            Kind::Array(_) => (self.value(list)?, self.types().inner(va_list)),
            _ => (self.address_of(list, span)?, va_list),
        };
        match self.pointee(address, Class::all()) {
            Some(target) if self.types().compatible_unqualified(target, wanted) => Ok(address),
            _ => Err(self.error(span, ("expected a 'va_list', but this has type {}", self[list].ty))),
        }
    }

    fn variadic_builtin(&mut self, builtin: Builtin, call: Call) -> Result<Expr> {
        let function = self.function.entity.filter(|&entity| {
            self.types().signature(self.unit.entities[entity].ty).is_some_and(|signature| signature.variadic)
        });
        let result = match (builtin, function) {
            (Builtin::VaEnd, _) => self.exactly(call).and_then(|[list]| self.va_list_address(list))?,
            (Builtin::VaCopy, _) => {
                let [to, from] = self.exactly(call)?;
                let (to, from) = (self.va_list_address(to)?, self.va_list_address(from)?);
                let (to, from) = (self.build_deref(to, call.span), self.build_deref(from, call.span));
                self.assign(to, from, call.span)?
            }
            (_, None) => return Err(self.error(call.span, ("{} used in a function with fixed arguments", call.name))),
            (Builtin::VaStart, _) => {
                let list = self.leading(call, usize::MAX).and_then(|[list]| self.va_list_address(list))?;
                self.intrinsic(Intrinsic::VaStart, &[list], Type::VOID, call.span)
            }
            (_, Some(entity)) => {
                // Where such a body is not inlined, the call goes to the library's definition.
                let info = &mut self.unit.entities[entity];
                if info.has(Traits::INTERNAL | Traits::EXPORTS_BODY) {
                    return Err(self.unsupported(call.span, ("{} outside an 'extern inline' function", call.name)));
                }
                info.traits |= Traits::FORWARDS_ARGUMENTS;
                let Builtin::VaArgPack(intrinsic) = builtin else { unreachable!("the others are done above") };
                return Ok(self.intrinsic(intrinsic, &[], Type::INT, call.span));
            }
        };
        Ok(self.convert(result, Type::VOID))
    }

    /// C17 7.16.1.1.
    pub fn va_arg(&mut self, list: Expr, ty: Type, span: Span) -> Result<Expr> {
        let (list, ty) = (self.va_list_address(list)?, ty.unqualified());
        if !self.types().is(ty, Class::COMPLETE) || self.types().is(ty, Class::ARRAY | Class::VARIABLE_SIZE) {
            return Err(self.error(span, ("'va_arg' cannot read a value of type {}", ty)));
        }
        let promoted = self.types().promote_argument(ty);
        let is_narrow = self.types().size(promoted) > self.types().size(ty);
        if is_narrow {
            self.warn(Warning::Varargs, span, ("{} is promoted to {} when passed through '...'", ty, promoted));
        }
        let argument = self.intrinsic(Intrinsic::VaArg, &[list], if is_narrow { promoted } else { ty }, span);
        let argument = self.convert(argument, ty);
        self[argument].flags |= NodeFlags::CAST;
        Ok(argument)
    }
}
