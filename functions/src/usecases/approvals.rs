//! The one loop that changes an approval: load, apply, commit.

use std::sync::Arc;

use sayso_domain::Refusal;
use sayso_domain::actor::Actor;
use sayso_domain::approval::{Approval, Case, Command, Transition, apply};
use sayso_domain::audit::{Entry, Event, action};
use sayso_domain::run::Run;
use uuid::Uuid;

use super::{Caller, Subject, audit, runs};
use crate::error::retry;
use crate::secrets::salt;
use crate::store::records::approvals::{Revision, approval_at};
use crate::store::records::runs::{Step, run_at};
use crate::store::{Batch, Stored, Version};
use crate::{App, Error, Result};

/// A case, and what it was read from.
pub(super) struct Loaded {
    pub case: Case,
    pub before: Before,
}

#[derive(Default)]
pub(super) struct Before {
    /// The approval's version and revision. None for a new one.
    pub approval: Option<(Version, u32)>,
    pub run: Option<Stored<Run>>,
}

/// The approval as it stands now. If its deadline has passed, the timeout is committed first.
pub async fn get(app: &App, caller: &Caller, id: Uuid) -> Result<Case> {
    act(app, caller, id, &Command::Tick).await
}

/// The same, on Sayso's own behalf.
pub async fn read(app: &App, project: &str, id: Uuid) -> Result<Case> {
    get(app, &Caller::system(project), id).await
}

pub async fn act(app: &App, caller: &Caller, id: Uuid, command: &Command) -> Result<Case> {
    tracing::Span::current().record("approval_id", tracing::field::display(id));
    retry(|| async {
        let Loaded { case, before } = load(app, caller, id).await?;
        let now = app.clock.now();
        // A refusal must not tell of a timeout that is not stored yet, so that goes first, on its own.
        if case.is_behind(now) && !matches!(command, Command::Tick) {
            commit(app, caller, before, apply(case, &Command::Tick, &Actor::System, now)?).await?;
            return Err(Error::Conflict);
        }
        let approval = case.approval.clone();
        match apply(case, command, &caller.actor, now) {
            Ok(transition) => commit(app, caller, before, transition).await,
            Err(refusal) => {
                record_refusal(app, caller, &approval, command, &refusal).await?;
                Err(refusal.into())
            }
        }
    })
    .await
}

pub(super) async fn load(app: &App, caller: &Caller, id: Uuid) -> Result<Loaded> {
    let project = &caller.project;
    let places = Subject::Approval(id).places(project, None);
    let found = caller.ahead.fetch(app, &Vec::from_iter(&places)).await?;
    let head = found.get(&approval_at(project, id))?.filter(|approval| caller.sees(approval));
    let Stored { value: approval, version } = head.ok_or_else(|| Error::not_found("approval"))?;
    if approval.retired {
        return Err(Error::refused(410, "gone", "retention has removed this approval"));
    }

    let current = Revision::at(project, id, approval.revision);
    let run = approval.run_id.as_ref().map(|run_id| run_at(&approval.scope, run_id));
    let mut revision = found.get(&current)?;
    let unread = [run.as_ref().map(|run| &run.place), revision.is_none().then_some(&current.place)];
    let found = app.store.fetch(&unread.into_iter().flatten().collect::<Vec<_>>()).await?;
    revision = revision.or(found.get(&current)?);
    let run = run.map(|run| found.get(&run)).transpose()?.flatten();

    let payload = match revision {
        _ if approval.erased_at.is_some() => Arc::default(),
        Some(revision) => revision.value.payload,
        // It was erased between the two reads.
        None => return Err(Error::Conflict),
    };
    let case = Case { payload, run: run.as_ref().map(|run| run.value.clone()), approval };
    Ok(Loaded { before: Before { approval: Some((version, case.approval.revision)), run }, case })
}

/// Writes the new state, its audit entries and the work that they make due.
pub(super) async fn commit(
    app: &App,
    caller: &Caller,
    before: Before,
    transition: Transition,
) -> Result<Case> {
    let Transition { mut case, events, run_events, now } = transition;
    if events.is_empty() {
        return Ok(case);
    }
    let Case { approval, payload, run } = &mut case;
    let project = &caller.project;
    let mut batch = Batch::new();

    if before.approval.is_none_or(|(_, revision)| revision != approval.revision) {
        let (approval_id, number) = (approval.id, approval.revision);
        batch.put(&Revision {
            project: project.clone(),
            approval_id,
            number,
            payload: payload.clone(),
        })?;
    }
    for event in events {
        let mut entry = Entry::new(project, event, caller.route, now).about_approval(approval);
        entry.arguments_commitment = entry.shows_arguments().then(|| payload.commitment());
        audit::log(app, &mut batch, approval.chain.append(approval.id, entry, salt())).await?;
    }
    batch.save(approval, before.approval.map(|(version, _)| version))?;
    if let Some(run) = run {
        runs::save(app, caller, &mut batch, before.run.as_ref(), run, run_events).await?;
        if before.approval.is_none() {
            let (scope, run_id) = (run.scope.clone(), run.id.clone());
            batch.put(&Step {
                scope,
                run_id,
                at_micros: app.clock.micros(),
                approval_id: approval.id,
            })?;
        }
    }
    app.commit(batch).await?;
    app.waiters.wake(approval.id);
    Ok(case)
}

/// Records attempts to decide or to run a call that the rules turned down. Slips of form are left out,
/// and so is an agent that merely asks too early.
async fn record_refusal(
    app: &App,
    caller: &Caller,
    approval: &Approval,
    command: &Command,
    refusal: &Refusal,
) -> Result<()> {
    let (status, code) = refusal.status_and_code();
    let matters = match command {
        Command::Claim { .. } => !approval.is_pending(),
        _ => matches!(caller.actor, Actor::Person(_)),
    };
    if !matters || !(matches!(status, 403 | 409) || matches!(refusal, Refusal::EditDenied(_))) {
        return Ok(());
    }
    let event = Event::new(action::REFUSED, &caller.actor)
        .with("command", command.name())
        .with("code", code);
    let mut batch = Batch::new();
    audit::record(app, &mut batch, audit::entry(app, caller, event).about_approval(approval))
        .await?;
    app.commit(batch).await
}
