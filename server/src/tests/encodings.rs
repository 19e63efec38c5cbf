//! `/encode` and `/decode`.

use serde_json::json;

use super::site::{Site, column};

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
