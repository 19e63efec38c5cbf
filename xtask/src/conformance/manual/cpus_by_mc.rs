//! A mnemonic's list of CPUs against those on which llvm-mc takes one of its examples.

use anyhow::Result;

use super::reader::{Article, Form, Manuals, assemble, percent_right, print_faults};
use crate::conformance::Sampling;
use crate::table::Table;

/// llvm-mc takes nearly every instruction of these on any CPU, so it can only refute a listed one.
const LENIENT_TARGETS: [&str; 2] = ["PPC", "LoongArch"];
/// The same holds for these words.
const LENIENT_WORDS: [(&str, &str); 5] = [
    // An alias leaves out the predicate of its instruction.
    ("ARM", "hvc sxtb sxth uxtb uxth"),
    // These pages are MVE's. The same text is also `vmul` or `vshl` with the condition `lt`.
    ("ARM", "vmullt vshllt"),
    // It has a slot on hexagonv55, though not on the versions before and after it.
    ("Hexagon", "memw_phys"),
    // Only the compiler asks for 32-bit registers before it uses these.
    ("BPF", "w0 xchg32_32"),
    // From MIPS III on, these bits are other instructions. Only the disassembler knows that.
    ("Mips", "ldc3 lwc3 sdc3 swc3"),
];

pub(crate) fn cpus_against_llvm_mc(sampling: Sampling) -> Result<()> {
    let manuals = Manuals::of_llvm_19()?;
    let targets = manuals.assembled_targets()?;
    let table = Table::new(&["Target", "CPUs", "Pairs of a mnemonic and a CPU", "% as llvm-mc"]);
    // X86's assembler tests nothing but the mode, so llc judges its lists.
    for target in targets.iter().filter(|&it| it != "X86") {
        let articles = manuals.articles(target, "", sampling, 400)?;
        let cpus = sampling.choose(manuals.names(target, "cpus", "")?, 4);
        let (mut claims, mut faults) = (0, Vec::new());
        for cpu in &cpus {
            let Some(options) = options_of(&manuals, target, cpu)? else { continue };
            claims += check(&manuals, target, (cpu, &options), &articles, &mut faults)?;
        }
        if claims > 0 {
            table.row(&[
                target,
                &cpus.len(),
                &claims,
                &table.at_least(percent_right(claims, &faults), 100.0),
            ]);
            print_faults(&faults);
        }
    }
    table.finish()
}

fn is_lenient(target: &str, word: &str) -> bool {
    let mut rows = LENIENT_WORDS.iter().filter(|row| row.0 == target);
    rows.any(|(_, words)| words.split(' ').any(|it| it == word))
}

/// The options of any example on the CPU.
fn options_of(manuals: &Manuals, target: &str, cpu: &str) -> Result<Option<String>> {
    for word in manuals.names(target, "instructions", &format!("cpu={cpu}"))? {
        let forms = manuals.article(target, &word, cpu)?.forms;
        if let Some(options) = forms.into_iter().find_map(|form| form.llvm_mc) {
            return Ok(Some(options));
        }
    }
    Ok(None)
}

/// Gives the number of claims that llvm-mc could be asked about.
fn check(
    manuals: &Manuals,
    target: &str,
    (cpu, options): (&String, &str),
    articles: &[Article],
    faults: &mut Vec<String>,
) -> Result<usize> {
    let mut questions = Vec::new();
    for article in articles {
        let is_listed = article.cpus.contains(cpu);
        let texts = |forms: &[Form]| -> Vec<String> {
            let own = forms.iter().filter(|form| form.written_as.is_none());
            own.filter_map(|form| Some(form.example.as_ref()?.text.clone())).collect()
        };
        let texts = match is_listed {
            // Operands that one CPU takes can be out of range on another.
            true => texts(&manuals.article(target, &article.name, cpu)?.forms),
            false if LENIENT_TARGETS.contains(&target) => Vec::new(),
            false if is_lenient(target, &article.name) => Vec::new(),
            false => texts(&article.forms),
        };
        questions.extend((!texts.is_empty()).then_some((article, is_listed, texts)));
    }
    let lines: Vec<String> = questions.iter().flat_map(|(_, _, texts)| texts.clone()).collect();
    let mut answers = assemble(target, options, &lines)?.into_iter();
    for (article, is_listed, texts) in &questions {
        let answers: Vec<_> = texts.iter().zip(answers.by_ref()).collect();
        // An assembler can take an old name for an instruction that it then prints otherwise.
        let is_named =
            |text: &str| text.split([' ', '\t', '(']).any(|word| word.starts_with(&article.name));
        let mut taken = answers.iter().filter_map(|(text, answer)| Some((text, answer.as_ref()?)));
        let taken =
            taken.find(|(text, answer)| *is_listed || is_named(text) && is_named(&answer.text));
        if taken.is_some() != *is_listed {
            let (verdict, text) = taken.map_or(("refuses", &texts[0]), |(text, _)| ("takes", text));
            faults.push(format!("{}: llvm-mc {verdict} `{text}` with {options}", article.name));
        }
    }
    Ok(questions.len())
}
