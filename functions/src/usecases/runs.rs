//! Reading and changing runs.

use sayso_domain::approval::Approval;
use sayso_domain::audit::Event;
use sayso_domain::run::{Run, RunStatus};
use sayso_domain::wire::{Page, RunView};
use sayso_domain::{Refusal, Scope, Time, check};

use super::inbox::caught_up;
use super::{Caller, approvals, audit};
use crate::error::retry;
use crate::store::records::approvals::approval_at;
use crate::store::records::runs::{GrantPointer, Step, run_at};
use crate::store::{Batch, ListQuery, Stored};
use crate::{App, Error, Result};

pub(super) async fn find(app: &App, scope: &Scope, run_id: &str) -> Result<Option<Stored<Run>>> {
    check::label("run_id", run_id)?;
    app.store.get(&run_at(scope, run_id)).await
}

/// The run as it stands now: calls that it waits for have timed out, and a silent worker has lost it.
pub async fn get(app: &App, scope: &Scope, run_id: &str) -> Result<Run> {
    let run = find(app, scope, run_id).await?.ok_or_else(|| Error::not_found("run"))?;
    let waiting: Vec<_> = run
        .park
        .iter()
        .flat_map(|park| &park.waiting)
        .map(|id| approval_at(&scope.project, *id))
        .collect();
    let mut is_current = run.lease.as_ref().is_none_or(|lease| app.clock.now() < lease.expires_at);
    for approval in app.store.get_all(&waiting).await? {
        is_current &= caught_up(app, approval.value).await?.is_pending();
    }
    if is_current {
        return Ok(run.value);
    }
    change(
        app,
        &Caller::system(&scope.project),
        scope,
        run_id,
        |run, now| Ok(run.expire_lease(now)),
    )
    .await
}

/// Load, apply, commit, for a run on its own.
pub async fn change(
    app: &App,
    caller: &Caller,
    scope: &Scope,
    run_id: &str,
    apply: impl Fn(&mut Run, Time) -> Result<Vec<Event>, Refusal>,
) -> Result<Run> {
    retry(|| async {
        let before = find(app, scope, run_id).await?.ok_or_else(|| Error::not_found("run"))?;
        let mut run = before.value.clone();
        let events = apply(&mut run, app.clock.now())?;
        if run != before.value {
            let mut batch = Batch::new();
            save(app, caller, &mut batch, Some(&before), &run, events).await?;
            app.commit(batch).await?;
        }
        Ok(run)
    })
    .await
}

/// Adds a run and its events to `batch`, which then holds only if the run is as it was read.
pub(super) async fn save(
    app: &App,
    caller: &Caller,
    batch: &mut Batch,
    before: Option<&Stored<Run>>,
    run: &Run,
    events: Vec<Event>,
) -> Result<()> {
    match before {
        Some(before) if before.value == *run => batch.check(before),
        _ => batch.save(run, before.map(|before| before.version))?,
    }
    let is_new = |id| before.is_none_or(|before| before.grants.iter().all(|old| old.id != id));
    for grant in run.grants.iter().filter(|grant| is_new(grant.id)) {
        let (scope, run_id) = (run.scope.clone(), run.id.clone());
        batch.put(&GrantPointer { id: grant.id, scope, run_id, expires_at: grant.expires_at })?;
    }
    for event in events {
        audit::record(
            app,
            batch,
            audit::entry(app, caller, event).about_agent(&run.scope, Some(&run.id)),
        )
        .await?;
    }
    Ok(())
}

pub async fn finish(
    app: &App,
    caller: &Caller,
    scope: &Scope,
    run_id: &str,
    status: RunStatus,
    lease_token: Option<&str>,
) -> Result<Run> {
    change(app, caller, scope, run_id, |run, now| {
        run.require_worker(lease_token)?;
        run.finish(status, &caller.actor, now)
    })
    .await
}

/// A run's due work: cancelling what is still pending after its end, or taking back a lease.
pub async fn catch_up(app: &App, run: &Run) -> Result<()> {
    if run.end.is_some() {
        for approval in
            whole_ledger(app, run).await?.iter().filter(|approval| approval.is_pending())
        {
            approvals::read(app, &run.scope.project, approval.id).await?;
        }
    }
    change(app, &Caller::system(&run.scope.project), &run.scope, &run.id, |current, now| {
        current.end.iter_mut().for_each(|end| end.wound_down |= run.end.is_some());
        Ok(current.expire_lease(now))
    })
    .await
    .map(drop)
}

pub async fn with_ledger(
    app: &App,
    scope: &Scope,
    run_id: &str,
    cursor: Option<&str>,
    limit: usize,
) -> Result<RunView> {
    check::label("run_id", run_id)?;
    let steps = app.store.page(&Step::of(scope, run_id), cursor, limit).await?;
    let mut ledger = Vec::new();
    for approval in approvals_of(app, &steps.items).await? {
        ledger.push(caught_up(app, approval).await?.row(&app.settings.public_url));
    }
    let run = get(app, scope, run_id).await?;
    Ok(RunView { ledger: Some(ledger), next_cursor: steps.next_cursor, ..RunView::from(&run) })
}

/// Oldest first.
pub(super) async fn whole_ledger(app: &App, run: &Run) -> Result<Vec<Approval>> {
    approvals_of(app, &app.store.all(&Step::of(&run.scope, &run.id)).await?).await
}

async fn approvals_of(app: &App, steps: &[Stored<Step>]) -> Result<Vec<Approval>> {
    let keys: Vec<_> =
        steps.iter().map(|step| approval_at(&step.scope.project, step.approval_id)).collect();
    let approvals = app.store.get_all(&keys).await?.into_iter().map(|approval| approval.value);
    Ok(approvals.filter(|approval| !approval.retired).collect())
}

pub async fn list(
    app: &App,
    query: &ListQuery,
    cursor: Option<&str>,
    limit: usize,
) -> Result<Page<RunView>> {
    Ok(app
        .store
        .list::<Run>(query, cursor, limit, |_| true)
        .await?
        .map(|run| RunView::from(&run.value)))
}
