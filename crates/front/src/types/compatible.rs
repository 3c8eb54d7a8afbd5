//! How types relate: compatibility, composites, promotions and the usual arithmetic conversions.

use smallvec::SmallVec;

use super::{Class, Kind, Length, Member, Qualifiers, Signature, Type, Types};

/// Two records that are being compared further out, and so may be taken to be compatible.
struct Assumption<'a> {
    pair: (Type, Type),
    outer: Assumed<'a>,
}

type Assumed<'a> = Option<&'a Assumption<'a>>;

impl Types {
    /// C17 6.2.7.
    #[inline]
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a == b || self.compatible_structure(a, b, None)
    }

    /// Compatible once `const`, `volatile` and `restrict` are dropped from both.
    #[inline]
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        let ignored = !Qualifiers::ATOMIC;
        self.compatible(a.without(ignored), b.without(ignored))
    }

    #[inline(never)]
    fn compatible_structure(&self, mut a: Type, mut b: Type, assumed: Assumed) -> bool {
        loop {
            if a.qualifiers() != b.qualifiers() {
                return false;
            }
            if self.main(a) == self.main(b) {
                return true;
            }
            let alike = match (self.kind(a), self.kind(b)) {
                (Kind::Enum(_), Kind::Basic) | (Kind::Basic, Kind::Enum(_)) => {
                    return self.underlying(a) == self.underlying(b);
                }
                (Kind::BitInt, Kind::BitInt) => {
                    return self.width(a) == self.width(b) && self.is(a, Class::SIGNED) == self.is(b, Class::SIGNED);
                }
                (Kind::Pointer, Kind::Pointer) | (Kind::Complex, Kind::Complex) => true,
                (Kind::Vector, Kind::Vector) => self.size(a) == self.size(b),
                (Kind::Array(Length::Fixed(m)), Kind::Array(Length::Fixed(n))) => m == n,
                (Kind::Array(_), Kind::Array(_)) => true,
                (Kind::Function(f), Kind::Function(g)) => self.compatible_parameters(f, g, assumed),
                (Kind::Record(_), Kind::Record(_)) => {
                    return self.matches_by_contents && self.same_contents(a, b, assumed);
                }
                _ => false,
            };
            if !alike {
                return false;
            }
            (a, b) = (self.inner(a), self.inner(b));
        }
    }

    /// C23 6.2.7p1: two complete records with one tag and the same members are compatible.
    fn same_contents(&self, a: Type, b: Type, assumed: Assumed) -> bool {
        let pair = (self.main(a), self.main(b));
        if std::iter::successors(assumed, |assumption| assumption.outer).any(|assumption| assumption.pair == pair) {
            return true;
        }
        let identity =
            |ty| self.tag(ty).filter(|_| self.is(ty, Class::COMPLETE)).map(|tag| (tag.kind, tag.name, self.size(ty)));
        let (ours, theirs, inner) = (self.members(a), self.members(b), Assumption { pair, outer: assumed });
        let is_same = |(ours, theirs): (&Member, &Member)| {
            (ours.name, ours.offset, ours.bits) == (theirs.name, theirs.offset, theirs.bits)
                && self.compatible_structure(ours.ty, theirs.ty, Some(&inner))
        };
        // Records without a tag match only as parts of records with one.
        identity(a).is_some_and(|own| Some(own) == identity(b) && (own.1.is_some() || assumed.is_some()))
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(is_same)
    }

    /// C17 6.7.6.3p15.
    fn compatible_parameters(&self, f: Signature, g: Signature, assumed: Assumed) -> bool {
        let (prototype, other) = if f.prototyped { (f, g) } else { (g, f) };
        if !prototype.prototyped {
            return true;
        }
        let (ours, theirs) = (self.parameters(prototype), self.parameters(other));
        if !other.prototyped && !other.old_style_definition {
            return !prototype.variadic && ours.iter().all(|&ty| self.compatible(ty, self.promote_argument(ty)));
        }
        prototype.variadic == other.variadic
            && ours.len() == theirs.len()
            && ours
                .iter()
                .zip(theirs)
                .all(|(&a, &b)| self.compatible_structure(a, b, assumed) || self.admits(a, b) || self.admits(b, a))
    }

    /// Whether `union` is a transparent union with a member of type `ty`.
    fn admits(&self, union: Type, ty: Type) -> bool {
        self.tag(union).is_some_and(|tag| tag.transparent)
            && self.members(union).iter().any(|member| self.compatible_unqualified(member.ty, ty))
    }

    /// The type that holds what each of two compatible types knows (C17 6.2.7p3).
    pub(crate) fn composite(&mut self, a: Type, b: Type) -> Type {
        if a == b {
            return a;
        }
        match (self.kind(a), self.kind(b)) {
            (Kind::Pointer, Kind::Pointer) => {
                let target = self.composite(self.inner(a), self.inner(b));
                if target == self.inner(a) { a } else { self.pointer_to(target).with(a.qualifiers()) }
            }
            (Kind::Array(m), Kind::Array(n)) => {
                let length = if matches!(n, Length::Fixed(_)) || m == Length::Unknown { n } else { m };
                let element = self.composite(self.element(a), self.element(b));
                if length == m && element == self.element(a) { a } else { self.array_of(element, length) }
            }
            (Kind::Function(f), Kind::Function(g)) => self.composite_function((a, f), (b, g)),
            _ => a,
        }
    }

    fn composite_function(&mut self, (a, f): (Type, Signature), (b, g): (Type, Signature)) -> Type {
        let result = self.composite(self.inner(a), self.inner(b));
        let mut signature = if !f.prototyped && (g.prototyped || g.old_style_definition) { g } else { f };
        if f.prototyped && g.prototyped && self.parameters(f) != self.parameters(g) {
            let parameters: SmallVec<[Type; 16]> = (0..f.parameters.len())
                .map(|index| self.composite(self.parameters(f)[index], self.parameters(g)[index]))
                .collect();
            signature.parameters = self.add_parameters(&parameters);
        }
        if result == self.inner(a) && signature == f { a } else { self.function(result, signature) }
    }

    /// The integer promotions (C17 6.3.1.1p2). Any other type just loses its qualifiers and attributes.
    #[inline]
    pub fn promote(&self, ty: Type) -> Type {
        let ty = self.underlying(ty);
        if !(Type::BOOL.0..Type::INT.0).contains(&ty.0) {
            ty
        } else if ty == Type::USHORT && self.layout.short.size == self.layout.int.size {
            Type::UINT
        } else {
            Type::INT
        }
    }

    /// The default argument promotions (C17 6.5.2.2p6).
    pub fn promote_argument(&self, ty: Type) -> Type {
        match self.promote(ty) {
            Type::FLOAT => Type::DOUBLE,
            promoted => promoted,
        }
    }

    /// The usual arithmetic conversions (C17 6.3.1.8), for two promoted types.
    #[inline]
    pub(crate) fn common(&mut self, a: Type, b: Type) -> Type {
        if a == b { a } else { self.common_of_different(a, b) }
    }

    #[inline(never)]
    fn common_of_different(&mut self, a: Type, b: Type) -> Type {
        let classes = self.class(a) | self.class(b);
        if classes.contains(Class::COMPLEX) {
            let part = self.common(self.real_part(a), self.real_part(b));
            let existing = [a, b].into_iter().find(|&ty| self.is(ty, Class::COMPLEX) && self.inner(ty) == part);
            return existing.unwrap_or_else(|| self.complex_of(part));
        }
        let (high, low) = if self.rank(a) >= self.rank(b) { (a, b) } else { (b, a) };
        let holds_both =
            classes.contains(Class::FLOAT) || self.is(low, Class::SIGNED) || self.width(high) > self.width(low);
        if holds_both { high } else { self.unsigned_partner(high) }
    }

    /// Orders real types; an unsigned type ranks just above its signed partner.
    fn rank(&self, ty: Type) -> (u32, usize) {
        match self.kind(ty) {
            Kind::BitInt => (self.width(ty), usize::from(!self.is(ty, Class::SIGNED))),
            _ if self.is(ty, Class::FLOAT) => (u32::MAX, ty.index()),
            _ => (self.width(ty), ty.index()),
        }
    }
}
