//! An agent submits a call.

use sayso_domain::actor::Person;
use sayso_domain::approval::{Case, Opening, Rules, open, replay};
use sayso_domain::run::Run;
use sayso_domain::wire::CreateRequest;
use sayso_domain::{Refusal, check};
use uuid::Uuid;

use super::approvals::{self, Before};
use super::credentials::AgentAccess;
use super::{Caller, members, policies};
use crate::error::retry;
use crate::secrets::salt;
use crate::store::records::approvals::{Revision, approval_at};
use crate::store::records::people::Member;
use crate::store::records::runs::run_at;
use crate::{App, Error, Result};

pub struct Created {
    pub case: Case,
    pub is_replay: bool,
}

pub async fn create(
    app: &App,
    access: &AgentAccess,
    idempotency_key: &str,
    request: &CreateRequest,
) -> Result<Created> {
    check::label("Idempotency-Key", idempotency_key)?;
    request.run_id.as_deref().map_or(Ok(()), |run_id| check::label("run_id", run_id))?;
    let (caller, scope) = (&access.caller, &access.agent.scope);
    let id = request
        .undoes
        .map_or_else(|| scope.approval_id(idempotency_key), |step| scope.undo_id(step));
    tracing::Span::current().record("approval_id", tracing::field::display(id));
    let rules = policies::rules(app, &access.agent).await?;

    retry(|| async {
        // Most keys are new, so the write goes first and only its failure is worth a read.
        match open_new(app, access, id, request, &rules).await {
            Ok(case) => Ok(Created { case, is_replay: false }),
            Err(error @ (Error::Conflict | Error::Refused(_))) => {
                let case = replayed(app, caller, id, request).await?.ok_or(error)?;
                Ok(Created { case, is_replay: true })
            }
            Err(error) => Err(error),
        }
    })
    .await
}

async fn open_new(
    app: &App,
    access: &AgentAccess,
    id: Uuid,
    request: &CreateRequest,
    rules: &Rules,
) -> Result<Case> {
    let (caller, scope) = (&access.caller, &access.agent.scope);
    let run = request.run_id.as_ref().map(|run_id| run_at(scope, run_id));
    let undone = request.undoes.map(|step| approval_at(&scope.project, step));
    let places = [run.as_ref().map(|key| &key.place), undone.as_ref().map(|key| &key.place)];
    let found = caller.ahead.fetch(app, &places.into_iter().flatten().collect::<Vec<_>>()).await?;
    let run = run.map(|key| found.get(&key)).transpose()?.flatten();
    let undone =
        undone.map(|key| found.get(&key)).transpose()?.flatten().filter(|step| caller.sees(step));

    let opening = Opening {
        id,
        scope,
        request,
        rules,
        run: run.as_deref().cloned(),
        grantors: &grantors(app, run.as_deref(), &request.tool_name).await?,
        undone: undone.as_deref(),
        salt: salt(),
    };
    let transition = open(opening, app.clock.now())?;
    if transition.case.approval.is_pending() && access.agent.pending >= app.max_pending {
        let detail = format!("this agent is at its limit of {} pending approvals", app.max_pending);
        return Err(Error::refused(429, "too_many_pending", detail));
    }
    approvals::commit(app, caller, Before { approval: None, run }, transition).await
}

async fn grantors(app: &App, run: Option<&Run>, tool_name: &str) -> Result<Vec<Person>> {
    let Some(run) = run else { return Ok(Vec::new()) };
    let grants = run.grants.iter().filter(|grant| grant.tool_name == tool_name);
    let keys: Vec<_> =
        grants.map(|grant| Member::at(&run.scope.project, grant.member_id)).collect();
    Ok(app.store.get_all(&keys).await?.iter().map(|member| members::as_person(member)).collect())
}

async fn replayed(
    app: &App,
    caller: &Caller,
    id: Uuid,
    request: &CreateRequest,
) -> Result<Option<Case>> {
    if app.store.get(&approval_at(&caller.project, id)).await?.is_none() {
        return Ok(None);
    }
    let case = approvals::get(app, caller, id).await?;
    // Once erased, nothing shows that this is the same call.
    let first = app
        .store
        .get(&Revision::at(&caller.project, id, 1))
        .await?
        .ok_or(Refusal::IdempotencyConflict)?;
    replay(&first.payload, request)?;
    Ok(Some(case))
}
