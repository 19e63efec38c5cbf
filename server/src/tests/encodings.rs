//! `/encode`, `/decode` and the workbench.

use serde_json::json;

use super::site::{Site, column, demo_line};

const API: &str = "/api/v1/projects/demo";

#[test]
fn text_fields_and_bytes_give_the_same_instruction() {
    let site = Site::demo();
    let fields = json!({"rd": 1, "ra": 2, "imm": 16379});
    let replies = [
        site.get(&format!("{API}/encode?target=wren&cpu=&features=&text=addi r1, r2, -5")),
        site.get(&format!("{API}/decode?target=Wren&cpu=wren1&bytes=03 84 ec ff")),
        site.post(&format!("{API}/encode"), json!({"target": "Wren", "text": "ADDI r1, r2, -5"})),
        site.post(
            &format!("{API}/encode"),
            json!({"target": "Wren", "record": "ADD_ri", "fields": fields}),
        ),
        site.post(
            &format!("{API}/decode"),
            json!({"target": "Wren", "bytes": "[0x03,0x84,0xec,0xff]"}),
        ),
    ];
    for reply in replies {
        let instruction = &reply.expect(200).json()["instructions"][0];
        assert_eq!(instruction["record"], "ADD_ri");
        assert_eq!(instruction["bytes"], "03 84 ec ff");
        assert_eq!(instruction["fields"], fields);
        assert_eq!(instruction["layout"][0]["field"], "imm");
    }
}

#[test]
fn a_refusal_has_its_status_and_its_near_misses() {
    let site = Site::demo();
    let problem = site
        .get(&format!("{API}/encode?target=Wren&cpu=wren1&text=mul r1, r2, r3"))
        .problem(422, "wren1 lacks");
    assert_eq!(problem["near_misses"][0]["cpus"], json!(["wren2", "wren3"]));
    site.json(&format!(
        "{API}/encode?target=Wren&cpu=wren1&features=%2Bmultiply&text=mul r1, r2, r3"
    ));

    let problem =
        site.get(&format!("{API}/decode?target=Wren&cpu=wren4&bytes=00 00")).problem(404, "wren4");
    assert!(problem["nearest"].as_array().unwrap().contains(&json!("wren1")));
    site.get(&format!("{API}/decode?target=Wern&bytes=00")).problem(404, "Wren");
    site.get(&format!("{API}/decode?target=Wren&bytes=zz")).problem(400, "zz");
    site.get(&format!("{API}/decode?target=Wren")).problem(400, "bytes");
    site.post(&format!("{API}/encode"), "{").problem(400, "JSON");
    site.post(
        &format!("{API}/encode"),
        json!({"target": "Wren", "record": "ADD_ri", "fields": {"rd": "one"}}),
    )
    .problem(400, "integers");
}

#[test]
fn targets_list_their_cpus_features_and_fidelity() {
    let targets = Site::demo().json(&format!("{API}/targets"))["targets"].take();
    assert_eq!(column(&targets, "name"), json!(["Wren"]));
    assert_eq!(targets[0]["cpus"], json!(["wren1", "wren2", "wren3"]));
    assert_eq!(targets[0]["features"].as_array().unwrap().len(), 4);
    assert_eq!(targets[0]["fidelity"], "generic");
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
