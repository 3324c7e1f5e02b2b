//! The sweeper: a pass each minute over all due work, and the timers that it sets.

mod timers;
mod trail;

use futures_util::{StreamExt, TryStreamExt, stream};
use sayso_domain::Time;
use sayso_domain::approval::Status;
pub use timers::handle;

use crate::app::HORIZON_S;
use crate::store::records::approvals::approvals_in;
use crate::store::records::people::Project;
use crate::store::{Batch, Hint, Lane, Stored};
use crate::{App, Error, Result};

/// What one pass takes from each lane. The oldest work goes first, and the next pass has the rest.
const WORK_PER_PASS: usize = 20_000;
const DELETES_AT_ONCE: usize = 8;
const PROJECTS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Swept {
    pub queued: usize,
    /// How long the oldest work has been due.
    pub overdue_ms: u64,
}

/// A step that fails does not keep the others from running.
pub async fn pass(app: &App) -> Result<Swept> {
    let projects = app.store.all(&Project::all()).await?;
    let swept = queue_due_work(app, &projects).await;
    let expired = delete_expired(app).await;
    let sealed = trail::pass(app, &projects).await;
    expired.and(sealed).and(swept)
}

async fn queue_due_work(app: &App, projects: &[Stored<Project>]) -> Result<Swept> {
    let now = app.clock.now();
    let until = now.plus_s(HORIZON_S);
    let mut hints = deadlines(app, projects, until).await?;
    for lane in [Lane::Timer, Lane::Delivery] {
        hints.extend(app.store.due(lane, until, WORK_PER_PASS).await?);
    }
    let overdue_ms = hints.iter().map(|hint| now.ms_since(hint.at)).max().unwrap_or(0);
    let swept = Swept { queued: hints.len(), overdue_ms };
    app.queue.send(hints, app.clock.now()).await.map(|()| swept)
}

/// An inbox is in the order of its deadlines, so those need no index of their own.
async fn deadlines(app: &App, projects: &[Stored<Project>], until: Time) -> Result<Vec<Hint>> {
    let inbox =
        |it: &Stored<Project>| approvals_in(&it.name, &it.environments, None, &[Status::Pending]);
    let inboxes: Vec<_> = projects.iter().map(inbox).collect();
    let read = |inbox| async move { app.store.timers(&inbox, until, WORK_PER_PASS).await };
    let reads = stream::iter(inboxes).map(read).buffer_unordered(PROJECTS_AT_ONCE);
    let mut hints: Vec<_> = reads.try_concat().await?;
    hints.sort_by_key(|hint| hint.at);
    hints.truncate(WORK_PER_PASS);
    Ok(hints)
}

async fn delete_expired(app: &App) -> Result<()> {
    let expired = app.store.due(Lane::Expiry, app.clock.now(), WORK_PER_PASS).await?;
    let delete = |hint| async {
        let mut batch = Batch::new();
        batch.expire(hint);
        match app.commit(batch).await {
            // The index lagged: the item has gone, or has a later time.
            Err(Error::Conflict) => Ok(()),
            result => result,
        }
    };
    stream::iter(expired)
        .map(delete)
        .buffer_unordered(DELETES_AT_ONCE)
        .collect::<Vec<_>>()
        .await
        .into_iter()
        .collect()
}
