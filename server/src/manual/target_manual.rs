//! Which pages one target's manual has, and which function draws each.

use std::sync::Arc;

use tdgrok_isa::manual::Manual;
use tdgrok_store::{Snapshot, Target};

use super::context::ManualContext;
use super::{cost, hardware, indexes, mnemonic, opcodes, selection};
use crate::addresses::{Links, ManualSection, Topic};
use crate::error::Result;
use crate::layout::Page;

pub(crate) struct TargetManual<'a> {
    pub(crate) target: &'a Target,
    pub(crate) manual: Arc<Manual>,
}

impl<'a> TargetManual<'a> {
    pub(crate) fn open(snapshot: &Snapshot, target: &'a Target) -> Result<TargetManual<'a>> {
        Ok(TargetManual { target, manual: snapshot.evaluations().manual(target)? })
    }

    /// Every page that needs no server, in a fixed order.
    pub(crate) fn topics(&self) -> Vec<Topic> {
        let manual = &*self.manual;
        let sections =
            ManualSection::ALL.into_iter().filter(|section| *section != ManualSection::Compare);
        let mut topics: Vec<Topic> = sections.map(Topic::of).collect();
        topics.extend(manual.headwords().iter().map(|word| Topic::mnemonic(word)));
        let classes = manual.register_classes("");
        topics.extend(
            classes.iter().map(|class| Topic::named(ManualSection::Registers, &class.name)),
        );
        let features = manual.features("", None);
        topics.extend(features.iter().map(|it| Topic::named(ManualSection::Features, &it.name)));
        for cpu in manual.cpus("", "").unwrap_or_default() {
            topics.push(Topic::named(ManualSection::Cpus, &cpu.name));
            topics.push(Topic::named(ManualSection::Opcodes, &cpu.name));
            topics.extend(cpu.nearest_earlier.map(|from| Topic::comparison(&from, &cpu.name)));
        }
        topics.extend(
            manual.isa().models().iter().map(|it| Topic::named(ManualSection::Cost, &it.name)),
        );
        // A CPU or a feature can have no name, or that of another.
        let mut seen = rustc_hash::FxHashSet::default();
        topics.retain(|topic| seen.insert(topic.clone()));
        topics
    }

    /// The pages that need no server either, but are too many to be a file each.
    pub(crate) fn numerous_topics(&self) -> Vec<Topic> {
        let registers =
            self.manual.register_names().map(|it| Topic::named(ManualSection::Registers, it));
        let nodes = self
            .manual
            .nodes("")
            .into_iter()
            .map(|it| Topic::named(ManualSection::Selection, &it.record));
        registers.chain(nodes).collect()
    }

    pub(super) fn is_unspelled(&self, record: &str) -> bool {
        self.manual.isa().find(record).is_some() && self.manual.word(record).is_err()
    }

    pub(crate) fn render(&self, links: Links<'_>, topic: &Topic) -> Result<Page> {
        let links = links.within(self.target);
        let context =
            ManualContext { links, target: &self.target.name, manual: &self.manual, topic };
        match (topic.section, topic.name.is_empty()) {
            (ManualSection::Overview, _) => indexes::overview(context),
            (ManualSection::Instructions, true) => indexes::instructions(context),
            (ManualSection::Instructions, false) => mnemonic::render(context),
            (ManualSection::Pseudos, _) => indexes::pseudos(context),
            (ManualSection::Registers, _) => hardware::registers(context),
            (ManualSection::Features, true) => hardware::features(context),
            (ManualSection::Features, false) => hardware::feature(context),
            (ManualSection::Cpus, true) => hardware::cpus(context),
            (ManualSection::Cpus, false) => hardware::cpu(context),
            (ManualSection::Cost, true) => cost::index(context, self.target),
            (ManualSection::Cost, false) => cost::model(context),
            (ManualSection::Selection, _) => selection::render(context, self.target),
            (ManualSection::Opcodes, _) => opcodes::maps(context),
            (ManualSection::Compare, _) => opcodes::comparison(context),
        }
    }
}
