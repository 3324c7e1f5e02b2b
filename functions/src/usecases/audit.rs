//! Writing audit entries, and reading them with their arguments.

use sayso_domain::audit::{Chain, Entry, Event};
use sayso_domain::limits::PAGE_BYTES;
use sayso_domain::wire::Page;
use uuid::Uuid;

use super::{Caller, approvals};
use crate::secrets::{new_id, salt};
use crate::store::Batch;
use crate::store::records::approvals::{Revision, approval_at};
use crate::store::records::entries::{Announcement, Logged};
use crate::{App, Result, notify};

/// An event carries the arguments that are written with its entry. Those of a seal's entries must
/// be few enough to send in one attempt.
const RIDER_BYTES: usize = 16 << 10;

pub fn entry(app: &App, caller: &Caller, event: Event) -> Entry {
    Entry::new(&caller.project, event, caller.route, app.clock.now())
}

/// Commits a change to a project's settings together with its entry.
pub async fn commit(app: &App, mut batch: Batch, entry: Entry) -> Result<()> {
    record(app, &mut batch, entry).await?;
    app.commit(batch).await
}

/// Adds an entry that is a chain of its own.
pub async fn record(app: &App, batch: &mut Batch, entry: Entry) -> Result<()> {
    log(app, batch, Chain::default().append(new_id(), entry, salt())).await
}

/// Adds an entry that has its place. What nobody waits for is announced only once it is sealed.
pub(super) async fn log(app: &App, batch: &mut Batch, entry: Entry) -> Result<()> {
    let announcement = match notify::has_audience(app, &entry).await? {
        true if entry.is_news() => Announcement::Due,
        true if entry.shows_arguments() && batch.bytes() > RIDER_BYTES => Announcement::AfterSeal,
        true => Announcement::WithSeal,
        false => Announcement::Done,
    };
    // An insert, or the retry after a lost reply could undo the mark of a seal.
    batch.insert(&Logged { entry, announcement, sealed: false })
}

/// Fills in the masked arguments of the entries that show them, unless they have been erased.
pub async fn with_arguments(app: &App, mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let keys_of = |entry: &Entry| {
        let (project, id) =
            (&entry.project_id, entry.approval_id.filter(|_| entry.shows_arguments())?);
        Some((approval_at(project, id), Revision::at(project, id, entry.revision?)))
    };
    let keys: Vec<_> = entries.iter().map(keys_of).collect();
    let places: Vec<_> =
        keys.iter().flatten().flat_map(|(head, revision)| [&head.place, &revision.place]).collect();
    let found = app.store.fetch(&places).await?;
    for (entry, keys) in entries.iter_mut().zip(&keys) {
        if let Some((head, revision)) = keys
            && let (Some(approval), Some(revision)) = (found.get(head)?, found.get(revision)?)
            && approval.erased_at.is_none()
        {
            entry.tool_arguments =
                Some(revision.payload.mask(&approval.terms).object(&revision.payload.params));
        }
    }
    Ok(entries)
}

/// What has happened to one approval, oldest first on each page.
pub async fn timeline(
    app: &App,
    caller: &Caller,
    id: Uuid,
    cursor: Option<&str>,
    limit: usize,
) -> Result<Page<Entry>> {
    let case = approvals::get(app, caller, id).await?;
    let span = Logged::of_approval(&caller.project, id);
    let mut limit = limit;
    loop {
        let page = app.store.page(&span, cursor, limit).await?.map(|logged| logged.value.entry);
        let mut items = with_arguments(app, page.items).await?;
        // Only many revisions of large arguments can outgrow a page.
        if case.approval.revision > 1
            && limit > 1
            && serde_json::to_vec(&items).is_ok_and(|body| body.len() > PAGE_BYTES)
        {
            limit = items.len() / 2;
            continue;
        }
        items.sort_by_key(|entry| entry.at);
        return Ok(Page { items, next_cursor: page.next_cursor });
    }
}
