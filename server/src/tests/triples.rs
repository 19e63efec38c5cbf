//! Triples, modes and syntaxes, over the API and in the workbench.

use serde_json::json;

use super::site::{BASE, Site};

const API: &str = "/api/v1/projects/p";

fn site() -> Site {
    Site::of(&[
        ("base/Target.td", BASE),
        ("arm.td", include_str!("../../../isa/src/tests/arm.td")),
        ("riscv.td", include_str!("../../../isa/src/tests/riscv.td")),
        ("x86.td", include_str!("../../../isa/src/tests/x86.td")),
    ])
}

#[test]
fn the_api_takes_a_triple_in_place_of_a_target() {
    let site = site();
    let first = |query: &str| site.json(&format!("{API}/{query}"))["instructions"][0].take();
    assert_eq!(first("encode?triple=arm&text=adds r1, %23200")["bytes"], "c8 10 91 e2");
    assert_eq!(first("encode?triple=thumb-none-eabi&text=adds r1, %23200")["bytes"], "c8 31");
    assert_eq!(first("decode?target=X86&bytes=01 08")["text"], "addl %ecx, (%rax)");
    assert_eq!(first("decode?triple=i686&bytes=01 08")["text"], "addl %ecx, (%eax)");

    let request = json!({"triple": "i686", "syntax": "intel", "bytes": "01 08"});
    let reply = site.post(&format!("{API}/decode"), request).expect(200).json();
    assert_eq!(reply["instructions"][0]["text"], "add dword ptr [eax], ecx");
}

#[test]
fn a_bad_choice_has_its_status() {
    let site = site();
    for (choice, status, cause) in [
        ("cpu=generic", 400, "give a `target` or a `triple`"),
        ("triple=thmub", 404, "try thumb"),
        ("target=X86&triple=thumb", 400, "is for ARM, not for X86"),
        ("target=X86&syntax=masm", 404, "X86 has no syntax `masm`"),
        ("target=ARM&syntax=intel", 400, "only one syntax"),
    ] {
        site.get(&format!("{API}/decode?{choice}&bytes=00")).problem(status, cause);
    }
}

#[test]
fn the_workbench_has_a_menu_only_where_there_is_a_choice() {
    let site = site();
    for (choice, modes, syntaxes) in [
        ("target=X86", &["64-bit", "32-bit", "16-bit"][..], &["AT&T", "Intel"][..]),
        ("target=ARM", &["ARM", "Thumb"], &[]),
        ("target=RISCV", &[], &[]),
        ("triple=riscv64", &["default", "riscv64"], &[]),
    ] {
        let page = site.page(&format!("/workbench/p?{choice}"));
        assert_eq!(page.texts("[name=triple] option"), modes);
        assert_eq!(page.texts("[name=syntax] option"), syntaxes);
        assert_eq!(page.select(".instruction:not(.failure)").len(), 1, "{choice}");
    }
}

#[test]
fn a_flip_keeps_the_mode_and_the_syntax_and_another_target_drops_them() {
    let site = site();
    let view = "/workbench/p?target=X86&triple=i386&syntax=intel";
    let reply = site.get(&format!("{view}&bytes=01 08&flip=8")).expect(303);
    let page = site.page(reply.header("location"));
    assert_eq!(
        page.texts("[name=triple] [selected], [name=syntax] [selected]"),
        ["32-bit", "Intel"]
    );
    assert_eq!(page.texts(".instruction h2"), ["add dword ptr [ecx], ecx"]);

    let reply = site.get(&format!("{}&was=X86&text=nop", view.replace("X86", "ARM"))).expect(303);
    assert_eq!(reply.header("location"), "/workbench/p?target=ARM&text=nop");
}

#[test]
fn the_manual_opens_an_example_in_its_mode() {
    let site = site();
    let page = site.click(&site.page("/manual/p/ARM/instructions/it"), "main a", "Try it");
    assert_eq!(page.text("[name=triple] [selected]"), "Thumb");
    assert_eq!(page.attributes("[name=features]", "value"), [""]);
    page.assert_has(".instruction:not(.failure)", "t2IT");
}
