//! What the manual knows of AMDGPU. The server's tests read the rest from its pages.

use std::sync::Arc;

use super::codec;
use super::fixtures::{AMDGPU_19, Fixture, SMALL_AMDGPU_SOURCE, llvm, own};
use crate::Codec;
use crate::manual::Manual;

/// As in LLVM 19, one buffer record has no predicate, and both kinds of image share a base class.
const GFX12: &str = r#"
    def FeatureGFX12 : SubtargetFeature<"gfx12", rdna>;
    def gfx1200 : Processor<[FeatureGFX12]>;
    def isGFX12 : Predicate<(all_of FeatureGFX12)>;

    class Plain<string name, bits<6> format, bits<8> op> : InstSI<isGFX12, 4, name, (outs), (ins)> {
      string DecoderNamespace = "GFX12";
      let Inst{31-26} = format;
      let Inst{21-14} = op;
    }
    class VIMAGE_VSAMPLE_Common;
    class VIMAGEe : VIMAGE_VSAMPLE_Common;
    class VSAMPLEe : VIMAGE_VSAMPLE_Common;
    def IMAGE_STORE : Plain<"image_store", 0x34, 6>, VIMAGEe;
    def IMAGE_SAMPLE : Plain<"image_sample", 0x39, 27>, VSAMPLEe;
    let Predicates = []<Predicate> in
    def BUFFER_ATOMIC_ADD_VBUFFER_OFFSET_gfx12_format : Plain<"buffer_atomic_add", 0x31, 53>;"#;

fn small() -> Fixture {
    own(&format!("{SMALL_AMDGPU_SOURCE}{GFX12}"))
}

fn manual(fixture: &Fixture) -> Manual {
    Manual::new(Arc::clone(&fixture.isa), Arc::clone(&fixture.records))
}

#[test]
fn a_record_of_gfx12_is_on_no_older_gpu() {
    check_generation(&small());
}

#[test]
fn sampling_has_an_opcode_map_of_its_own() {
    check_image_maps(&small());
}

#[test]
#[ignore = "needs the LLVM 21 tree"]
fn a_record_of_gfx9_is_on_no_later_gpu_in_llvm_21() {
    let isa = llvm(21, "AMDGPU/AMDGPU").isa;
    for (record, cpu) in [("V_PK_SUB_U16_vi", "gfx900"), ("V_MUL_LEGACY_F32_e64_gfx90a", "gfx90a")]
    {
        let cpus = isa.find(record).unwrap().cpus();
        assert!(cpus.contains(&cpu) && !cpus.contains(&"gfx1030"), "{record}: {cpus:?}");
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn generations_and_image_maps_in_llvm_19() {
    check_generation(&AMDGPU_19);
    check_image_maps(&AMDGPU_19);
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn arm_s_cpus_have_their_multiplications_and_conversions() {
    let manual = manual(&llvm(19, "ARM/ARM"));
    for (cpu, word, has) in
        [("arm7tdmi", "mul", true), ("arm7tdmi", "umaal", false), ("cortex-a53", "vcvta", true)]
    {
        let listed = manual.mnemonics_on(&manual.processor(cpu, "").unwrap());
        assert_eq!(listed.iter().any(|it| it.name == word), has, "{word} on {cpu}");
    }
}

fn check_generation(fixture: &Fixture) {
    const RECORD: &str = "BUFFER_ATOMIC_ADD_VBUFFER_OFFSET_gfx12_format";
    let manual = manual(fixture);
    let form_on = |cpu| {
        let processor = manual.processor(cpu, "").unwrap();
        let mnemonic = manual.mnemonic(RECORD).unwrap();
        let (forms, _) = manual.forms(mnemonic, Some(&processor), 0, usize::MAX);
        forms.into_iter().find(|form| form.record == RECORD)
    };
    assert!(form_on("gfx900").is_none() && form_on("gfx1100").is_none());
    let cpus = form_on("gfx1200").unwrap().availability.cpus;
    assert!(!cpus.is_empty() && cpus.iter().all(|cpu| cpu.starts_with("gfx12")), "{cpus:?}");

    // The record's page, its example and the samples agree with the manual.
    assert_eq!(fixture.isa.find(RECORD).unwrap().cpus(), cpus);
    let example = Codec::for_record(Arc::clone(&fixture.isa), RECORD).unwrap();
    assert_eq!((example.cpu(), example.features()), ("gfx1200", ""));
    assert!(codec(&fixture.isa, "gfx900").samples(1, 0).all(|(record, _)| record != RECORD));
}

fn check_image_maps(fixture: &Fixture) {
    let manual = manual(fixture);
    let processor = manual.processor("gfx1200", "").unwrap();
    let opcode_of = |format, mnemonic: &str| {
        let mut runs = manual.opcode_maps(&processor, format).unwrap().remove(0).runs.into_iter();
        runs.find(|run| run.mnemonics.iter().any(|name| name == mnemonic)).map(|run| run.first)
    };
    assert_eq!(opcode_of("VSAMPLE", "image_sample"), Some(27));
    assert_eq!(opcode_of("VIMAGE", "image_sample"), None);
    assert_eq!(opcode_of("VIMAGE", "image_store"), Some(6));
}
