//! The warnings, under gcc's names, and the options that turn them on, off and into errors.

/// The least option that turns a warning on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Default,
    All,
    Extra,
    /// `-Wunused`, which `-Wall` implies.
    Unused,
    Pedantic,
    /// Only its own name.
    Explicit,
}

macro_rules! warnings {
    ($($group:ident { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($($variant,)*)* }

        const TABLE: &[(Warning, &str, Group)] = &[$($((Warning::$variant, $name, Group::$group),)*)*];
    };
}

warnings! {
    Default {
        Other "",
        Attributes "attributes",
        BuiltinDeclarationMismatch "builtin-declaration-mismatch",
        BuiltinMacroRedefined "builtin-macro-redefined",
        CompareDistinctPointerTypes "compare-distinct-pointer-types",
        Cpp "cpp",
        DeclarationMissingParameterType "declaration-missing-parameter-type",
        Deprecated "deprecated",
        DeprecatedDeclarations "deprecated-declarations",
        DiscardedQualifiers "discarded-qualifiers",
        DivByZero "div-by-zero",
        EndifLabels "endif-labels",
        ImplicitFunctionDeclaration "implicit-function-declaration",
        ImplicitInt "implicit-int",
        IncompatiblePointerTypes "incompatible-pointer-types",
        IntConversion "int-conversion",
        IntToPointerCast "int-to-pointer-cast",
        Multichar "multichar",
        Overflow "overflow",
        PointerToIntCast "pointer-to-int-cast",
        Pragmas "pragmas",
        ReturnLocalAddr "return-local-addr",
        ReturnMismatch "return-mismatch",
        ShiftCountNegative "shift-count-negative",
        ShiftCountOverflow "shift-count-overflow",
        SizeofArrayArgument "sizeof-array-argument",
        SwitchOutsideRange "switch-outside-range",
        UnusedResult "unused-result",
        Varargs "varargs",
    }
    All {
        Address "address",
        ArrayBounds "array-bounds",
        CharSubscripts "char-subscripts",
        Format "format",
        FormatExtraArgs "format-extra-args",
        Main "main",
        MissingBraces "missing-braces",
        Parentheses "parentheses",
        PointerSign "pointer-sign",
        ReturnType "return-type",
        Switch "switch",
        Uninitialized "uninitialized",
        UnknownPragmas "unknown-pragmas",
    }
    Unused {
        UnusedButSetVariable "unused-but-set-variable",
        UnusedFunction "unused-function",
        UnusedLabel "unused-label",
        UnusedValue "unused-value",
        UnusedVariable "unused-variable",
    }
    Extra {
        EmptyBody "empty-body",
        ImplicitFallthrough "implicit-fallthrough",
        SignCompare "sign-compare",
        UnusedParameter "unused-parameter",
    }
    Pedantic {
        Pedantic "pedantic",
        PointerArith "pointer-arith",
    }
    Explicit {
        DeclarationAfterStatement "declaration-after-statement",
        MissingPrototypes "missing-prototypes",
        OldStyleDefinition "old-style-definition",
        Shadow "shadow",
        StrictPrototypes "strict-prototypes",
        Undef "undef",
        Vla "vla",
    }
}

impl Warning {
    /// What follows `-W`. Empty for [`Warning::Other`], which only `-w` turns off.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    const fn bit(self) -> Set {
        1 << self as u32
    }
}

type Set = u128;
const _: () = assert!(TABLE.len() <= Set::BITS as usize);

fn members(belongs: impl Fn(&str, Group) -> bool) -> Set {
    TABLE.iter().filter(|(_, name, group)| belongs(name, *group)).fold(0, |set, row| set | row.0.bit())
}

/// The warnings that a `-W` name stands for, and whether it is a group's name.
fn named(name: &str) -> (Set, bool) {
    let group = match name {
        "all" => members(|_, group| matches!(group, Group::All | Group::Unused)),
        "extra" => members(|_, group| group == Group::Extra),
        "unused" => members(|_, group| group == Group::Unused),
        "pedantic" => members(|_, group| group == Group::Pedantic),
        "implicit" => Warning::ImplicitInt.bit() | Warning::ImplicitFunctionDeclaration.bit(),
        _ => return (members(|own, _| !own.is_empty() && own == name), false),
    };
    (group, true)
}

/// What an option or a diagnostic pragma asks for a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// `-Wno-NAME`, or `ignored`.
    Off,
    /// `-WNAME`.
    On,
    /// `-Werror=NAME`, or `error`.
    Error,
    /// `-Wno-error=NAME`.
    NotError,
    /// The pragma's `warning`.
    OnlyWarning,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    enabled: Set,
    /// Set by their own name, so that a group leaves them alone whatever the order.
    chosen: Set,
    errors: Set,
    not_errors: Set,
    /// `-w`.
    pub silent: bool,
    /// `-Werror`.
    pub all_errors: bool,
    /// `-pedantic-errors`.
    pub pedantic_errors: bool,
    /// `-fpermissive`.
    pub permissive: bool,
    /// `-Wsystem-headers`.
    pub system_headers: bool,
    /// `-fmax-errors`; 0 for no limit.
    pub max_errors: u32,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            enabled: members(|_, group| group == Group::Default),
            chosen: 0,
            errors: 0,
            not_errors: 0,
            silent: false,
            all_errors: false,
            pedantic_errors: false,
            permissive: false,
            system_headers: false,
            max_errors: 100,
        }
    }
}

impl Policy {
    /// Applies a setting to a warning or group, named without `-W`. Returns whether we have such a warning.
    pub fn set(&mut self, name: &str, setting: Setting) -> bool {
        let (name, setting) = match name.split_once('=') {
            Some((name, "0")) if setting == Setting::On => (name, Setting::Off),
            Some((name, _level)) => (name, setting),
            None => (name, setting),
        };
        let (all, is_group) = named(name);
        let set = if is_group { all & !self.chosen } else { all };
        if !is_group && setting != Setting::NotError {
            self.chosen |= set;
        }
        match setting {
            Setting::Off => self.enabled &= !set,
            Setting::NotError => {}
            Setting::On | Setting::Error | Setting::OnlyWarning => self.enabled |= set,
        }
        match setting {
            Setting::Error => (self.errors, self.not_errors) = (self.errors | all, self.not_errors & !all),
            Setting::NotError | Setting::OnlyWarning => {
                (self.errors, self.not_errors) = (self.errors & !all, self.not_errors | all);
            }
            Setting::On | Setting::Off => {}
        }
        all != 0
    }

    #[inline]
    pub fn is_enabled(&self, warning: Warning) -> bool {
        self.enabled & warning.bit() != 0
    }

    /// Whether `-Werror=` (true) or `-Wno-error=` (false) named this warning.
    pub fn error_choice(&self, warning: Warning) -> Option<bool> {
        ((self.errors | self.not_errors) & warning.bit() != 0).then_some(self.errors & warning.bit() != 0)
    }
}
