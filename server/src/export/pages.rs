//! The pages that are a file each, and that read without script.

use askama::Template;
use tdgrok_store::{FileKind, Paging};

use super::addresses::Site;
use super::{Error, Export, Result, layout};
use crate::assets;
use crate::links::{Links, View};

use crate::format;
use crate::frame::{Frame, Page};
use crate::pages::{diagnostics, file, folder, target};

const SCRIPTS: &[&str] = &["mirror.js"];

#[derive(Template)]
#[template(path = "export/home.html")]
struct HomePage<'a> {
    links: Links<'a>,
    site: &'a Site<'a>,
}

#[derive(Template)]
#[template(path = "export/search.html")]
struct SearchPage<'a> {
    links: Links<'a>,
    site: &'a Site<'a>,
}

#[derive(Template)]
#[template(path = "export/detail.html")]
struct DetailPage<'a> {
    links: Links<'a>,
    site: &'a Site<'a>,
}

#[derive(Template)]
#[template(path = "export/needs-server.html")]
struct NeedsServerPage<'a> {
    site: &'a Site<'a>,
}

pub(super) fn write(export: &Export<'_>) -> Result<()> {
    write_front(export)?;
    write_source(export)
}

fn write_front(export: &Export<'_>) -> Result<()> {
    let site = export.site;
    for asset in assets::ALL {
        export.draft.write(&layout::asset(asset.name), asset.text)?;
    }
    export.write_page(layout::HOME, |links| Page::new("Home", &HomePage { links, site }))?;
    export.write_page(layout::SEARCH, |links| scripted("Search", &SearchPage { links, site }))?;
    export.write_page(layout::DETAIL, |links| scripted("Detail", &DetailPage { links, site }))?;
    export.write_page(layout::NEEDS_SERVER, |_| {
        scripted("Not in this mirror", &NeedsServerPage { site })
    })?;
    export.write_page(layout::TARGETS, target::render_list)?;
    export.write_page(layout::DIAGNOSTICS, |links| diagnostics::render(links, Paging::ALL))?;
    for target in &site.scope.targets {
        let paths = &site.targets[target.name.as_str()];
        export.write_page(&paths.page, |links| target::render(links, target))?;
        export.write_page(&paths.unreferenced, |links| {
            target::render_unreferenced(links, target, Paging::ALL)
        })?;
    }
    Ok(())
}

fn write_source(export: &Export<'_>) -> Result<()> {
    let site = export.site;
    export.progress.stage("Writing the source", site.scope.files.len());
    for (&path, page) in &site.folders {
        export.write_page(page, |links| {
            folder::render(links, path)?.ok_or_else(|| Error::not_found(path))
        })?;
    }
    export.each(&site.scope.files, |_, file| {
        let paths = &site.files[&*file.path];
        export.write_page(&paths.page, |links| file::render(links, file, 1))?;
        let pieces = site.scope.snapshot.raw(file.id)?.collect::<Result<Vec<_>, _>>()?;
        export.draft.write(&paths.raw, pieces.concat())
    })
}

fn scripted(title: &str, body: &impl Template) -> Result<Page> {
    Ok(Page { scripts: SCRIPTS, ..Page::new(title, body)? })
}

impl Export<'_> {
    pub(super) fn write_page(
        &self,
        path: &str,
        render: impl FnOnce(Links<'_>) -> Result<Page>,
    ) -> Result<()> {
        let addresses = self.site.addresses(path);
        let links = addresses.links();
        let frame =
            Frame { addresses: &addresses, project: Some(links.snapshot), others: Vec::new() };
        self.draft.write(path, frame.wrap(&render(links)?)?)
    }
}

impl Site<'_> {
    fn server_url(&self) -> Option<&str> {
        self.server.map(|server| server.0.as_str())
    }

    /// What the project has and the mirror lacks.
    fn omissions(&self) -> Vec<&'static str> {
        let (scope, snapshot) = (&self.scope, self.scope.snapshot);
        let lacks =
            |kind| !scope.has_kind(kind) && snapshot.files().iter().any(|it| it.kind == kind);
        let omissions = [
            (scope.targets.len() < snapshot.targets().len(), "the project's other targets"),
            (lacks(FileKind::Generated), "generated files"),
            (lacks(FileKind::Cpp), "hand-written C++"),
        ];
        omissions
            .into_iter()
            .filter_map(|(is_left_out, what)| is_left_out.then_some(what))
            .collect()
    }
}
