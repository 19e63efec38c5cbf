//! Tells TableGen, generated code and hand-written C++ apart.

use tdgrok_store::FileKind;

use crate::paths::file_name;

const BANNER_BYTES: usize = 2048;
const GENERATOR_MARKS: [&str; 3] = ["TableGen'erated", "Automatically generated", "#ifdef GET_"];

/// Outside a build, a generated file is known by its name and its banner.
pub(super) fn file_kind(path: &str, text: &str, is_in_build: bool) -> FileKind {
    let banner = &text[..text.floor_char_boundary(BANNER_BYTES)];
    let has_banner = || GENERATOR_MARKS.iter().any(|mark| banner.contains(mark));
    if path.ends_with(".td") {
        FileKind::TableGen
    } else if is_in_build || is_build_output(path) && has_banner() {
        FileKind::Generated
    } else {
        FileKind::Cpp
    }
}

/// TableGen's outputs end in `.inc`, except for the enums of intrinsics.
pub(super) fn is_build_output(path: &str) -> bool {
    path.ends_with(".inc") || file_name(path).starts_with("Intrinsics") && path.ends_with(".h")
}
