//! Pages, packed by the thousand into scripts.
//!
//! Neighbouring pages are mostly the same lines of HTML. A shard has each distinct line once, as
//! a piece, and a page is a piece that lists other pieces. The shard is JSON, deflated and in
//! base64, in a script that leaves it on its own element: from `file://` a page may run a script,
//! but not fetch.
//!
//! Each kind of page has its own shards, in order of key, and an index of their first keys.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::layout::Page;
use crate::markup::Markup;

const SCRIPT: [&str; 2] = ["document.currentScript.dataset.packed = \"", "\";\n"];
/// Stands for a part of a page that is packed separately. No escaped text can look like it.
const HOLE: &str = "<!---->";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PageKind {
    Record,
    Symbol,
    Choice,
    /// A register or a node of a manual.
    Topic,
}

/// An index into [`Shard::pieces`].
pub(super) type PieceId = usize;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Piece {
    Html(Arc<str>),
    /// These earlier pieces follow one another.
    Joined(Vec<PieceId>),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Shard {
    pub(super) pieces: Vec<Piece>,
    /// Each page's key leads to its title and its content.
    pub(super) pages: BTreeMap<String, (String, PieceId)>,
    #[serde(skip)]
    lines: FxHashMap<Arc<str>, PieceId>,
}

impl PageKind {
    pub(super) const ALL: [PageKind; 4] =
        [PageKind::Record, PageKind::Symbol, PageKind::Choice, PageKind::Topic];

    /// It names both the folder of the shards and the parameter that holds a key.
    pub(super) fn name(self) -> &'static str {
        match self {
            PageKind::Record => "record",
            PageKind::Symbol => "symbol",
            PageKind::Choice => "choice",
            PageKind::Topic => "topic",
        }
    }

    pub(super) fn index_path(self) -> String {
        format!("data/{}/index.js", self.name())
    }

    pub(super) fn shard_path(self, number: usize) -> String {
        format!("data/{}/{number}.js", self.name())
    }
}

impl Shard {
    pub(super) fn hole() -> Markup {
        let mut hole = Markup::default();
        hole.tag(HOLE);
        hole
    }

    pub(super) fn add_page(&mut self, key: &str, page: Page, fillers: &[PieceId]) {
        let parts = self.add_parts(&page.body.into_string());
        let content = self.join(interleave(&parts, fillers));
        self.pages.insert(key.to_owned(), (page.title, content));
    }

    /// Adds a piece for each part of `html` between its holes.
    pub(super) fn add_parts(&mut self, html: &str) -> Vec<PieceId> {
        html.split(HOLE).map(|part| self.add(part)).collect()
    }

    pub(super) fn add(&mut self, html: &str) -> PieceId {
        let lines = html.split_inclusive('\n').map(|line| self.add_line(line)).collect();
        self.join(lines)
    }

    pub(super) fn join(&mut self, pieces: Vec<PieceId>) -> PieceId {
        if let [only] = pieces[..] {
            return only;
        }
        self.pieces.push(Piece::Joined(pieces));
        self.pieces.len() - 1
    }

    fn add_line(&mut self, line: &str) -> PieceId {
        if let Some(&known) = self.lines.get(line) {
            return known;
        }
        let (line, id) = (Arc::<str>::from(line), self.pieces.len());
        self.pieces.push(Piece::Html(Arc::clone(&line)));
        self.lines.insert(line, id);
        id
    }
}

/// Compares as JavaScript's `<` does, since the script searches an index with that.
pub(super) fn script_order(left: &str, right: &str) -> std::cmp::Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

/// Puts a filler in each hole between the parts of some HTML.
pub(super) fn interleave(parts: &[PieceId], fillers: &[PieceId]) -> Vec<PieceId> {
    assert_eq!(parts.len(), fillers.len() + 1, "each hole has one filler");
    let pairs = fillers.iter().zip(&parts[1..]).flat_map(|(&filler, &part)| [filler, part]);
    parts[..1].iter().copied().chain(pairs).collect()
}

pub(super) fn to_script(data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("every key is a string");
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    let deflated = encoder.write_all(&json).and_then(|()| encoder.finish());
    let [before, after] = SCRIPT;
    [before, &BASE64.encode(deflated.expect("a vector takes any write")), after].concat()
}

/// Gives `None` if the script is not one of [`to_script`]'s.
pub(super) fn from_script<T: DeserializeOwned>(script: &str) -> Option<T> {
    let [before, after] = SCRIPT;
    let deflated = BASE64.decode(script.strip_prefix(before)?.strip_suffix(after)?).ok()?;
    serde_json::from_str(&std::io::read_to_string(ZlibDecoder::new(&deflated[..])).ok()?).ok()
}
