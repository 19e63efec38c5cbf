//! LLVM's own records. `cargo xtask conformance` compares them all with llvm-mc.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use tdgrok_isa::Isa;

use crate::{Gpu, build};

pub(crate) static LLVM_19: LazyLock<Arc<Isa>> = LazyLock::new(|| load(19));

fn load(release: u32) -> Arc<Isa> {
    let default = || std::env::home_dir().unwrap().join(".cache/tdgrok/corpus");
    let corpus = std::env::var_os("TDGROK_CORPUS").map_or_else(default, PathBuf::from);
    let llvm = corpus.join(format!("llvm-{release}/llvm"));
    let folder = llvm.join("lib/Target/AMDGPU");
    let source =
        std::fs::read_to_string(folder.join("AMDGPU.td")).expect("the tree should be unpacked");
    build(&source, &[&folder, &llvm.join("include")], release)
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn a_lane_mask_of_the_other_wave_size_is_named() {
    Gpu::new(&LLVM_19, "gfx1100").check_refusal(
        "v_cmp_eq_u32 vcc, v1, 0",
        "vcc is a mask of 64 lanes, but a wave has 32 here: use a register as wide as vcc_lo, \
         or the feature +wavefrontsize64",
    );
}

#[test]
#[ignore = "needs the LLVM 21 tree"]
fn formats_size_the_sources_of_a_matrix_product() {
    let gpu = Gpu::new(&load(21), "gfx950");
    gpu.check(
        "v_mfma_f32_32x32x64_f8f6f4 a[38:53], v[68:73], a[226:233], a[6:21] cbsz:3",
        "26 83 ae d3 44 c5 1b 14",
    );
    gpu.check_refusal(
        "v_mfma_f32_32x32x64_f8f6f4 a[38:53], v[68:75], a[226:233], a[6:21] cbsz:3",
        "the formats in cbsz and blgp call for 6 registers in place of v[68:75]",
    );
}

#[test]
#[ignore = "needs the LLVM 10 tree"]
fn hardware_registers_in_llvm_10() {
    let isa = load(10);
    let gpu = Gpu::new(&isa, "gfx900");
    gpu.check("s_getreg_b32 s2, hwreg(HW_REG_MODE)", "01 f8 82 b8");
    gpu.check("s_setreg_b32 hwreg(HW_REG_TRAPSTS, 0, 4), s3", "03 18 03 b9");
    let gpu = Gpu::new(&isa, "gfx1010");
    gpu.check("s_getreg_b32 s2, hwreg(HW_REG_HW_ID)", "04 f8 02 b9");
    gpu.check("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "01 09 80 ba 03 00 00 00");
}
