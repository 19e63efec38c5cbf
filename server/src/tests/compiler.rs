//! Costs, patterns, registers and pasted dumps, as routes and as pages.

use serde_json::json;

use super::site::{Site, column, demo_line};

const API: &str = "/api/v1/projects/demo";

#[test]
fn the_routes_answer_as_the_contract_says() {
    let site = Site::demo();
    let cost =
        &site.json(&format!("{API}/cost?target=Wren&cpu=wren3&record=VMUL_h"))["instructions"][0];
    assert_eq!([&cost["latency"], &cost["micro_ops"]], [3, 1]);
    assert_eq!(cost["rules"][0]["line"], demo_line("WrenSchedule.td", "instregex"));
    let block =
        json!({"target": "Wren", "cpu": "wren2", "text": "ld.w r1, [r2, 0]\nbne r1, r2, -4"});
    let costs = site.post(&format!("{API}/cost"), block).expect(200).json();
    assert_eq!(column(&costs["instructions"], "latency"), json!([2, 1]));
    site.get(&format!("{API}/cost?target=Wren&cpu=wren9&record=ADD_rr")).problem(404, "wren9");

    let first = site.json(&format!("{API}/patterns?target=Wren&node=op_times&cpu=wren2&limit=2"));
    assert_eq!(first["total"], 3);
    assert_eq!(column(&first["patterns"], "available"), json!([true, false]));
    let cursor = first["next"].as_str().unwrap();
    let rest = site.json(&format!("{API}/patterns?target=Wren&node=ISD::TIMES&cursor={cursor}"));
    assert_eq!(column(&rest["patterns"], "instructions"), json!([["VMUL_w"]]));

    let names = &site.json(&format!("{API}/explain?target=Wren&text=$lr+%3D+CALL"))["names"];
    assert_eq!(column(names, "record"), json!(["LR", "CALL"]));
    let register = site.json(&format!("{API}/manual/Wren/registers/LR"));
    assert_eq!([&register["dwarf"], &register["saved_by"]], [&json!([15]), &json!(["CSR_Wren"])]);
}

#[test]
fn a_dump_in_the_search_box_leads_to_each_name_in_it() {
    let site = Site::demo();
    let redirect = site.get("/search?full=%251:gpr+%3D+MUL_rr+killed+$r9,+$r2").expect(303);
    let dump = site.page(redirect.header("location"));
    assert_eq!(dump.texts("#explain-dump a"), ["gpr", "MUL_rr", "$r9", "$r2"]);
    site.click(&dump, "#explain-dump a", "$r9").assert_has("main", "CSR_Wren");
    let record = site.click(&dump, "#explain-dump a", "MUL_rr");
    for fact in ["SmallModel", "LargeMultiplier", "op_times"] {
        record.assert_has("main", fact);
    }
}

#[test]
fn pasted_markup_stays_text() {
    let site = Site::demo();
    for page in ["explain/demo?", "manual/demo/Wren/cost?cpu=wren3&", "manual/demo/Wren/selection?"]
    {
        let reply = site.get(&format!("/{page}text=$r1+</textarea><xmp>+ADD_rr")).page();
        assert!(reply.select("xmp").is_empty(), "{page}");
        reply.assert_has("main", "</textarea><xmp>");
    }
}
