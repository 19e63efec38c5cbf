//! ARM and Thumb share one target, and a feature chooses between them.

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::{Conventions, PostEncoder};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

const CONDITIONS: [&str; 18] = [
    "", "eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
    "le", "al",
];
/// After the first instruction of a block, each has the condition, or else its opposite.
const BLOCKS: [&str; 15] =
    ["", "t", "e", "tt", "te", "et", "ee", "ttt", "tte", "tet", "tee", "ett", "ete", "eet", "eee"];

pub(super) struct Arm;

impl Target for Arm {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("thumb", &["thumb-mode"]), ("arm", &[])],
            default_cpus: &["cortex-a15"],
            byte_order_modes: &[(&["thumb-mode"], LittleUnits(2))],
            post_encoder: Some(PostEncoder { feature: "thumb-mode", apply: move_to_thumb }),
            namespace_modes: &[("Thumb", "thumb-mode"), ("MVE", "thumb-mode")],
            late_namespaces: &["CoProc", "Thumb2CoProc"],
            immediate_prefix: "#",
            comment_markers: &["//", "@", ";"],
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

/// The records of VFP and Neon have ARM's bits. Thumb's differ in the top byte.
fn move_to_thumb(method: &str, bits: &mut [WordBit]) {
    let Some(top_byte) = bits.get_mut(24..32) else { return };
    let (low, nibble) = match method {
        "NEONThumb2DataIPostEncoder" => {
            top_byte.swap(0, 4);
            (0, 0b1111)
        }
        "NEONThumb2V8PostEncoder" => (0, 0b1111),
        "NEONThumb2LoadStorePostEncoder" => (0, 0b1001),
        "NEONThumb2DupPostEncoder" | "VFPThumb2PostEncoder" => (4, 0b1110),
        _ => return,
    };
    for (index, bit) in top_byte[low..low + 4].iter_mut().enumerate() {
        bit.meaning = Meaning::Fixed(nibble >> index & 1 == 1);
    }
}

impl ManualStyle for Arm {
    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        match operand {
            "p" => &CONDITIONS,
            "s" => &["", "s"],
            "vp" => &["", "t", "e"],
            "mask" | "Mk" => &BLOCKS,
            "imod" => &["ie", "id"],
            _ => &[],
        }
    }

    /// The C++ doubles the number of a quad register.
    fn doubts_example(&self, instruction: Instruction, _: &Line, _: &Machine) -> bool {
        instruction.register_classes().any(|class| class.contains("QPR"))
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.name() {
            "MOVsi" => &["asr${s}${p}", "lsl${s}${p}", "lsr${s}${p}", "ror${s}${p}", "rrx${s}${p}"],
            "MOVsr" => &["asr${s}${p}", "lsl${s}${p}", "lsr${s}${p}", "ror${s}${p}"],
            "STMDB_UPD" | "STR_PRE_IMM" => &["push${p}"],
            "LDMIA_UPD" | "LDR_POST_IMM" => &["pop${p}"],
            "t2STMDB_UPD" => &["push${p}.w"],
            "t2LDMIA_UPD" => &["pop${p}.w"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
