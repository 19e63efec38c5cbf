//! New snapshots, and those that cannot be read.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tdgrok_store::Catalog;

use super::site::{Site, within_two_seconds};
use crate::projects::LiveProjects;

/// The symbol graphs below a folder: one for each snapshot.
fn databases(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_database = |path: &Path| path.extension().is_some_and(|it| it == "sqlite" || it == "db");
    entries
        .flat_map(|path| if is_database(&path) { vec![path] } else { databases(&path) })
        .collect()
}

#[test]
fn a_new_snapshot_is_picked_up_and_no_request_is_dropped() {
    let version = |n: usize| format!("def Kept;\ndef V{n};\n");
    let site = Site::of(&[("a.td", &version(0))]);
    std::thread::scope(|scope| {
        let publisher = scope.spawn(|| {
            for n in 1..=4 {
                site.publish("p", &[("a.td", &version(n))]);
                let url = format!("/api/v1/projects/p/symbols?name=V{n}");
                within_two_seconds(|| site.get(&url).status == 200);
            }
        });
        while !publisher.is_finished() {
            site.page("/xref/p/a.td").assert_has("[id='1']", "Kept");
            site.page("/search?full=Kept").assert_has(".hit", "Kept");
        }
    });
}

#[test]
fn an_idle_server_lets_go_of_a_replaced_snapshot() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    let _server = site.listen();
    site.publish("p", &[("a.td", "def B;\n")]);
    within_two_seconds(|| databases(&site.data()).len() == 1);
}

#[test]
fn health_metrics_and_assets_never_reach_the_catalog() {
    let site = Site::empty();
    site.publish("p", &[("a.td", "def A;\n")]);
    std::thread::sleep(Duration::from_millis(50));
    for (url, status) in
        [("/healthz", 200), ("/metrics", 200), ("/assets/site.js", 200), ("/assets/none.js", 404)]
    {
        site.get(url).expect(status);
    }
    assert_eq!(site.app.projects.last_seen().iter().count(), 0);

    assert_eq!(site.json("/api/v1/projects"), json!(["p"]));
    assert!(site.get("/metrics").text().contains("tdgrok_project_up{project=\"p\"} 1"));
}

#[test]
fn the_first_project_replaces_the_standby() {
    let demo = Site::demo();
    let site = Site::empty();
    let projects = LiveProjects::new(Catalog::new(site.data()), Some(Catalog::new(demo.data())));
    let site = site.adjusted(|app| app.projects = projects.into());
    assert_eq!(site.json("/api/v1/projects"), json!(["demo"]));
    site.publish("p", &[("a.td", "def A;\n")]);
    within_two_seconds(|| site.json("/api/v1/projects") == json!(["p"]));
}

/// Spoils a file of the project `hurt`, and expects `complaint` wherever that project is missed.
fn check_unreadable(file_beside: fn(&Path) -> PathBuf, content: &str, complaint: &str) {
    let site = Site::empty();
    site.publish("hurt", &[("a.td", "def A;\n")]);
    fs::write(file_beside(&databases(&site.data())[0]), content).unwrap();
    site.publish("whole", &[("a.td", "def A;\n")]);
    let site = site.restarted();

    site.get("/api/v1/projects/hurt/symbols?name=A").problem(503, complaint);
    let shown = complaint.replace('`', "");
    site.get("/xref/hurt/a.td").expect(503).page().assert_has(".notice", &shown);
    site.page("/").assert_has(".notice.error", &shown);
    assert!(site.get("/metrics").text().contains("tdgrok_project_up{project=\"hurt\"} 0"));

    site.get("/healthz").expect(200);
    site.page("/xref/whole/a.td").assert_has(".code", "def A;");
    let results = site.page("/search?full=A");
    results.assert_has(".hit", "def A;");
    results.assert_has(".notice.warning", &shown);
    assert!(site.page("/search?full=A&project=whole").select(".notice").is_empty());
}

#[test]
fn a_damaged_snapshot_is_reported_by_name_while_other_projects_go_on() {
    check_unreadable(Path::to_owned, "cut short", "`hurt` is damaged");
}

#[test]
fn a_snapshot_of_a_newer_format_is_reported_by_name_while_other_projects_go_on() {
    let manifest = |database: &Path| database.with_file_name("manifest.json");
    check_unreadable(manifest, r#"{"format": 9999}"#, "`hurt` has snapshot format 9999");
}
