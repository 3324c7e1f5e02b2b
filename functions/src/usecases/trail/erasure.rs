//! Erasing what an approval holds of arguments and free text. Its chain stays verifiable.

use sayso_domain::approval::{Approval, Case, Command};
use sayso_domain::{Refusal, Scope};
use uuid::Uuid;

use crate::error::retry;
use crate::store::records::approvals::{Revision, approval_at};
use crate::store::records::entries::Logged;
use crate::store::records::trail::Erasure;
use crate::store::{Batch, Record};
use crate::usecases::{Caller, approvals};
use crate::{App, Error, Result};

/// Erases a settled call, and the task that was opened about it, which holds a copy.
pub async fn on_request(app: &App, caller: &Caller, id: Uuid) -> Result<Case> {
    if approvals::get(app, caller, id).await?.approval.is_pending() {
        return Err(Refusal::StillOpen.into());
    }
    let task_id = Scope::task_id(id);
    if app
        .store
        .get(&approval_at(&caller.project, task_id))
        .await?
        .is_some_and(|it| it.is_pending())
    {
        let detail = format!("the task {task_id} about this call must be settled first");
        return Err(Error::refused(409, "still_open", detail));
    }
    let erasure = Erasure { project: caller.project.clone(), approval_id: id, at: app.clock.now() };
    let mut batch = Batch::new();
    batch.put(&erasure)?;
    app.commit(batch).await?;
    finish(app, caller, &erasure).await?;
    approvals::get(app, caller, id).await
}

/// Finishes the erasures that a crash has cut off.
pub async fn sweep(app: &App, project: &str) -> Result<()> {
    /// Keeps the sweeper from taking over, and being named for, a request that is still at work.
    const REQUEST_FIRST_S: u32 = 30;
    for erasure in app.store.all(&Erasure::of(project)).await? {
        if erasure.at.plus_s(REQUEST_FIRST_S) <= app.clock.now() {
            finish(app, &Caller::system(project), &erasure).await?;
        }
    }
    Ok(())
}

async fn finish(app: &App, caller: &Caller, erasure: &Erasure) -> Result<()> {
    erase(app, caller, erasure.approval_id).await?;
    erase(app, caller, Scope::task_id(erasure.approval_id)).await?;
    app.delete(erasure.key()).await
}

/// Safe to repeat. Leaves alone what does not exist, is retired or is still open.
pub(super) async fn erase(app: &App, caller: &Caller, id: Uuid) -> Result<()> {
    let approval = app.store.get(&approval_at(&caller.project, id)).await?;
    if approval.is_none_or(|approval| approval.retired || approval.is_pending()) {
        return Ok(());
    }
    let case = approvals::act(app, caller, id, &Command::Erase).await?;
    delete_revisions(app, &case.approval, 1).await?;
    retry(|| async {
        let entries = app.store.all(&Logged::of_approval(&caller.project, id)).await?;
        let mut batch = Batch::new();
        for mut logged in entries.into_iter().filter(|logged| logged.entry.salt.is_some()) {
            logged.entry.erase_text();
            batch.update(&logged)?;
        }
        app.commit_each(batch).await
    })
    .await
}

/// One at a time, since a transaction counts the size of what it deletes.
pub(super) async fn delete_revisions(app: &App, approval: &Approval, first: u32) -> Result<()> {
    for number in first..=approval.revision {
        app.delete(Revision::at(&approval.scope.project, approval.id, number)).await?;
    }
    Ok(())
}
