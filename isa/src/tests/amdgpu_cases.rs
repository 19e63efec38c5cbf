//! The encodings and questions that define the product. They hold for the miniature and for LLVM
//! 19.

use std::sync::Arc;

use super::codec;
use super::fixtures::{AMDGPU_19, SMALL_AMDGPU};
use crate::Isa;

macro_rules! on_both {
    ($($case:ident),*) => {$(
        mod $case {
            #[test]
            fn miniature() {
                super::$case(&super::SMALL_AMDGPU);
            }

            #[test]
            #[ignore = "needs the LLVM 19 tree"]
            fn llvm_19() {
                super::$case(&super::AMDGPU_19.isa);
            }
        }
    )*};
}

on_both!(
    hardware_registers,
    flat_atomic,
    choice_of_encoding,
    two_literals,
    missing_feature,
    stray_bits
);

fn hardware_registers(isa: &Arc<Isa>) {
    let read = "s_getreg_b32 s2, hwreg(HW_REG_MODE)";
    codec(isa, "tahiti").check(read, "01 f8 02 b9");
    codec(isa, "gfx900").check(read, "01 f8 82 b8");
    let gpu = codec(isa, "gfx1030");
    gpu.check(read, "01 f8 02 b9");
    gpu.check("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "01 09 80 ba 03 00 00 00");

    let decoded = gpu.decoded("01 f8 02 b9");
    assert_eq!(decoded.record, "S_GETREG_B32_gfx10");
    assert_eq!((decoded.fields["sdst"], decoded.fields["simm16"]), (2, 63489));
}

fn flat_atomic(isa: &Arc<Isa>) {
    codec(isa, "gfx900")
        .check("flat_atomic_add v0, v[1:2], v3 offset:16 glc slc", "10 00 0b dd 01 03 00 00");
}

fn choice_of_encoding(isa: &Arc<Isa>) {
    let gpu = codec(isa, "gfx1100");
    gpu.check_spelling("v_add_f32 v0, 1.0, v1", "v_add_f32_e32 v0, 1.0, v1", "f2 02 00 06");
    gpu.check_spelling(
        "V_ADD_F32 v0, -|v1|, 0.1",
        "v_add_f32_e64 v0, -|v1|, 0x3dcccccd",
        "00 01 03 d5 01 ff 01 20 cd cc cc 3d",
    );
}

fn two_literals(isa: &Arc<Isa>) {
    let gpu = codec(isa, "gfx1100");
    gpu.check_refused(
        "v_fmaak_f32 v3, 0x12345678, v9, -1",
        "two different literals, 0x12345678 and 0xffffffff: an instruction has room for only one",
    );
    gpu.check("v_fmaak_f32 v3, 0x12345678, v9, 0x12345678", "ff 12 06 5a 78 56 34 12");
}

fn missing_feature(isa: &Arc<Isa>) {
    let (text, bytes) = ("v_lshl_add_u64 v[0:1], v[2:3], v1, v[4:5]", "00 00 08 d2 02 03 12 04");
    codec(isa, "gfx942").check(text, bytes);
    let gpu = codec(isa, "gfx90a");
    for error in [
        gpu.decode("00 00 08 d2 02 03 11 04").failures.remove(0).error,
        gpu.check_refused(text, "needs"),
    ] {
        let miss = &error.near_misses[0];
        assert_eq!(miss.text.as_deref(), Some("v_lshl_add_u64"));
        assert_eq!(miss.needs, ["isGFX940Plus"]);
        assert!(miss.cpus.contains(&"gfx942".to_owned()), "{miss:?}");
    }
}

fn stray_bits(isa: &Arc<Isa>) {
    let strays = |cpu, bytes, text| {
        let decoded = codec(isa, cpu).decoded(bytes);
        assert_eq!(decoded.text, text);
        assert!(
            decoded.notes.iter().any(|note| note.contains("other bytes")),
            "{:?}",
            decoded.notes
        );
        decoded.stray_bits.iter().map(|stray| (stray.high, stray.low)).collect::<Vec<_>>()
    };
    assert_eq!(
        strays("gfx1100", "00 78 13 d6 01 05 0e 04", "v_fma_f32 v0, v1, v2, v3"),
        [(14, 11)]
    );
    assert_eq!(
        strays("gfx1010", "0b 00 61 d7 01 40 2d 04", "v_writelane_b32 v11, s1, 32"),
        [(58, 50)]
    );
}
