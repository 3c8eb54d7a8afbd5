//! The compiler's own headers, which are part of the binary.

use crate::File;

macro_rules! embedded {
    ($folder:literal: $($name:literal)*) => {
        /// Where diagnostics and line markers say that the embedded headers are.
        pub const FOLDER: &str = $folder;

        pub fn find(name: &str) -> Option<File<'static>> {
            let (path, text): (_, &[u8]) = match name {
                $($name => (concat!($folder, "/", $name), include_bytes!(concat!("../../../runtime/include/", $name))),)*
                _ => return None,
            };
            Some(File { path, text, identity: (u64::MAX, text.as_ptr() as u64), modified: 0 })
        }
    };
}

embedded! { "<vitric>":
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdnoreturn.h"
    "cpuid.h" "emmintrin.h" "immintrin.h" "mm_malloc.h" "nmmintrin.h" "pmmintrin.h" "popcntintrin.h" "simd-support.h"
    "smmintrin.h" "tmmintrin.h" "wmmintrin.h" "x86intrin.h" "xmmintrin.h"
}

const COMMON: [&str; 16] = [
    "assert.h",
    "ctype.h",
    "errno.h",
    "float.h",
    "limits.h",
    "math.h",
    "signal.h",
    "stdarg.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "time.h",
    "unistd.h",
];

/// What to try when there is no header of this name.
pub fn advice(name: &str) -> Option<String> {
    match name {
        _ if COMMON.contains(&name) => Some("install the C library's headers (on Debian and Ubuntu, libc6-dev)".into()),
        "iostream" | "vector" | "string" | "cstdio" => Some("this is a C++ header, and vitric compiles C".into()),
        "conio.h" | "windows.h" => Some("this header exists only on Windows".into()),
        _ => base::name::closest(name, COMMON).map(|known| format!("did you mean <{known}>?")),
    }
}
