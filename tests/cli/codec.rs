//! `encode`, `decode` and `samples`, on the built-in demo.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Run, TDGROK, Workspace};

fn piped(arguments: &str, input: &[u8]) -> Run {
    Workspace::new(&[]).piped(arguments, input)
}

#[test]
fn an_argument_is_translated_with_or_without_quotes() {
    let workspace = Workspace::new(&[]);
    assert_eq!(workspace.stdout("encode --target wren addi r1, r2, -5"), "03 84 ec ff\n");
    assert_eq!(workspace.stdout("decode --target Wren 0x03,0x84,0xec,0xff"), "addi r1, r2, -5\n");
    let error =
        workspace.failure("encode --target Wren --cpu wren2 --features -multiply mul r1,r2,r3");
    assert!(
        error.starts_with("error: cannot encode `mul r1,r2,r3`: `mul` needs HasMultiply"),
        "{error}"
    );
    let error = workspace.failure("decode --target Wren --cpu wren4 00");
    assert_eq!(error, "error: Wren has no CPU `wren4`; try wren1, wren2, wren3\n");
}

#[test]
fn a_long_stream_keeps_its_order_and_names_the_bad_line() {
    let line = |number: usize| format!("movhi r1, {number}\n");
    let text: String = (0..40_000).map(line).collect();
    let saved =
        [b"\xef\xbb\xbf", text.replace('\n', "\r\n").as_bytes(), b"oops ; caf\xe9"].concat();
    let encoded = piped("encode --target Wren", &saved);
    assert_eq!(encoded.status, Some(1));
    assert!(
        encoded.stderr.starts_with("error: line 40001: cannot encode `oops`"),
        "{}",
        encoded.stderr
    );

    let decoded = piped("decode --target Wren", encoded.stdout.as_bytes());
    assert_eq!((decoded.status, decoded.stderr.as_str()), (Some(0), ""));
    assert!(decoded.stdout == text);
}

#[test]
fn how_words_were_read_is_said_once() {
    let run = piped("decode --target Wren", b"FFEC8403\n00000003\n");
    assert_eq!(run.stdout, "addi r1, r2, -5\nnop\n");
    assert_eq!(run.stderr.matches("read as whole words").count(), 1);
}

#[test]
fn json_gives_one_line_for_each_line() {
    let run = piped("decode --target Wren --json", b"03 00 00 00 03 84 ec ff\n\n01 85 0c 00\nzz\n");
    let replies: Vec<Value> =
        run.stdout.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let statuses: Vec<_> = replies.iter().map(|reply| reply["status"].as_u64()).collect();
    assert_eq!(statuses, [None, Some(400), Some(422), Some(400)]);
    assert_eq!(replies[0]["instructions"][1]["fields"]["imm"], 0x3ffb);
    assert_eq!(replies[2]["near_misses"][0]["record"], "MUL_rr");
    assert_eq!(run.status, Some(1));
}

#[test]
fn each_line_is_answered_before_the_next_is_read() {
    let workspace = Workspace::new(&[]);
    let mut command = workspace.command(TDGROK);
    let mut child =
        command.args(["encode", "--target", "Wren"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (text, bytes) in [("nop", "03 00 00 00"), ("halt", "f9 03 00 00")] {
        writeln!(child.stdin.as_mut().unwrap(), "{text}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), bytes);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn samples_are_seeded_and_decode_as_their_records() {
    let workspace = Workspace::new(&[]);
    let samples = workspace.stdout("samples --target Wren --count 2 --seed 7");
    assert_eq!(samples, workspace.stdout("samples --target Wren --count 2 --seed 7"));
    assert_ne!(samples, workspace.stdout("samples --target Wren --count 2 --seed 8"));
    let replies = piped("decode --target Wren --json", samples.as_bytes()).stdout;
    assert_eq!(replies.lines().count(), samples.lines().count());
    for (sample, reply) in samples.lines().zip(replies.lines()) {
        let record = sample.split_once(" # ").unwrap().1;
        assert_eq!(
            serde_json::from_str::<Value>(reply).unwrap()["instructions"][0]["record"],
            record
        );
    }
}
