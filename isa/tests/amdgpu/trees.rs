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
