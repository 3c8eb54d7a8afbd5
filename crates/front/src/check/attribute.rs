//! Attributes: which there are, and what they do to types and declarations.
//!
//! The one table says what becomes of each. An attribute that would change a program's meaning is either honoured
//! or refused; only hints are dropped.

use base::layout::FloatFormat;
use base::symbol::Visibility;
use base::{Name, Span, Warning};

use super::Checker;
use crate::Result;
use crate::tree::Expr;
use crate::types::{Class, Kind, Type};
use crate::unit::{AliasKind, Entity, Format, FormatStyle, Relaxed, Traits};

/// The largest alignment that ELF objects are sure to honour.
const MAX_ALIGNMENT: i128 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// It only sets these.
    Flag(Traits),
    /// A hint, or a request for a warning, that is safe to drop.
    Hint,
    Unsupported,
    /// A calling convention of i386, which means nothing elsewhere.
    Convention32,
    Alias(AliasKind),
    Aligned,
    CallError,
    Cleanup,
    Constructor,
    Deprecated,
    Destructor,
    Format,
    Mode,
    Optimize,
    Section,
    VectorSize,
    Visibility,
}

const MEANINGFUL: &[(&str, Attribute)] = &[
    ("const", Attribute::Flag(Traits::CONST)),
    ("pure", Attribute::Flag(Traits::PURE)),
    ("malloc", Attribute::Flag(Traits::MALLOC)),
    ("noreturn", Attribute::Flag(Traits::NO_RETURN)),
    ("_Noreturn", Attribute::Flag(Traits::NO_RETURN)),
    ("format", Attribute::Format),
    ("deprecated", Attribute::Deprecated),
    ("warn_unused_result", Attribute::Flag(Traits::USE_RESULT)),
    ("nodiscard", Attribute::Flag(Traits::USE_RESULT)),
    ("aligned", Attribute::Aligned),
    ("mode", Attribute::Mode),
    ("alias", Attribute::Alias(AliasKind::Alias)),
    ("always_inline", Attribute::Flag(Traits::ALWAYS_INLINE)),
    ("cleanup", Attribute::Cleanup),
    ("cold", Attribute::Flag(Traits::COLD)),
    ("common", Attribute::Flag(Traits::COMMON)),
    ("constructor", Attribute::Constructor),
    ("destructor", Attribute::Destructor),
    ("error", Attribute::CallError),
    ("fallthrough", Attribute::Flag(Traits::FALL_THROUGH)),
    ("fastcall", Attribute::Convention32),
    ("regparm", Attribute::Convention32),
    ("sseregparm", Attribute::Convention32),
    ("stdcall", Attribute::Convention32),
    ("thiscall", Attribute::Convention32),
    ("gnu_inline", Attribute::Flag(Traits::GNU_INLINE)),
    ("ifunc", Attribute::Alias(AliasKind::Indirect)),
    ("may_alias", Attribute::Flag(Traits::MAY_ALIAS)),
    ("maybe_unused", Attribute::Flag(Traits::MAYBE_UNUSED)),
    ("nocommon", Attribute::Flag(Traits::NO_COMMON)),
    ("no_stack_protector", Attribute::Flag(Traits::NO_STACK_PROTECTOR)),
    ("noinline", Attribute::Flag(Traits::NO_INLINE)),
    ("noipa", Attribute::Flag(Traits::NO_INLINE)),
    ("optimize", Attribute::Optimize),
    ("packed", Attribute::Flag(Traits::PACKED)),
    ("retain", Attribute::Flag(Traits::KEEP)),
    ("returns_twice", Attribute::Flag(Traits::RETURNS_TWICE)),
    ("section", Attribute::Section),
    ("transparent_union", Attribute::Flag(Traits::TRANSPARENT_UNION)),
    ("unused", Attribute::Flag(Traits::MAYBE_UNUSED)),
    ("used", Attribute::Flag(Traits::KEEP.union(Traits::MAYBE_UNUSED))),
    ("vector_size", Attribute::VectorSize),
    ("visibility", Attribute::Visibility),
    ("weak", Attribute::Flag(Traits::WEAK)),
    ("weakref", Attribute::Alias(AliasKind::WeakReference)),
];

/// `target` is here because intrinsics are always available, and the compiler picks no newer instruction itself.
const HINTS: &str = "nothrow leaf nonnull access alloc_size alloc_align artificial assume assume_aligned cdecl \
    counted_by designated_init externally_visible fd_arg fd_arg_read fd_arg_write flatten format_arg gcc_struct hot \
    no_address_safety_analysis no_icf no_instrument_function no_profile_instrument_function no_reorder no_sanitize \
    no_sanitize_address no_sanitize_coverage no_sanitize_thread no_sanitize_undefined no_split_stack \
    noclone nocf_check nonstring noplt null_terminated_string_arg reproducible \
    returns_nonnull sentinel simd sysv_abi target tls_model uninitialized unsequenced warn_if_not_aligned \
    warn_unused warning";

const UNSUPPORTED: &str = "copy force_align_arg_pointer hardbool interrupt ms_abi ms_hook_prologue ms_struct naked \
    no_caller_saved_registers noinit patchable_function_entry persistent scalar_storage_order stack_protect symver \
    target_clones unavailable zero_call_used_regs";

/// The number by which [`attribute_numbered`] finds the attribute, from 1.
fn number_of(name: &str) -> Option<u16> {
    let name = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name);
    let is_in = |list: &str| list.split(' ').any(|known| known == name);
    let found = MEANINGFUL.iter().position(|&(known, _)| known == name).map(|index| index as u16 + 3);
    found.or_else(|| is_in(HINTS).then_some(1)).or_else(|| is_in(UNSUPPORTED).then_some(2))
}

fn attribute_numbered(number: u16) -> Option<Attribute> {
    match number {
        1 => Some(Attribute::Hint),
        2 => Some(Attribute::Unsupported),
        _ => MEANINGFUL.get(usize::from(number).checked_sub(3)?).map(|row| row.1),
    }
}

pub fn is_supported(name: &str) -> bool {
    number_of(name)
        .and_then(attribute_numbered)
        .is_some_and(|attribute| !matches!(attribute, Attribute::Unsupported | Attribute::Convention32))
}

/// The date that `__has_c_attribute` gives for a standard attribute (C23 6.7.13), or 0.
pub fn standard_date(name: &str) -> u32 {
    match name.trim_matches('_') {
        "deprecated" | "fallthrough" | "maybe_unused" | "nodiscard" | "noreturn" | "Noreturn" => 202311,
        "reproducible" | "unsequenced" => 202311,
        _ => 0,
    }
}

/// An attribute with its argument.
#[derive(Clone, Copy, Debug)]
pub enum Valued {
    Alias(AliasKind, Name),
    Aligned(u32),
    /// `_Alignas`, which unlike `aligned` may not lower an alignment and is not allowed everywhere.
    Alignas(u32),
    CallError(Name),
    Cleanup(Entity),
    Constructor(Option<u16>),
    Deprecation(Name),
    Destructor(Option<u16>),
    Format(Format),
    Mode(Name),
    /// The parts of `optimize` that change what a function means.
    Relaxed(Relaxed),
    Section(Name),
    /// An attribute that is refused only if the function is used.
    Unsupported(Name),
    VectorSize(u64),
    Visibility(Visibility),
}

#[derive(Clone, Copy)]
pub struct AttributeLink {
    value: Valued,
    span: Span,
    previous: u32,
}

/// The attributes of one declarator. Copies share their earlier links, so it is cheap to pass around.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub traits: Traits,
    /// The position, counted from 1, of the last attribute that has an argument.
    last: u32,
}

impl Attributes {
    #[inline]
    pub fn has_values(self) -> bool {
        self.last != 0
    }
}

/// An argument as written: a bare word or an expression.
#[derive(Clone, Copy)]
pub enum Argument {
    Word(Name),
    Expr(Expr),
}

impl Checker<'_, '_> {
    /// Looks the name up once, and remembers the answer in its slot.
    #[inline]
    pub fn attribute_named(&mut self, name: Name) -> Option<Attribute> {
        attribute_numbered(self.source.context.names[name].tag).or_else(|| {
            let number = number_of(self.text(name))?;
            self.source.context.names[name].tag = number;
            attribute_numbered(number)
        })
    }

    pub fn add_valued(&mut self, attributes: &mut Attributes, value: Valued, span: Span) {
        self.attribute_links.push(AttributeLink { value, span, previous: attributes.last });
        attributes.last = self.attribute_links.len() as u32;
    }

    /// The attributes with arguments, in the order written.
    pub fn valued(&self, attributes: Attributes) -> impl Iterator<Item = (Valued, Span)> + use<> {
        let link_at = |position: u32| self.attribute_links.get((position as usize).wrapping_sub(1));
        let links = std::iter::successors(link_at(attributes.last), |link| link_at(link.previous));
        links.map(|link| (link.value, link.span)).collect::<smallvec::SmallVec<[_; 4]>>().into_iter().rev()
    }

    /// One of i386's other calling conventions. The C library declares a few functions with them, which need not
    /// stop the programs that do not call those.
    #[cold]
    pub fn add_convention(&mut self, attributes: &mut Attributes, name: Name, span: Span) {
        let layout = self.types().layout;
        if layout.pointer.size != 4 || layout.long_double_format != FloatFormat::X87 {
            self.warn(Warning::Attributes, span, ("attribute {} means nothing on this target", name));
        } else if self.source.context.sources.is_system(span) {
            self.add_valued(attributes, Valued::Unsupported(name), span);
        } else {
            self.unsupported(span, ("the attribute {}", name));
        }
    }

    /// Adds an attribute that takes arguments.
    pub fn add_attribute(
        &mut self,
        attributes: &mut Attributes,
        attribute: Attribute,
        (name, span): (Name, Span),
        arguments: &[Argument],
    ) -> Result<()> {
        use Argument::{Expr, Word};
        let value = match (attribute, arguments) {
            (Attribute::Alias(AliasKind::WeakReference), []) => Valued::Alias(AliasKind::WeakReference, Name::EMPTY),
            (Attribute::Alias(kind), &[Expr(target)]) => Valued::Alias(kind, self.text_argument(target)?),
            (Attribute::Aligned, []) => Valued::Aligned(self.types().layout.max_align.into()),
            (Attribute::Aligned, &[Expr(align)]) => Valued::Aligned(self.alignment(align)?),
            (Attribute::CallError, &[Expr(text)]) => Valued::CallError(self.text_argument(text)?),
            (Attribute::Cleanup, &[Word(function)]) => Valued::Cleanup(self.cleanup_function(function, span)?),
            (Attribute::Constructor, [] | [_]) => Valued::Constructor(self.priority(arguments)?),
            (Attribute::Destructor, [] | [_]) => Valued::Destructor(self.priority(arguments)?),
            (Attribute::Deprecated, [] | [Expr(_)]) => {
                attributes.traits |= Traits::DEPRECATED;
                let &[Expr(text)] = arguments else { return Ok(()) };
                Valued::Deprecation(self.text_argument(text)?)
            }
            (Attribute::Format, &[Word(style), Expr(string), Expr(first)]) => {
                let Some(format) = self.format(style, string, first)? else { return Ok(()) };
                Valued::Format(format)
            }
            (Attribute::Mode, &[Word(mode)]) => Valued::Mode(mode),
            (Attribute::Optimize, _) => Valued::Relaxed(self.relaxed_rules(arguments)),
            (Attribute::Section, &[Expr(section)]) => Valued::Section(self.text_argument(section)?),
            (Attribute::VectorSize, &[Expr(size)]) => {
                Valued::VectorSize(self.integer_constant(size, "the size of a vector")? as u64)
            }
            (Attribute::Visibility, &[Expr(visibility)]) => Valued::Visibility(self.visibility(visibility)?),
            _ => return Err(self.error(span, ("wrong arguments for attribute {}", name))),
        };
        self.add_valued(attributes, value, span);
        Ok(())
    }

    /// `None` for a kind of format that we do not check.
    fn format(&mut self, style: Name, string: Expr, first: Expr) -> Result<Option<Format>> {
        let style = match self.text(style).trim_matches('_') {
            "printf" | "gnu_printf" => FormatStyle::Printf,
            "scanf" | "gnu_scanf" => FormatStyle::Scanf,
            _ => return Ok(None),
        };
        let mut position = |expr| self.integer_constant(expr, "the position of an argument").map(|value| value as u16);
        Ok(Some(Format { style, string: position(string)?, first: position(first)? }))
    }

    fn relaxed_rules(&self, arguments: &[Argument]) -> Relaxed {
        let texts = arguments.iter().filter_map(|&argument| match argument {
            Argument::Expr(text) => self.literal_text(text),
            Argument::Word(_) => None,
        });
        let options = texts.flat_map(|text| text.split(|&byte| byte == b','));
        let options: Vec<&[u8]> = options.map(|option| option.strip_prefix(b"-f").unwrap_or(option)).collect();
        let has_any = |wanted: &[&str]| wanted.iter().any(|wanted| options.contains(&wanted.as_bytes()));
        Relaxed {
            aliasing: has_any(&["no-strict-aliasing", "O0", "-O0"]),
            overflow: has_any(&["wrapv", "no-strict-overflow"]),
        }
    }

    fn visibility(&mut self, text: Expr) -> Result<Visibility> {
        match self.literal_text(text) {
            Some(b"default") => Ok(Visibility::Default),
            Some(b"protected") => Ok(Visibility::Protected),
            Some(b"hidden" | b"internal") => Ok(Visibility::Hidden),
            _ => Err(self.error(self[text].span, "visibility must be default, hidden, protected or internal")),
        }
    }

    pub fn text_argument(&mut self, expr: Expr) -> Result<Name> {
        match self.literal_text(expr).map(|text| String::from_utf8_lossy(text).into_owned()) {
            Some(text) => Ok(self.intern(text)),
            None => Err(self.error(self[expr].span, "expected a narrow string literal")),
        }
    }

    fn priority(&mut self, arguments: &[Argument]) -> Result<Option<u16>> {
        let &[Argument::Expr(expr)] = arguments else { return Ok(None) };
        let priority = u16::try_from(self.integer_constant(expr, "a priority")?);
        priority.map(Some).map_err(|_| self.error(self[expr].span, "a priority must be from 0 to 65535"))
    }

    fn cleanup_function(&mut self, name: Name, span: Span) -> Result<Entity> {
        match self.lookup(name) {
            Some(super::scope::Meaning::Entity(entity))
                if self.types().is(self.unit.entities[entity].ty, Class::FUNCTION) =>
            {
                Ok(entity)
            }
            _ => Err(self.error(span, ("cleanup argument {} is not a function", name))),
        }
    }

    /// C17 6.7.5p3. Zero asks for nothing.
    pub fn alignment(&mut self, expr: Expr) -> Result<u32> {
        match self.integer_constant(expr, "the requested alignment")? {
            align if align > MAX_ALIGNMENT => {
                Err(self.error(self[expr].span, ("requested alignment exceeds the maximum, {}", MAX_ALIGNMENT)))
            }
            align if align < 0 || align.count_ones() > 1 => {
                Err(self.error(self[expr].span, ("requested alignment {} is not a positive power of 2", align)))
            }
            align => Ok(align as u32),
        }
    }

    /// The strictest alignment that the attributes ask for, or 0.
    #[inline]
    pub fn requested_alignment(&mut self, attributes: Attributes, ty: Type) -> u32 {
        if !attributes.has_values() {
            return 0;
        }
        let (mut align, mut alignas) = (0, None);
        for (value, span) in self.valued(attributes) {
            if let Valued::Aligned(asked) | Valued::Alignas(asked) = value {
                align = align.max(asked);
            }
            if let Valued::Alignas(1..) = value {
                alignas = Some(span);
            }
        }
        if let Some(span) = alignas.filter(|_| align < self.types().align(ty)) {
            self.error(span, ("'_Alignas' cannot reduce the alignment of {}", ty));
        }
        align
    }

    /// C17 6.7.5p2.
    #[inline]
    pub fn forbid_alignas(&mut self, attributes: Attributes, what: &str) {
        if attributes.has_values()
            && let Some((_, span)) = self.valued(attributes).find(|(value, _)| matches!(value, Valued::Alignas(_)))
        {
            self.error(span, ("alignment specified for {}", what));
        }
    }

    /// Applies `mode` and `vector_size`, which make another type wherever they are written.
    pub fn apply_type_attributes(&mut self, mut ty: Type, attributes: Attributes) -> Result<Type> {
        for (value, span) in self.valued(attributes) {
            match value {
                Valued::Mode(mode) => ty = self.type_in_mode(ty, mode, span)?.with(ty.qualifiers()),
                Valued::VectorSize(size) => ty = self.vectorize(ty, size, span)?,
                _ => {}
            }
        }
        Ok(ty)
    }

    /// The attributes that a `typedef` or a type name gives to its type.
    pub fn attributed_type(&mut self, ty: Type, attributes: Attributes) -> Type {
        let align = Some(self.requested_alignment(attributes, Type::CHAR)).filter(|&align| align != 0);
        let may_alias = attributes.traits.contains(Traits::MAY_ALIAS);
        if attributes.traits.contains(Traits::TRANSPARENT_UNION) && self.types().is_union(ty) {
            self.unit.types.tag_mut(ty).transparent = true;
        }
        if align.is_some() || may_alias { self.unit.types.variant(ty, align, may_alias) } else { ty }
    }

    pub fn type_in_mode(&mut self, ty: Type, mode: Name, span: Span) -> Result<Type> {
        let types = self.types();
        let text = self.text(mode).trim_matches('_');
        let integer =
            |size| types.integer_of_size(size, types.is(ty, Class::SIGNED)).filter(|_| types.is(ty, Class::INTEGER));
        let floating = |found| types.is(ty, Class::FLOAT | Class::COMPLEX).then_some(found);
        let found = match text {
            "QI" | "byte" => integer(1),
            "HI" => integer(2),
            "SI" => integer(4),
            "DI" => integer(8),
            "TI" => integer(16),
            "word" | "pointer" | "unwind_word" => integer(types.layout.pointer.size.into()),
            "SF" | "SC" => floating(Type::FLOAT),
            "DF" | "DC" => floating(Type::DOUBLE),
            "XF" | "XC" => floating(Type::LDOUBLE),
            "TF" | "TC" => floating(Type::FLOAT128),
            _ => None,
        };
        match found {
            Some(part) if text.ends_with('C') => Ok(self.unit.types.complex_of(part)),
            Some(found) => Ok(found),
            None => Err(self.unsupported(span, ("machine mode {} for {}", mode, ty))),
        }
    }

    /// Makes a vector of the innermost type, and derives from that what `ty` derived.
    fn vectorize(&mut self, ty: Type, size: u64, span: Span) -> Result<Type> {
        let inner = self.types().inner(ty);
        let element_size = self.types().size(ty);
        let made = match self.types().kind(ty) {
            Kind::Pointer | Kind::Array(_) | Kind::Function(_) => {
                self.check_derivation_depth(ty, span)?;
                let inner = self.vectorize(inner, size, span)?;
                match self.types().kind(ty) {
                    Kind::Array(length) => self.array_type(inner, length, Name::EMPTY, span)?,
                    Kind::Function(signature) => self.unit.types.function(inner, signature),
                    _ => self.unit.types.pointer_to(inner),
                }
            }
            _ if !self.types().is(ty, Class::REAL) || self.types().is(ty, Class::BOOL | Class::BIT_PRECISE) => {
                return Err(self.error(span, ("invalid vector element type {}", ty)));
            }
            _ if !size.is_multiple_of(element_size) || !(size / element_size).is_power_of_two() || size > 1 << 12 => {
                return Err(self.error(span, "a vector must have a power of two of elements, and at most 4096 bytes"));
            }
            _ => self.unit.types.vector_of(ty, size),
        };
        Ok(made.with(ty.qualifiers()))
    }

    /// Gives a function or a static object the attributes that have arguments.
    pub fn apply_to_entity(&mut self, entity: Entity, attributes: Attributes) {
        let align = self.requested_alignment(attributes, self.unit.entities[entity].ty);
        for (value, span) in self.valued(attributes) {
            let details = self.unit.details_mut(entity);
            details.align = details.align.max(align);
            match value {
                Valued::Alias(kind, target) => self.make_alias(entity, kind, target),
                Valued::CallError(text) => details.call_error = Some(text),
                Valued::Cleanup(_) => {
                    self.warn(Warning::Attributes, span, "'cleanup' applies only to automatic variables")
                }
                Valued::Constructor(priority) => details.constructor = Some(priority),
                Valued::Deprecation(text) => details.deprecation = Some(text),
                Valued::Destructor(priority) => details.destructor = Some(priority),
                Valued::Format(format) => details.format = Some(format),
                Valued::Relaxed(relaxed) => {
                    details.relaxed.aliasing |= relaxed.aliasing;
                    details.relaxed.overflow |= relaxed.overflow;
                }
                Valued::Section(section) => details.section = Some(section),
                Valued::Unsupported(name) => self.unusable.push((entity, name)),
                Valued::Visibility(visibility) => details.visibility = Some(visibility),
                Valued::Aligned(_) | Valued::Alignas(_) | Valued::Mode(_) | Valued::VectorSize(_) => {}
            }
        }
    }

    /// `weakref` without a target is completed by an `alias`, in either order.
    pub fn make_alias(&mut self, entity: Entity, kind: AliasKind, target: Name) {
        let alias = &mut self.unit.details_mut(entity).alias;
        let is_new = alias.is_none();
        *alias = Some(match *alias {
            Some((_, earlier)) if target == Name::EMPTY => (kind, earlier),
            Some((AliasKind::WeakReference, _)) => (AliasKind::WeakReference, target),
            _ => (kind, target),
        });
        if is_new {
            self.unit.aliases.push(entity);
        }
    }
}
