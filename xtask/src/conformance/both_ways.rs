//! Whether text and bytes both equal llvm-mc's.

use anyhow::{Result, ensure};

use super::comparison::{Comparison, Tally};
use crate::blocks::{self, SEPARATOR};
use crate::codec::{Encoding, Reply};
use crate::llvm_mc::Verdict;
use crate::tools;

/// Strings of bytes, each with how many instructions it counts for.
type Occurrences = Vec<(String, usize)>;

/// An instruction is alike if we print llvm-mc's text, and make of that text what llvm-mc does.
#[derive(Default)]
pub(super) struct Agreement {
    /// Of the instructions whose text llvm-mc encodes to the same bytes again, or to a branch.
    pub(super) round_trips: Tally,
    /// Of the others that it decodes, such as encodings that are not the shortest.
    pub(super) others: Tally,
    /// All that llvm-mc printed.
    pub(super) texts: Vec<String>,
    /// Whether we printed that text too, or else marked an operand as raw.
    pub(super) same_or_marked: Tally,
}

pub(super) fn compare(comparison: &Comparison, occurrences: Occurrences) -> Result<Agreement> {
    let Comparison { ours, oracle } = comparison;
    let (all, counts): (Vec<_>, Vec<_>) = occurrences.into_iter().unzip();
    let valid = oracle.disassemble(&all)?.into_iter().zip(all).zip(counts);
    let ((texts, all), counts): ((Vec<_>, Vec<_>), Vec<_>) =
        valid.filter_map(|((text, bytes), count)| Some(((text?, bytes), count))).unzip();
    let (verdicts, decoded, encoded) =
        (oracle.judge(&texts)?, ours.decode(&all)?, ours.encode(&texts)?);

    let (mut agreement, mut alike) = (Agreement::default(), Vec::new());
    for (index, (bytes, text)) in all.into_iter().zip(texts.iter().cloned()).enumerate() {
        let (verdict, decoded, encoded) = (&verdicts[index], &decoded[index], &encoded[index]);
        let expected = Encoding { text, bytes };
        let is_decoded = matches!(decoded, Reply::Plain(it) if it.text == expected.text);
        let is_sound = is_decoded || !matches!(decoded, Reply::Plain(_));
        agreement.same_or_marked.add(is_sound, || format!("{expected}, not {decoded}"));
        // llvm-mc shows no bits of such a branch, so ours must at least read the same again.
        let is_branch = matches!(verdict, Verdict::NeedsAddress);
        let reads_again = || encoded.encoding().is_some_and(|it| it.text == expected.text);
        let is_alike =
            is_decoded && is_as_judged(encoded, verdict) && (!is_branch || reads_again());
        let is_round_trip = matches!(verdict, Verdict::Encoded(it) if it.has_bytes_of(&expected));
        let tally = if is_round_trip || is_branch {
            &mut agreement.round_trips
        } else {
            &mut agreement.others
        };
        tally.add_many(counts[index], is_alike, || match is_decoded {
            true => difference(&expected.text, verdict, encoded),
            false => format!("{expected}, not {decoded}"),
        });
        // A block that is left open would change the meaning of the next line.
        let opened = blocks::length(expected.text.split(' ').next().unwrap_or_default());
        let is_closed = opened + 1 == expected.text.split(SEPARATOR).count();
        alike.extend(Some(expected).filter(|_| is_alike && is_round_trip && is_closed));
    }
    check_plain_output(comparison, &alike)?;
    Ok(Agreement { texts, ..agreement })
}

/// Gives a tally of the lines that llvm-mc encodes, and one of those that it refuses.
pub(super) fn compare_typed(comparison: &Comparison, lines: &[String]) -> Result<(Tally, Tally)> {
    let (mut encoded, mut refused) = (Tally::default(), Tally::default());
    let answers = comparison.oracle.judge(lines)?.into_iter().zip(comparison.ours.encode(lines)?);
    for (line, (verdict, reply)) in lines.iter().zip(answers) {
        let tally = match verdict {
            Verdict::Encoded(_) => &mut encoded,
            Verdict::NeedsAddress | Verdict::Crashed => continue,
            Verdict::NeedsSymbol | Verdict::Refused => &mut refused,
        };
        tally.add(is_as_judged(&reply, &verdict), || difference(line, &verdict, &reply));
    }
    Ok((encoded, refused))
}

fn is_as_judged(reply: &Reply, verdict: &Verdict) -> bool {
    match verdict {
        Verdict::Encoded(theirs) => reply.encoding().is_some_and(|ours| ours.has_bytes_of(theirs)),
        Verdict::NeedsAddress | Verdict::Crashed => true,
        Verdict::NeedsSymbol => reply.encoding().is_none(),
        Verdict::Refused => matches!(reply, Reply::Refused(_)),
    }
}

fn difference(text: &str, verdict: &Verdict, reply: &Reply) -> String {
    let theirs = if let Verdict::Encoded(it) = verdict { &it.bytes } else { "refused" };
    format!("`{text}`: {theirs}, not {reply}")
}

/// The answers so far came from `--json`. Without it, one long stream must give the same.
fn check_plain_output(comparison: &Comparison, alike: &[Encoding]) -> Result<()> {
    let lines = |part: fn(&Encoding) -> &String| -> String {
        alike.iter().map(|it| part(it).replace(SEPARATOR, "\n") + "\n").collect()
    };
    let (texts, bytes) = (lines(|it| &it.text), lines(|it| &it.bytes));
    for (name, input, expected) in [("decode", &bytes, &texts), ("encode", &texts, &bytes)] {
        let output = tools::run_with_input(&mut comparison.ours.command(name)?, input)?;
        let printed = String::from_utf8_lossy(&output.stdout);
        ensure!(
            printed.split_whitespace().eq(expected.split_whitespace()),
            "`{name}` answers otherwise without --json: {:.2000}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    Ok(())
}
