//! The names of a mirror's files.
//!
//! A mirror gets copied to every kind of file system and host. So its names use only characters
//! that need no escape in a URL, none is reserved on Windows, and no two differ only by case.

use rustc_hash::{FxHashMap, FxHashSet};

/// Lists every other file, which is how an export knows an earlier one.
pub(super) const MANIFEST: &str = "tdgrok-mirror.txt";
pub(super) const HOME: &str = "index.html";
pub(super) const SEARCH: &str = "search.html";
pub(super) const NAMES: &str = "data/names.js";
/// Shows the packed page that its query names.
pub(super) const DETAIL: &str = "detail.html";
pub(super) const NEEDS_SERVER: &str = "needs-server.html";
pub(super) const TARGETS: &str = "targets.html";
/// This folder has the page of each dialect.
pub(super) const DIALECTS: &str = "dialects";
pub(super) const LEFT_OUT: &str = "left-out.html";
pub(super) const DIAGNOSTICS: &str = "diagnostics.html";

/// With a number and an extension, this is well within every file system's limit.
const LONGEST_STEM: usize = 100;

/// Hands out paths. Whoever asks first gets the plain name, so ask in a fixed order.
#[derive(Default)]
pub(super) struct PathAllocator {
    /// They are kept in lower case, since some file systems ignore case.
    taken: FxHashSet<String>,
    /// This counts the claims on each plain path, which is also in lower case.
    rivals: FxHashMap<String, usize>,
}

impl PathAllocator {
    /// Gives a path in `folder` that nothing else has, as like `stem` and `extension` as it can be.
    pub(super) fn claim(&mut self, folder: &str, stem: &str, extension: &str) -> String {
        let stem = portable(stem);
        let plain = format!("{folder}/{stem}{extension}");
        let rivals = self.rivals.entry(plain.to_ascii_lowercase()).or_default();
        loop {
            *rivals += 1;
            let path = match *rivals {
                1 => plain.clone(),
                number => format!("{folder}/{stem}-{number}{extension}"),
            };
            if self.taken.insert(path.to_ascii_lowercase()) {
                return path;
            }
        }
    }

    /// Gives a new folder, and the path of its own page.
    pub(super) fn claim_folder(&mut self, parent: &str, name: &str) -> (String, String) {
        let folder = self.claim(parent, name, "");
        let page = self.claim(&folder, "index", ".html");
        (folder, page)
    }
}

pub(super) fn asset(name: &str) -> String {
    format!("assets/{name}")
}

/// What leads from the file at `path` to the top of the mirror.
pub(super) fn path_to_top(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

fn portable(name: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
    let characters = name.chars().map(|it| if is_plain(it) { it } else { '_' });
    let mut name: String = characters.take(LONGEST_STEM).collect();
    // Hosts hide a name that starts with a dot or an underscore. Windows drops a dot at the end.
    if name.is_empty() || name.starts_with(['.', '_']) || is_device(&name) {
        name.insert(0, 'x');
    }
    if name.ends_with('.') {
        name.push('_');
    }
    name
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::PathAllocator;

    #[test]
    fn gives_each_name_a_path_that_any_file_system_keeps_apart() {
        let mut paths = PathAllocator::default();
        for (name, expected) in [
            ("add-2", "m/add-2.html"),
            ("add", "m/add.html"),
            ("ADD", "m/ADD-3.html"),
            ("ld.b32", "m/ld.b32.html"),
            ("a<b", "m/a_b.html"),
            ("a/b", "m/a_b-2.html"),
            ("..", "m/x.._.html"),
            ("", "m/x.html"),
            ("Aux.td", "m/xAux.td.html"),
            ("com1", "m/xcom1.html"),
            ("é", "m/x_.html"),
        ] {
            assert_eq!(paths.claim("m", name, ".html"), expected);
        }
    }
}
