//! The one place that knows each target by name.

use base::DataLayout;
use base::layout::{FloatFormat, Scalar, VaList};

/// A target's crate, as the stages see it: the code generator's view, joined to the assembler's and to lowering's.
pub trait Machine: codegen::Target<Inst: Send> + Copy + Send + Sync {
    type Isa: asm::Isa<Inst = Self::Inst> + 'static;

    const ABI: &dyn ir::abi::Abi;
}

macro_rules! machines {
    ($($machine:ty = $abi:expr, $isa:ty;)*) => {$(
        impl Machine for $machine {
            type Isa = $isa;

            const ABI: &dyn ir::abi::Abi = &$abi;
        }
    )*};
}

machines! {
    x86::X86_64 = x86::generate::SystemV::<true>, x86::X86;
    x86::I386 = x86::generate::SystemV::<false>, x86::X86;
    arm::generate::Aapcs = arm::generate::Aapcs, arm::Arm;
    sparc::generate::SystemV = sparc::generate::SystemV, sparc::Sparc;
    ulm::generate::Course = ulm::generate::Course, ulm::Ulm;
    larc::generate::Course = larc::generate::Course, larc::Larc;
}

/// One for each machine. Where a text file could be in either format, Larc's is the stricter and so comes first.
pub fn disassemblers() -> [asm::Disassembler; 6] {
    [
        x86::DISASSEMBLERS[0],
        x86::DISASSEMBLERS[1],
        arm::DISASSEMBLER,
        sparc::DISASSEMBLER,
        larc::DISASSEMBLER,
        ulm::DISASSEMBLER,
    ]
}

/// Work that is written once for all machines.
pub trait ForMachine {
    type Output;

    fn run<M: Machine>(self, machine: M::Isa) -> Self::Output;
}

/// The second syntax is Intel's on x86, and larcsim's on Larc.
pub fn dispatch<W: ForMachine>(target: Target, second_syntax: bool, work: W) -> W::Output {
    let syntax = if second_syntax { x86::Syntax::Intel } else { x86::Syntax::Att };
    match target {
        Target::X86_64 => work.run::<x86::X86_64>(x86::X86::new(x86::Mode::Bits64, syntax)),
        Target::I386 => work.run::<x86::I386>(x86::X86::new(x86::Mode::Bits32, syntax)),
        Target::Arm => work.run::<arm::generate::Aapcs>(arm::Arm),
        Target::Sparc => work.run::<sparc::generate::SystemV>(sparc::Sparc),
        Target::Ulm => work.run::<ulm::generate::Course>(ulm::Ulm),
        Target::Larc => work.run::<larc::generate::Course>(larc::Larc { reads_larcsim: second_syntax }),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    X86_64,
    I386,
    Arm,
    Sparc,
    Ulm,
    Larc,
}

/// What the toolchain needs to know of a target and its system, beyond what the target's crate says.
pub struct Facts {
    /// As `--target` and qemu spell it.
    pub name: &'static str,
    /// Options that ask for what the target has anyway.
    pub implied_options: &'static [&'static str],
    /// As Debian spells it, which also names the target's own folders.
    pub triple: &'static str,
    /// Its source language is simple C, so it has no run-time library either.
    pub takes_simple_c: bool,
    /// The `-m` options of its own, and what each chooses.
    pub choices: &'static [(&'static str, Choice)],
    pub layout: DataLayout,
    pub simulator: sim::Start,
    pub macros: &'static [(&'static str, &'static str)],
    /// Options, and the macros that each of them defines.
    extensions: &'static [(&'static str, &'static [&'static str])],
    pub include_dirs: &'static [&'static str],
    pub library_dirs: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    SecondSyntax,
    SmallModel(bool),
}

/// What every target's operating system defines.
pub const SYSTEM_MACROS: [(&str, &str); 12] = [
    ("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1", "1"),
    ("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2", "1"),
    ("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4", "1"),
    ("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8", "1"),
    ("__ELF__", "1"),
    ("__gnu_linux__", "1"),
    ("__linux__", "1"),
    ("__linux", "1"),
    ("linux", "1"),
    ("__unix__", "1"),
    ("__unix", "1"),
    ("unix", "1"),
];

const X86_64: Facts = Facts {
    name: "x86_64",
    implied_options: &[],
    triple: "x86_64-linux-gnu",
    takes_simple_c: false,
    choices: &[],
    layout: DataLayout::LP64,
    simulator: x86::simulate::START_64,
    macros: &[
        ("__x86_64__", "1"),
        ("__x86_64", "1"),
        ("__amd64__", "1"),
        ("__amd64", "1"),
        ("__code_model_small__", "1"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
        ("__SSE__", "1"),
        ("__SSE2__", "1"),
        ("__SSE_MATH__", "1"),
        ("__SSE2_MATH__", "1"),
        ("__SIZEOF_FLOAT80__", "16"),
        ("__SIZEOF_FLOAT128__", "16"),
    ],
    extensions: &[
        ("-msse3 -march=nocona", &["__SSE3__"]),
        ("-mssse3 -march=core2", &["__SSE3__", "__SSSE3__"]),
        ("-msse4.1", &["__SSE3__", "__SSSE3__", "__SSE4_1__"]),
        (
            "-msse4 -msse4.2 -march=x86-64-v2 -march=nehalem",
            &["__SSE3__", "__SSSE3__", "__SSE4_1__", "__SSE4_2__", "__POPCNT__", "__CRC32__"],
        ),
        (
            "-march=x86-64-v3 -march=x86-64-v4 -march=haswell",
            &[
                "__SSE3__",
                "__SSSE3__",
                "__SSE4_1__",
                "__SSE4_2__",
                "__POPCNT__",
                "__CRC32__",
                "__BMI__",
                "__BMI2__",
                "__LZCNT__",
            ],
        ),
        ("-maes", &["__AES__"]),
        ("-mbmi", &["__BMI__"]),
        ("-mbmi2", &["__BMI2__"]),
        ("-mcrc32", &["__CRC32__"]),
        ("-mlzcnt", &["__LZCNT__"]),
        ("-mpclmul", &["__PCLMUL__"]),
        ("-mpopcnt", &["__POPCNT__"]),
    ],
    include_dirs: &["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"],
    library_dirs: &[
        "/usr/lib/x86_64-linux-gnu",
        "/lib/x86_64-linux-gnu",
        "/usr/lib64",
        "/lib64",
        "/usr/local/lib",
        "/usr/lib",
        "/lib",
    ],
};

const I386: Facts = Facts {
    name: "i386",
    implied_options: &[],
    triple: "i386-linux-gnu",
    takes_simple_c: false,
    choices: &[],
    simulator: x86::simulate::START_32,
    layout: DataLayout {
        long_long: Scalar { size: 8, align: 4 },
        double: Scalar { size: 8, align: 4 },
        long_double: Scalar { size: 12, align: 4 },
        long_double_format: FloatFormat::X87,
        max_align: 16,
        has_float128: true,
        only_declares_float128: true,
        has_vector_registers: true,
        ..DataLayout::ILP32
    },
    macros: &[
        ("__i386__", "1"),
        ("__i386", "1"),
        ("i386", "1"),
        ("__i686__", "1"),
        ("__ILP32__", "1"),
        ("_ILP32", "1"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
        ("__SSE_MATH__", "1"),
        ("__SSE2_MATH__", "1"),
    ],
    extensions: &[],
    include_dirs: &[],
    library_dirs: &[],
};

const ARM: Facts = Facts {
    name: "arm",
    implied_options: &["-marm", "-mfloat-abi=hard", "-mfpu=vfpv3", "-mfpu=vfpv3-d16", "-mlittle-endian"],
    triple: "arm-linux-gnueabihf",
    simulator: arm::simulate::START,
    layout: DataLayout {
        char_is_signed: false,
        wchar_is_signed: false,
        unnamed_bit_fields_align: true,
        ..DataLayout::ILP32
    },
    macros: &[
        ("__arm__", "1"),
        ("__ARMEL__", "1"),
        ("__ARM_32BIT_STATE", "1"),
        ("__ARM_ARCH", "7"),
        ("__ARM_ARCH_7A__", "1"),
        ("__ARM_ARCH_ISA_ARM", "1"),
        ("__ARM_ARCH_PROFILE", "65"),
        ("__ARM_EABI__", "1"),
        ("__ARM_FEATURE_UNALIGNED", "1"),
        ("__ARM_FP", "12"),
        ("__ARM_PCS_VFP", "1"),
        ("__VFP_FP__", "1"),
    ],
    ..I386
};

const SPARC: Facts = Facts {
    name: "sparc",
    implied_options: &["-mcpu=v8", "-mv8", "-mfpu", "-mhard-float"],
    triple: "sparc-linux-gnu",
    simulator: sparc::simulate::START,
    layout: DataLayout {
        big_endian: true,
        long_double: Scalar { size: 16, align: 8 },
        long_double_format: FloatFormat::Quad,
        has_float128: true,
        ..DataLayout::ILP32
    },
    macros: &[
        ("__sparc__", "1"),
        ("__sparc", "1"),
        ("sparc", "1"),
        ("__sparc_v8__", "1"),
        ("__LONG_DOUBLE_128__", "1"),
    ],
    ..I386
};

const ULM: Facts = Facts {
    name: "ulm",
    implied_options: &["-msoft-float"],
    triple: "ulm-none",
    choices: &[("-mcmodel=small", Choice::SmallModel(true)), ("-mcmodel=large", Choice::SmallModel(false))],
    layout: DataLayout {
        big_endian: true,
        char_is_signed: false,
        long_double: Scalar::natural(8),
        long_double_format: FloatFormat::Double,
        has_float128: false,
        large_array_align: 1,
        va_list: VaList::Pointer,
        has_vector_registers: false,
        has_costly_calls: true,
        widens_arguments: false,
        has_threads: false,
        ..DataLayout::LP64
    },
    macros: &[("__ulm__", "1"), ("__ULM__", "1")],
    simulator: ulm::simulate::START,
    ..I386
};

const LARC: Facts = Facts {
    name: "larc",
    triple: "larc-none",
    takes_simple_c: true,
    choices: &[("-masm=larcsim", Choice::SecondSyntax)],
    layout: DataLayout { big_endian: true, int: Scalar::natural(2), ..DataLayout::ILP32 },
    macros: &[("__larc__", "1")],
    simulator: larc::simulate::START,
    ..I386
};

impl Target {
    pub const ALL: [Target; 6] = [Target::X86_64, Target::I386, Target::Arm, Target::Sparc, Target::Ulm, Target::Larc];

    /// The target as the linker sees it.
    pub fn machine(self) -> &'static link::Machine {
        struct Ask;
        impl ForMachine for Ask {
            type Output = &'static link::Machine;

            fn run<M: Machine>(self, isa: M::Isa) -> Self::Output {
                asm::Isa::facts(&isa).machine
            }
        }
        dispatch(self, false, Ask)
    }

    /// Whether it has no operating system, and files of its own kind.
    pub fn is_bare(self) -> bool {
        self.machine().bare.is_some()
    }

    /// Whether programs for it run on this system, and so can use its libraries and be position-independent.
    pub fn is_native(self) -> bool {
        !self.facts().library_dirs.is_empty()
    }

    /// How Debian's cross packages name it, if `--sysroot` can give it glibc.
    pub fn cross_triple(self) -> Option<&'static str> {
        match self {
            Target::I386 => Some("i686-linux-gnu"),
            Target::Arm => Some(ARM.triple),
            _ => None,
        }
    }

    /// Whether this computer can run its programs without a simulator.
    pub fn runs_here(self) -> bool {
        cfg!(all(target_os = "linux", target_arch = "x86_64")) && matches!(self, Target::X86_64 | Target::I386)
    }

    /// What `-m32` or `-m64` makes of it, if anything.
    pub fn with_word_bits(self, bits: u8) -> Option<Target> {
        match (self, bits) {
            (Target::X86_64, 32) => Some(Target::I386),
            _ => (self.facts().layout.pointer.size * 8 == bits).then_some(self),
        }
    }

    /// Takes a machine's name or a whole triple.
    pub fn named(name: &str) -> Option<Target> {
        let (machine, system) = name.split_once('-').filter(|_| name != "x86-64").unwrap_or((name, "linux"));
        match machine {
            "ulm" if name == machine || system == "none" => Some(Target::Ulm),
            "larc" if name == machine || system == "none" => Some(Target::Larc),
            _ if !system.contains("linux") => None,
            "x86-64" | "x86_64" | "amd64" => Some(Target::X86_64),
            "i386" | "i486" | "i586" | "i686" => Some(Target::I386),
            "arm" | "armv7" | "armv7a" | "armv7l" if !system.ends_with("eabi") => Some(Target::Arm),
            "sparc" | "sparcv8" => Some(Target::Sparc),
            _ => None,
        }
    }

    /// The macros that an `-m` option defines, if it turns on instructions that we have intrinsics for.
    pub fn extension_macros(self, option: &str) -> Option<&'static [&'static str]> {
        self.facts()
            .extensions
            .iter()
            .find(|(options, _)| options.split(' ').any(|known| known == option))
            .map(|row| row.1)
    }

    pub fn facts(self) -> &'static Facts {
        match self {
            Target::X86_64 => &X86_64,
            Target::I386 => &I386,
            Target::Arm => &ARM,
            Target::Sparc => &SPARC,
            Target::Ulm => &ULM,
            Target::Larc => &LARC,
        }
    }
}
