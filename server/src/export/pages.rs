//! The pages that are a file each, and that read without script.

use askama::Template;
use tdgrok_store::{FileKind, Paging};

use super::options::ServerUrl;
use super::paths;
use super::site_map::SiteMap;
use super::writer::MirrorWriter;
use crate::addresses::{Links, View};
use crate::assets;
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::pages::{diagnostics, file, folder, left_out, target};

const SCRIPTS: &[&str] = &["mirror.js"];

#[derive(Template)]
#[template(path = "export/home.html")]
struct HomePage<'a> {
    links: Links<'a>,
    site: &'a SiteMap<'a>,
}

#[derive(Template)]
#[template(path = "export/search.html")]
struct SearchPage<'a> {
    links: Links<'a>,
    site: &'a SiteMap<'a>,
}

#[derive(Template)]
#[template(path = "export/detail.html")]
struct DetailPage<'a> {
    links: Links<'a>,
    site: &'a SiteMap<'a>,
}

#[derive(Template)]
#[template(path = "export/needs-server.html")]
struct NeedsServerPage<'a> {
    site: &'a SiteMap<'a>,
}

pub(super) fn write(writer: &MirrorWriter<'_>) -> Result<()> {
    write_front(writer)?;
    write_source(writer)
}

fn write_front(writer: &MirrorWriter<'_>) -> Result<()> {
    let site = writer.site;
    for asset in assets::ALL {
        writer.staging.write(&paths::asset(asset.name), asset.text)?;
    }
    writer.write_page(paths::HOME, |links| Page::new("Home", &HomePage { links, site }))?;
    writer.write_page(paths::SEARCH, |links| scripted("Search", &SearchPage { links, site }))?;
    writer.write_page(paths::DETAIL, |links| scripted("Detail", &DetailPage { links, site }))?;
    writer.write_page(paths::NEEDS_SERVER, |_| {
        scripted("Not in this mirror", &NeedsServerPage { site })
    })?;
    writer.write_page(paths::TARGETS, target::render_list)?;
    writer.write_page(paths::DIAGNOSTICS, |links| diagnostics::render(links, Paging::ALL))?;
    writer.write_page(paths::LEFT_OUT, |links| left_out::render(links, Paging::ALL))?;
    for target in &site.scope.targets {
        let paths = &site.targets[target.name.as_str()];
        writer.write_page(&paths.page, |links| target::render(links, target))?;
        writer.write_page(&paths.unreferenced, |links| {
            target::render_unreferenced(links, target, Paging::ALL)
        })?;
    }
    Ok(())
}

fn write_source(writer: &MirrorWriter<'_>) -> Result<()> {
    let site = writer.site;
    writer.progress.stage("Writing the source", site.scope.files.len());
    for (&path, page) in &site.folders {
        writer.write_page(page, |links| {
            folder::render(links, path)?.ok_or_else(|| Error::not_found(path))
        })?;
    }
    writer.each(&site.scope.files, |_, file| {
        let paths = &site.files[&*file.path];
        writer.write_page(&paths.page, |links| file::render(links, file, 1))?;
        let pieces = site.scope.snapshot.raw(file.id)?.collect::<Result<Vec<_>, _>>()?;
        writer.staging.write(&paths.raw, pieces.concat())
    })
}

fn scripted(title: &str, body: &impl Template) -> Result<Page> {
    Ok(Page { scripts: SCRIPTS, ..Page::new(title, body)? })
}

impl SiteMap<'_> {
    fn server_url(&self) -> Option<&str> {
        self.server.map(ServerUrl::as_str)
    }

    /// What the project has and the mirror lacks.
    fn omissions(&self) -> Vec<&'static str> {
        let (scope, snapshot) = (&self.scope, self.scope.snapshot);
        let lacks = |kind| {
            !scope.has_kind(kind) && snapshot.sources().files().iter().any(|it| it.kind == kind)
        };
        let omissions = [
            (scope.targets.len() < snapshot.roots().all().len(), "the project's other targets"),
            (lacks(FileKind::Generated), "generated files"),
            (lacks(FileKind::Cpp), "hand-written C++ and other text"),
        ];
        omissions
            .into_iter()
            .filter_map(|(is_left_out, what)| is_left_out.then_some(what))
            .collect()
    }
}
