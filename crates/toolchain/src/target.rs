//! The one place that knows each target by name.

use base::DataLayout;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    X86_64,
}

/// What the toolchain needs to know of a target and its system, beyond what the target's crate says.
pub struct Facts {
    /// As Debian spells it, which also names the target's own folders.
    pub triple: &'static str,
    pub layout: DataLayout,
    pub(crate) macros: &'static [(&'static str, &'static str)],
    pub(crate) include_dirs: &'static [&'static str],
    pub(crate) library_dirs: &'static [&'static str],
}

const X86_64: Facts = Facts {
    triple: "x86_64-linux-gnu",
    layout: DataLayout::LP64,
    // `__SSE2__` and its kin promise intrinsics headers, so they are left out.
    macros: &[
        ("__x86_64__", "1"),
        ("__x86_64", "1"),
        ("__amd64__", "1"),
        ("__amd64", "1"),
        ("__code_model_small__", "1"),
        ("__SSE_MATH__", "1"),
        ("__SSE2_MATH__", "1"),
        ("__SIZEOF_FLOAT80__", "16"),
        ("__SIZEOF_FLOAT128__", "16"),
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

impl Target {
    /// Takes a machine's name or a whole triple.
    pub fn named(name: &str) -> Option<Target> {
        match name {
            "x86-64" | "x86_64" | "amd64" => Some(Target::X86_64),
            _ if name.starts_with("x86_64-") && name.contains("linux") => Some(Target::X86_64),
            _ => None,
        }
    }

    pub fn facts(self) -> &'static Facts {
        match self {
            Target::X86_64 => &X86_64,
        }
    }
}
