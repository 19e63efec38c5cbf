//! An evaluation that resumes gives just what one from the start does.

use std::time::Duration;

use fastrand::Rng;
use tdgrok_tablegen::{
    Beginning, Cancellation, Checkpoint, Evaluation, Files, Options, Records, evaluate_from,
};

use crate::support::{ACCEPTED, Folder, REJECTED, cases, errors, eval};

/// It comes with a checkpoint for each pause that has one.
fn resume(files: &[(&str, &str)], from: &[Checkpoint]) -> (Evaluation, Vec<Checkpoint>) {
    let (root, mut made) = (Folder(files).include(files[0].0, "").unwrap(), Vec::new());
    let from: Vec<&Checkpoint> = from.iter().collect();
    let mut keep = |pause: tdgrok_tablegen::Pause| made.extend(pause.checkpoint());
    (evaluate_from(root, &Folder(files), &Options::default(), &from, &mut keep), made)
}

fn everything(evaluation: &Evaluation) -> (Vec<u8>, String) {
    let Evaluation { records, names, diagnostics, includes, prefixes, .. } = evaluation;
    let (symbols, pauses) = (&names.symbols, Vec::from_iter(evaluation.symbols_at_pauses()));
    let uses = (&names.occurrences, &names.unresolved, &names.edges, &names.passes);
    (
        records.to_bytes(),
        format!("{symbols:?} {uses:?} {diagnostics:?} {includes:?} {prefixes:?} {pauses:?}"),
    )
}

fn provenance(records: &Records) -> String {
    let mut text = Vec::new();
    records.write_text(&mut text).unwrap();
    let origins = records.iter().map(|record| {
        let histories: Vec<_> = record.fields().map(|field| field.history()).collect();
        format!("{:?} {:?} {histories:?}", records.place(record.span()), record.origin())
    });
    String::from_utf8(text).unwrap() + &origins.collect::<String>()
}

#[test]
fn every_case_resumes_from_another_roots_beginning_and_is_stored_after_it() {
    let mut shared = 0;
    for (name, text) in cases(ACCEPTED).into_iter().chain(cases(REJECTED)) {
        for (cut, _) in text.match_indices('\n').step_by(3) {
            let [first, rest] = [("first.td", &text[..cut]), ("rest.td", &text[cut..])];
            let (_, mut made) = resume(&[("one.td", "include \"first.td\""), first], &[]);
            let root = ("two.td", "// Another root.\ninclude \"both.td\"\n");
            let files =
                [root, ("both.td", "include \"first.td\" include \"rest.td\""), first, rest];
            let (whole, resumed) = (resume(&files, &[]).0, resume(&files, &made).0);
            assert!(everything(&resumed) == everything(&whole), "{name}, cut at {cut}");
            let Some(beginning) = made.pop().map(Beginning::new) else { continue };
            if let Some(rest) = beginning.rest_of(&resumed) {
                let stored = Records::from_pieces(&[beginning.first_piece(), &rest]).unwrap();
                assert!(provenance(&stored) == provenance(&whole.records), "{name}, cut at {cut}");
                assert!(Records::from_bytes(&rest).is_err());
                shared += 1;
            }
        }
    }
    assert!(shared > 100, "{shared}");
}

#[test]
fn no_edit_makes_a_checkpoint_give_another_result() {
    const PIECES: [&str; 14] = [
        "def : C<1>;",
        "def X;",
        "if 1 then def Y;",
        "else def Z;",
        "class C<int n> { int N = n; }",
        "}",
        ";",
        "\n#define M\n",
        "\n#ifdef M\n",
        "\n#endif\n",
        "include \"b.td\"",
        "include \"c.td\"",
        " ",
        "/*",
    ];
    let random = &mut Rng::with_seed(1);
    let mut texts = [
        vec![PIECES[4], PIECES[10], PIECES[0], PIECES[11], PIECES[0]],
        vec![PIECES[0], PIECES[2]],
        vec![PIECES[8], PIECES[1], PIECES[9], PIECES[0]],
    ];
    let (first, mut checkpoints, mut resumed_runs) = (texts.clone(), Vec::new(), 0);
    for step in 0..1000 {
        if step % 4 == 0 {
            texts = first.clone();
        }
        let text = &mut texts[random.usize(..3)];
        text.insert(random.usize(..=text.len()), random.choice(PIECES).unwrap());
        let [a, b, c] = texts.each_ref().map(|text| text.concat());
        let files = [("a.td", &*a), ("b.td", &b), ("c.td", &c)];
        let ((whole, all), (resumed, later)) = (resume(&files, &[]), resume(&files, &checkpoints));
        assert!(everything(&resumed) == everything(&whole), "{files:?}");
        resumed_runs += usize::from(later.len() < all.len());
        checkpoints = all;
    }
    assert!(resumed_runs > 300, "{resumed_runs}");
}

#[test]
fn a_cancelled_evaluation_ends_with_an_error() {
    let endless =
        "foreach i = 0...999 in foreach j = 0...999 in foreach k = 0...999 in if 0 then def;";
    let cancellation = Cancellation::default();
    let evaluation = std::thread::scope(|scope| {
        let evaluation = scope.spawn(|| cancellation.govern(|| eval(endless)));
        std::thread::sleep(Duration::from_millis(10));
        cancellation.cancel();
        evaluation.join().unwrap()
    });
    assert!(errors(&evaluation).concat().contains("the evaluation was cancelled"));
}
