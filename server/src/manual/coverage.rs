//! Counts what the pages of a manual hold, by rendering each and reading its HTML.

use serde::Serialize;
use tdgrok_isa::Instruction;
use tdgrok_isa::manual::Mnemonic;
use tdgrok_store::{Snapshot, Target};

use super::mnemonic::FORMS_PER_PAGE;
use super::target_manual::TargetManual;
use crate::addresses::{Links, ServerAddresses, Topic};
use crate::error::Result;

/// All the counts but `forms` are of mnemonics, each of which counts only if all its forms do.
#[derive(Debug, Default, Serialize)]
pub struct ManualCoverage {
    pub target: String,
    pub mnemonics: usize,
    pub forms: usize,
    /// The page has a row for every operand.
    pub with_operands: usize,
    /// The page links to a line of a file that the project has.
    pub with_source: usize,
    /// Some form has bits.
    pub with_bits: usize,
    /// The page has a diagram of every form that has bits. `with_example` counts examples likewise.
    pub with_diagram: usize,
    pub with_example: usize,
    /// The mnemonics that lack operands, a source link or a diagram.
    pub incomplete: Vec<String>,
}

impl ManualCoverage {
    /// Draws the page of every mnemonic of `target`, which must have an instruction set.
    pub fn of(snapshot: &Snapshot, target: &Target) -> Result<ManualCoverage> {
        let pages = TargetManual::open(snapshot, target)?;
        let links = Links { snapshot, addresses: &ServerAddresses::new(""), target: None };
        let mut coverage = ManualCoverage { target: target.name.clone(), ..Default::default() };
        for mnemonic in pages.manual.mnemonics() {
            coverage.add(&pages, links, mnemonic)?;
        }
        Ok(coverage)
    }

    fn add(
        &mut self,
        pages: &TargetManual<'_>,
        links: Links<'_>,
        mnemonic: &Mnemonic,
    ) -> Result<()> {
        let word = pages.manual.word(&mnemonic.name)?;
        let forms: Vec<Instruction> = pages.manual.forms_of_word(&word).collect();
        let html = html_of(pages, links, &mnemonic.name, forms.len())?;
        let shown: Vec<&str> = html.split("<details class=\"form\"").skip(1).collect();
        let all = |holds: &dyn Fn(Instruction, &str) -> bool| {
            shown.len() == forms.len()
                && forms.iter().zip(&shown).all(|(it, html)| holds(*it, html))
        };
        let has_bits = forms.iter().any(|form| form.has_encoding());
        let has_operands =
            all(&|form, html| html.matches("<th scope=\"row\">$").count() == form.operand_count());
        let has_source = all(&|_, html| leads_to_source(links, html));
        let where_bits = |mark| all(&|form, html| !form.has_encoding() || html.contains(mark));
        let has_diagram = where_bits("class=\"diagram\"");

        self.mnemonics += 1;
        self.forms += mnemonic.form_count();
        self.with_operands += usize::from(has_operands);
        self.with_source += usize::from(has_source);
        self.with_bits += usize::from(has_bits);
        self.with_diagram += usize::from(has_bits && has_diagram);
        self.with_example += usize::from(has_bits && where_bits("class=\"bytes\""));
        if !(has_operands && has_source && has_diagram) {
            self.incomplete.push(mnemonic.name.clone());
        }
        Ok(())
    }
}

fn html_of(pages: &TargetManual<'_>, links: Links<'_>, word: &str, forms: usize) -> Result<String> {
    let topics = (0..forms).step_by(FORMS_PER_PAGE).map(|it| Topic::mnemonic(word).starting_at(it));
    topics.map(|topic| Ok(pages.render(links, &topic)?.body.into_string())).collect()
}

fn leads_to_source(links: Links<'_>, html: &str) -> bool {
    let place = || {
        let (_, link) =
            html.split_once("<dt>Record</dt>")?.1.split_once("class=\"place\" href=\"")?;
        let (url, line) = link.split_once('"')?.0.rsplit_once('#')?;
        let path = url.strip_prefix(&links.folder(""))?.split('?').next()?;
        let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
        Some((links.snapshot.sources().find_file(&path)?, line.parse::<u32>().ok()?))
    };
    place().is_some_and(|(file, line)| (1..=file.lines).contains(&line))
}
