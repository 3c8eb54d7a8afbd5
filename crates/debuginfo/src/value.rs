//! Values as trees of text, for a terminal or a page to draw.

use std::fmt;

use base::layout::FloatFormat;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Half, Quad, X87DoubleExtended};

use crate::expression::Context;
use crate::{Count, DebugInfo, Encoding, Frame, Member, Place, Type, TypeId, Variable};

/// Bounds on a value's tree.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub depth: usize,
    /// Of each array and string.
    pub elements: u64,
    /// In the whole tree.
    pub nodes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { depth: 8, elements: 200, nodes: 2000 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Scalar,
    Pointer,
    Array,
    Record,
    /// `text` says why.
    Unavailable,
}

#[derive(Clone, Debug)]
pub struct Value {
    /// A variable's or member's name, or an index in brackets.
    pub name: String,
    pub ty: TypeId,
    pub type_name: String,
    pub kind: ValueKind,
    pub address: Option<u64>,
    pub size: u64,
    /// Empty for a record, and for an array unless it holds characters.
    pub text: String,
    /// The bits of a scalar or pointer.
    pub bits: Option<u128>,
    /// The address and the type that a pointer points to, unless it is null.
    pub target: Option<(u64, TypeId)>,
    pub children: Vec<Value>,
    /// A limit cut `children` short.
    pub is_truncated: bool,
}

/// The value on one line, as in an initialiser.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.text.is_empty() {
            return out.write_str(&self.text);
        }
        let show = |child: &Value| match self.kind == ValueKind::Record && !child.name.is_empty() {
            true => format!("{} = {child}", child.name),
            false => child.to_string(),
        };
        let parts: Vec<_> = self.children.iter().map(show).chain(self.is_truncated.then(|| "...".to_owned())).collect();
        write!(out, "{{{}}}", parts.join(", "))
    }
}

impl DebugInfo {
    pub fn value(&self, variable: &Variable, frame: Frame, limits: Limits) -> Value {
        self.value_at(&variable.name, variable.ty, &self.place(variable, frame), frame, limits)
    }

    /// The value of type `ty` at `place`, such as a pointer's target.
    pub fn value_at(&self, name: &str, ty: TypeId, place: &Place, frame: Frame, limits: Limits) -> Value {
        let size = self.size_of(ty, frame).unwrap_or(0);
        let held = |bits: u64| {
            let (size, big_endian) = (size.min(8) as usize, self.layout.big_endian);
            if big_endian { bits.to_be_bytes()[8 - size..].to_vec() } else { bits.to_le_bytes()[..size].to_vec() }
        };
        let source = match *place {
            Place::Address(address) => Source::Memory(address),
            Place::Register(number) => Source::Held(frame.state.register(number).map(held).unwrap_or_default()),
            Place::Constant(bits) => Source::Held(held(bits)),
            Place::Unavailable => Source::Held(Vec::new()),
        };
        Inspector { info: self, frame, limits, source }.value(name.to_owned(), ty, 0, None, 0)
    }

    /// None for an incomplete type. The frame gives the lengths of variable-length arrays.
    pub fn size_of(&self, mut ty: TypeId, frame: Frame) -> Option<u64> {
        let mut elements: u64 = 1;
        for _ in 0..64 {
            let size = match self.types().bare(ty) {
                Type::Base { size, .. } | Type::Enum { size, .. } => *size,
                Type::Pointer(_) => self.layout.pointer.size.into(),
                Type::Record { size, .. } => (*size)?,
                Type::Array { element, count } => {
                    (ty, elements) = (*element, elements.checked_mul(self.count(count, frame)?)?);
                    continue;
                }
                _ => return None,
            };
            return size.checked_mul(elements);
        }
        None
    }

    pub fn count(&self, count: &Count, frame: Frame) -> Option<u64> {
        match count {
            Count::Unknown => None,
            Count::Fixed(count) => Some(*count),
            Count::Computed(bound, extra) => {
                Some(self.wrap(self.compute(&bound.0, frame, Context::Variable)?.wrapping_add(*extra)))
            }
        }
    }
}

enum Source {
    Memory(u64),
    Held(Vec<u8>),
}

/// Takes one object apart. Offsets count from its start.
struct Inspector<'a> {
    info: &'a DebugInfo,
    frame: Frame<'a>,
    limits: Limits,
    source: Source,
}

fn sign_extend(bits: u128, width: u64) -> i128 {
    let spare = 128 - width.clamp(1, 128) as u32;
    (bits << spare) as i128 >> spare
}

fn quote(bytes: &[u8], mark: char) -> String {
    let mut text = String::from(mark);
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' | '\t' | '\r' | '\\' => text.extend(character.escape_default()),
                _ if character == mark => text.extend(['\\', mark]),
                _ if character.is_ascii_control() => text += &format!("\\{:03o}", character as u8),
                _ => text.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| text += &format!("\\{byte:03o}"));
    }
    text.push(mark);
    text
}

impl Inspector<'_> {
    fn address(&self, offset: u64) -> Option<u64> {
        let Source::Memory(start) = self.source else { return None };
        Some(self.info.wrap(start.wrapping_add(offset / self.info.unit_size)))
    }

    fn bytes(&self, offset: u64, size: u64) -> Option<Vec<u8>> {
        if let Source::Held(bytes) = &self.source {
            return bytes.get(offset as usize..)?.get(..size as usize).map(<[u8]>::to_vec);
        }
        let mut bytes = vec![0; size as usize];
        self.frame.state.read(self.address(offset)?, &mut bytes).then_some(bytes)
    }

    /// The `width` bits that start `skip` bits after `offset`.
    fn bits(&self, offset: u64, skip: u64, width: u64) -> Option<u128> {
        let size = skip.checked_add(width).filter(|end| width > 0 && *end <= 128)?.div_ceil(8);
        let shift = if self.info.layout.big_endian { 8 * size - skip - width } else { skip };
        Some(self.info.integer(&self.bytes(offset, size)?) >> shift & u128::MAX >> (128 - width))
    }

    /// `field` is the first bit and the width of a bit-field.
    fn value(&mut self, name: String, ty: TypeId, offset: u64, field: Option<(u64, u64)>, depth: usize) -> Value {
        let types = self.info.types();
        self.limits.nodes = self.limits.nodes.saturating_sub(1);
        let mut value = Value {
            name,
            ty,
            type_name: types.name(ty),
            kind: ValueKind::Scalar,
            address: self.address(offset),
            size: self.info.size_of(ty, self.frame).unwrap_or(0),
            text: String::new(),
            bits: None,
            target: None,
            children: Vec::new(),
            is_truncated: false,
        };
        let (skip, width) = field.unwrap_or((0, value.size.saturating_mul(8)));
        let filled = match types.bare(ty) {
            _ if matches!(&self.source, Source::Held(bytes) if bytes.is_empty()) => None,
            Type::Record { members, .. } => return self.record(value, members, offset, depth),
            Type::Array { element, count } => return self.array(value, *element, count, offset, depth),
            Type::Base { encoding: Encoding::Complex, name, .. } => {
                let half = value.size / 2;
                let part = |start| Some(self.float(self.bits(start, 0, half.checked_mul(8)?)?, half, name));
                let parts = part(offset).zip(part(offset.wrapping_add(half)));
                parts.map(|(real, imaginary)| value.text = format!("{real} + {imaginary}i"))
            }
            other => self.bits(offset, skip, width).map(|bits| self.scalar(&mut value, other, bits, width)),
        };
        if filled.is_none() {
            value.kind = ValueKind::Unavailable;
            value.text = if value.address.is_some() { "<cannot be read>" } else { "<not available>" }.to_owned();
        }
        value
    }

    fn has_room(&self, depth: usize) -> bool {
        depth < self.limits.depth && self.limits.nodes > 0
    }

    fn record(&mut self, mut value: Value, members: &[Member], offset: u64, depth: usize) -> Value {
        value.kind = ValueKind::Record;
        for member in members {
            if !self.has_room(depth) {
                break;
            }
            let (name, start) = (member.name.clone().unwrap_or_default(), offset.wrapping_add(member.bit_offset / 8));
            let field = member.bit_size.map(|width| (member.bit_offset % 8, width));
            value.children.push(self.value(name, member.ty, start, field, depth + 1));
        }
        value.is_truncated = value.children.len() < members.len();
        value
    }

    fn array(&mut self, mut value: Value, element: TypeId, count: &Count, offset: u64, depth: usize) -> Value {
        value.kind = ValueKind::Array;
        let count = self.info.count(count, self.frame).unwrap_or(0);
        let (shown, stride) = (count.min(self.limits.elements), self.info.size_of(element, self.frame).unwrap_or(0));
        for index in 0..shown {
            if !self.has_room(depth) {
                break;
            }
            let start = offset.wrapping_add(index.wrapping_mul(stride));
            value.children.push(self.value(format!("[{index}]"), element, start, None, depth + 1));
        }
        value.is_truncated = (value.children.len() as u64) < count;
        if self.is_character(element)
            && let Some(bytes) = self.bytes(offset, shown)
        {
            let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            value.text = quote(&bytes[..length], '"') + if shown < count { "..." } else { "" };
        }
        value
    }

    fn is_character(&self, ty: TypeId) -> bool {
        let ty = self.info.types().bare(ty);
        matches!(ty, Type::Base { encoding: Encoding::SignedChar | Encoding::UnsignedChar, size: 1, .. })
    }

    fn scalar(&self, value: &mut Value, ty: &Type, bits: u128, width: u64) {
        let signed = sign_extend(bits, width);
        value.bits = Some(bits);
        value.text = match ty {
            Type::Base { encoding: Encoding::Boolean, .. } if bits < 2 => (bits == 1).to_string(),
            Type::Base { encoding: Encoding::Signed, .. } => signed.to_string(),
            Type::Base { encoding: Encoding::SignedChar, .. } => format!("{signed} {}", quote(&[bits as u8], '\'')),
            Type::Base { encoding: Encoding::UnsignedChar, .. } => format!("{bits} {}", quote(&[bits as u8], '\'')),
            Type::Base { encoding: Encoding::Float, size, name } => self.float(bits, *size, name),
            Type::Enum { values, .. } => {
                let number = if values.iter().any(|&(_, value)| value < 0) { signed } else { bits as i128 };
                let named = values.iter().find(|&&(_, value)| value == number);
                named.map_or_else(|| number.to_string(), |(name, _)| name.clone())
            }
            &Type::Pointer(target) => {
                value.kind = ValueKind::Pointer;
                value.target = (bits != 0).then_some((bits as u64, target));
                self.pointer(bits as u64, target)
            }
            _ => bits.to_string(),
        };
    }

    /// The address, with the string or the function that is there.
    fn pointer(&self, address: u64, target: TypeId) -> String {
        let note = match self.info.types().bare(target) {
            _ if address == 0 => return "NULL".to_owned(),
            Type::Function { .. } => self.info.function_name(address).map(|name| format!("<{name}>")),
            _ if self.is_character(target) => self.string(address),
            _ => None,
        };
        note.map_or_else(|| format!("{address:#x}"), |note| format!("{address:#x} {note}"))
    }

    fn string(&self, address: u64) -> Option<String> {
        let byte = |index| self.info.read_integer(self.frame.state, address.wrapping_add(index), 1);
        byte(0)?;
        let bytes: Vec<u8> =
            (0..self.limits.elements).map_while(byte).take_while(|&byte| byte != 0).map(|byte| byte as u8).collect();
        Some(quote(&bytes, '"') + if byte(bytes.len() as u64) == Some(0) { "" } else { "..." })
    }

    fn float(&self, bits: u128, size: u64, name: &str) -> String {
        let is_extended = self.info.layout.long_double_format == FloatFormat::X87 && !name.contains("128");
        match size {
            2 => Half::from_bits(bits).to_string(),
            4 => format!("{:?}", f32::from_bits(bits as u32)),
            8 => format!("{:?}", f64::from_bits(bits as u64)),
            _ if is_extended => X87DoubleExtended::from_bits(bits & ((1 << 80) - 1)).to_string(),
            _ => Quad::from_bits(bits).to_string(),
        }
    }
}
