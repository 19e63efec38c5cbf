//! The selector's patterns for a node or an instruction and, where none can match, the C++ that may.

use serde::Serialize;
use tdgrok_isa::ErrorKind;
use tdgrok_isa::manual::{Manual, PatternList, PatternQuestion};
use utoipa::ToSchema;

use crate::error::Error;
use crate::model::Place;
use crate::paging::Paging;
use crate::search::{LinePage, Query, SearchError, SearchFields};
use crate::snapshot::{Snapshot, Target};

const MOST_CPP_LINES: usize = 200;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Selector {
    #[serde(flatten)]
    pub list: PatternList,
    /// If no pattern can match a node, the lines of the target's C++ that name it.
    pub cpp_lines: Vec<CppLine>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct CppLine {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

impl Snapshot {
    /// `cpu` and `features` may both be empty.
    pub fn selector(
        &self,
        target: &Target,
        question: PatternQuestion,
        [cpu, features]: [&str; 2],
        paging: Paging,
    ) -> Result<Selector, SearchError> {
        let refused = |error| SearchError::from(Error::Isa(Box::new(error)));
        let manual = self.evaluations().manual(target)?;
        let processor = manual.chosen_processor(cpu, features).map_err(refused)?;
        match manual.patterns(question, processor.as_ref(), paging.offset, paging.limit) {
            Ok(list) => self.with_cpp_lines(target, list),
            Err(error) => {
                let name =
                    Manual::node_in_cpp(question).filter(|_| error.kind() == ErrorKind::Unknown);
                let mut list = PatternList::default();
                (list.subject, list.is_hopeless) = (name.unwrap_or_default().to_owned(), true);
                list.cpp_name = name.map(str::to_owned);
                list.notes
                    .push("no `SDNode` has this opcode, so only C++ can select it".to_owned());
                let found = self.with_cpp_lines(target, list)?;
                if found.cpp_lines.is_empty() { Err(refused(error)) } else { Ok(found) }
            }
        }
    }

    fn with_cpp_lines(
        &self,
        target: &Target,
        mut list: PatternList,
    ) -> Result<Selector, SearchError> {
        let is_plain =
            |name: &&String| name.chars().all(|it| it.is_ascii_alphanumeric() || "_:".contains(it));
        let Some(name) = list.cpp_name.as_ref().filter(|it| list.is_hopeless && is_plain(it))
        else {
            return Ok(Selector { list, cpp_lines: Vec::new() });
        };
        let folder = target.folder().replace('\\', "\\\\").replace('"', "\\\"");
        let query = Query::parse(&SearchFields {
            path: if folder.is_empty() { folder } else { format!("\"./{folder}/\"") },
            file_type: "cpp".to_owned(),
            ..SearchFields::full(format!(r"/\b{name}\b/"))
        })?;
        let found = self
            .search()
            .lines(&query, LinePage { start: 0, count: MOST_CPP_LINES, path: None })?;
        if found.next.is_some() {
            list.notes.push(format!("these are {MOST_CPP_LINES} of {} lines of C++", found.total));
        }
        list.notes.extend(found.cut_short);
        let lines = found.hits.into_iter().map(|hit| CppLine {
            place: Place { path: hit.path.into(), line: hit.line, column: hit.column },
            text: hit.text.trim().to_owned(),
        });
        Ok(Selector { list, cpp_lines: lines.collect() })
    }
}
