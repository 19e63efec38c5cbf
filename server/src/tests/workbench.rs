//! The workbench, as the plain form that it is without script.

use super::site::{Page, Site, demo_line};

const SMALL_RISCV: &str = include_str!("../../../isa/src/tests/riscv.td");

fn with_riscv() -> Site {
    let (base, site) = (super::site::BASE, Site::demo());
    site.publish("rv", &[("Root.td", SMALL_RISCV), ("base/Target.td", base)]);
    site
}

fn pane(page: &Page, id: &str) -> String {
    page.select(id)[0].text().collect()
}

#[test]
fn the_workbench_is_a_plain_form_whose_url_holds_the_view() {
    let site = Site::demo();
    let page = site.page("/workbench/demo?target=Wren&cpu=wren2&text=addi r1, r2, -5%0D%0Ahalt&bytes=stale&from=text");
    assert_eq!(page.select("#bench-bytes")[0].inner_html().lines().next(), Some("03 84 ec ff"));
    assert_eq!(page.text("[name=cpu] [selected]"), "wren2");
    assert_eq!(page.texts(".instruction h2"), ["addi r1, r2, -5", "halt"]);
    let line = demo_line("WrenInstrFormats.td", "let Inst{31-18} = imm;");
    assert_eq!(page.href(".layout a", ""), format!("/xref/demo/WrenInstrFormats.td#{line}"));

    let page = site.page("/workbench/demo?text=stale&bytes=03 84 ec ff&from=bytes");
    assert_eq!(page.text("#bench-text"), "addi r1, r2, -5");
}

#[test]
fn a_bit_of_any_instruction_can_be_flipped() {
    let site = Site::demo();
    let bytes = "03 84 ec ff%0A03 84 ec ff";
    let page = site.page(&format!("/workbench/demo?bytes={bytes}"));
    let bit =
        &page.attributes(".instruction + .instruction [title='Flip bit 11 (rd)']", "value")[0];

    let reply =
        site.get(&format!("/workbench/demo?bytes={bytes}&text=stale&flip={bit}")).expect(303);
    assert_eq!(reply.header("location"), "/workbench/demo?bytes=03+84+ec+ff%0A03+8c+ec+ff");
    assert_eq!(
        site.page(reply.header("location")).texts("h2"),
        ["addi r1, r2, -5", "addi r3, r2, -5"]
    );
    site.get("/workbench/demo?bytes=03 84 ec ff&flip=32").expect(400);
}

#[test]
fn the_workbench_leads_from_a_near_miss_to_a_cpu_that_takes_it() {
    let site = Site::demo();
    let page = site.page("/workbench/demo?cpu=wren1&text=mul r1, r2, r3");
    page.assert_has(".near-miss", "MUL_rr");
    for choice in ["wren2", "+multiply"] {
        site.click(&page, ".near-miss a", choice)
            .assert_has(".instruction:not(.failure)", "MUL_rr");
    }
}

#[test]
fn the_workbench_names_stray_bits() {
    let page = Site::demo().page("/workbench/demo?bytes=01 84 0c 80");
    page.assert_has(".instruction .notice", "ignored");
    assert_eq!(page.select(".run.stray").len(), 1);
}

#[test]
fn a_record_opens_on_the_workbench_with_a_cpu_that_has_it() {
    let site = Site::demo();
    let page = site.click(&site.page("/record/demo/VADD_h"), "main a", "workbench");
    assert_eq!(page.text("[name=cpu] [selected]"), "wren3");
    page.assert_has(".instruction", "VADD_h");
}

#[test]
fn a_click_mends_a_misspelled_mnemonic_on_its_line_alone() {
    let site = Site::demo();
    for (typed, meant) in [("rett", "ret"), ("movv r1, r2", "mov"), ("mull r1, r2, r3", "mul")] {
        let page =
            site.page(&format!("/workbench/demo?cpu=wren1&text=halt // {typed}%0Atop: {typed}"));
        assert_eq!(page.texts("#bench-status .fix")[0], meant);
        let mended = typed.replacen(typed.split(' ').next().unwrap(), meant, 1);
        let page = site.click(&page, "#bench-status .fix", meant);
        assert_eq!(pane(&page, "#bench-text"), format!("halt // {typed}\ntop: {mended}"));
    }
}

#[test]
fn a_fix_keeps_every_line_and_the_features_that_were_typed() {
    let site = Site::demo();
    for lines in [2, 400] {
        let text = format!("{}mul r1, r2, r3 // {}", "halt\n".repeat(lines), "x".repeat(100));
        let query = format!("cpu=wren1&features=%2Bcompact&text={}", text.replace('\n', "%0A"));
        let page = site.page(&format!("/workbench/demo?{query}"));
        assert_eq!(page.texts("#bench-status .fix"), ["+multiply", "wren2", "wren3"]);
        for (fix, features) in
            [("features +multiply", "+compact,+multiply"), ("cpu wren2", "+compact")]
        {
            let request = format!("/workbench/demo?{query}&fix={}", fix.replace('+', "%2B"));
            let page = site.page(site.get(&request).expect(303).header("location"));
            assert_eq!(pane(&page, "#bench-text"), text);
            assert_eq!(page.attributes("[name=features]", "value"), [features]);
            assert!(page.select(".failure").is_empty());
        }
    }
    let page = site
        .page(&format!("/workbench/demo?cpu=wren1&text={}mul r1, r2, r3", "halt%0A".repeat(600)));
    assert_eq!(page.attributes("#bench-status button.fix", "value")[0], "features +multiply");
}

#[test]
fn the_features_that_an_instruction_needs_are_offered_together() {
    let site = Site::of(&[("Root.td", &format!("{}{TWO_NEEDS}", super::site::BASE))]);
    let page = site.page("/workbench/p?bytes=2a");
    assert_eq!(page.texts("#bench-status .fix"), ["-wide,+fast"]);
    site.click(&page, "#bench-status .fix", "-wide").assert_has(".instruction:not(.failure)", "go");
}

const TWO_NEEDS: &str = r#"
def Kite : Target;
def Wide : SubtargetFeature<"wide", "">;
def Fast : SubtargetFeature<"fast", "">;
def : Processor<"k1", [Wide]>;
def GO : Instruction {
  bits<8> Inst = 0x2a; let Size = 1; let AsmString = "go";
  let OutOperandList = (outs); let InOperandList = (ins);
  let Predicates = [Predicate<(all_of (not Wide)), "">, Predicate<(all_of Fast), "">];
}"#;

#[test]
fn a_flip_changes_only_its_own_instruction() {
    let site = Site::demo();
    for (input, before, after) in [
        (
            "text",
            "// head\ntop: halt\nnonsense\naddi r1, r2, -5 // why",
            "// head\ntop: halt\nnonsense\naddi r3, r2, -5 // why",
        ),
        (
            "bytes",
            "0x03,0x84,0xec,0xff // why\n03 84 ec ff",
            "0x03,0x84,0xec,0xff // why\n03 8c ec ff",
        ),
    ] {
        let url = format!("/workbench/demo?source={input}&{input}={}", before.replace('\n', "%0A"));
        let bit = site.page(&url).attributes("[title='Flip bit 11 (rd)']", "value").pop().unwrap();
        let page = site.page(site.get(&format!("{url}&flip={bit}")).expect(303).header("location"));
        assert_eq!(pane(&page, &format!("#bench-{input}")), after);
    }
}

#[test]
fn another_target_keeps_the_input_but_not_the_cpu() {
    let reply = with_riscv().get(
        "/workbench/rv?target=RISCV&was=Wren&cpu=wren2&features=%2Bvector&text=addi a0, a0, 1",
    );
    assert_eq!(
        reply.expect(303).header("location"),
        "/workbench/rv?target=RISCV&text=addi+a0%2C+a0%2C+1"
    );
}

#[test]
fn a_listing_that_reads_otherwise_here_gets_a_note() {
    let site = with_riscv();
    let page = |text: &str| {
        site.page(&format!("/workbench/rv?bytes={text} %23 encoding: [0x13,0x05,0x15,0x00]"))
    };
    assert!(page("addi a0, a0, 1").select(".instruction .notice").is_empty());
    page("addiw a0, a0, 1").assert_has(".instruction .notice", "addiw a0, a0, 1");
}

#[test]
fn an_error_among_many_lines_is_beside_the_input_and_linked() {
    let text = format!("{}nonsense%0A{}", "halt%0A".repeat(30), "halt%0A".repeat(19));
    let page = Site::demo().page(&format!("/workbench/demo?text={text}"));
    page.assert_has("#bench-status", "Line 31: cannot encode `nonsense`".replace('`', "").as_str());
    assert_eq!(page.attributes("#bench-status [data-line]", "data-line"), ["31"]);
    page.assert_has(&page.href("#bench-status a", "Line 31"), "nonsense");
}

#[test]
fn a_cpu_that_lacks_the_record_is_not_changed_in_silence() {
    let site = Site::demo();
    let page = site.page("/workbench/demo?record=VADD_h&cpu=wren1");
    page.assert_has("#bench-status", "wren1 has no VADD_h, so this is on wren3");
    let page = site.page("/workbench/demo?record=MUL_rr&cpu=wren3");
    assert_eq!(
        (page.text("[name=cpu] [selected]"), page.text("#bench-status")),
        ("wren3".into(), String::new())
    );
}
