//! `--triple` and `--syntax`, and input whose lines depend on each other.

use serde_json::Value;

use crate::support::{Run, Workspace};

#[test]
fn a_triple_sets_the_target_and_the_mode() {
    let workspace = Workspace::with_small_targets();
    for (choice, bytes) in [
        ("--target ARM", "c8 10 91 e2\n"),
        ("--triple arm-linux-gnueabi", "c8 10 91 e2\n"),
        ("--triple thumb", "c8 31\n"),
        ("--target arm --triple THUMB-none-eabi", "c8 31\n"),
        ("--triple arm --features +thumb-mode", "c8 31\n"),
    ] {
        assert_eq!(workspace.stdout(&format!("encode {choice} adds r1, r1, #200")), bytes);
    }
    assert_eq!(workspace.stdout("decode --triple thumb c8 31"), "adds r1, #200\n");
    assert_eq!(workspace.stdout("decode --triple riscv64 13 05 15 00"), "addi a0, a0, 1\n");
}

#[test]
fn a_bad_triple_or_syntax_is_named() {
    let workspace = Workspace::with_small_targets();
    for (choice, message) in [
        ("--triple thmub-none-eabi", "no triple starts with `thmub`; try thumb"),
        ("--triple x86-64", "no triple starts with `x86`; try i386, x86_64"),
        ("--triple mips", "`Mips`"),
        ("--target RISCV --triple thumb", "the triple `thumb` is for ARM, not for RISCV"),
        ("--triple thumb --syntax intel", "ARM has only one syntax"),
    ] {
        let error = workspace.failure(&format!("decode {choice} 00 00"));
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(workspace.run("decode 00 00").status, Some(2));

    let run = workspace.run("decode --triple thumbv99 c8 31");
    assert_eq!(
        run.stderr,
        "note: this tree's ARM has no architecture `v99`, so the triple adds none\n"
    );
}

#[test]
fn a_block_lasts_from_line_to_line_however_long_the_input_is() {
    let workspace = Workspace::with_small_targets();
    let piped = |arguments: &str, input: &str| -> Run {
        workspace.piped(&format!("{arguments} --triple thumb --cpu cortex-a15"), input.as_bytes())
    };
    // The lines have odd lengths, so some block lies across each boundary between two reads.
    let text = "ite eq\naddeq r1, #200\naddne r1, #20\nadds r1, #2\n".repeat(12_000);
    let bytes = "0c bf\nc8 31\n14 31\n02 31\n".repeat(12_000);
    for (command, input, output) in [("encode", &text, &bytes), ("decode", &bytes, &text)] {
        let run = piped(command, input);
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
        assert!(run.stdout == *output);
    }

    let replies = piped("decode --json", &bytes[..12_000]).stdout;
    let text_of =
        |reply| serde_json::from_str::<Value>(reply).unwrap()["instructions"][0]["text"].take();
    assert!(replies.lines().map(text_of).eq(text.lines().take(2000).map(Value::from)));
}
