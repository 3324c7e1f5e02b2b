//! Standing grants. They are given with a decision, and listed and revoked here.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use sayso_domain::actor::Permission;
use sayso_domain::run::Grant;
use sayso_domain::wire::{GrantView, Page};

use crate::http::{Id, Paging, Path, Query, Routes, routes};
use crate::store::records::agents::Agent;
use crate::store::records::runs::{GrantPointer, run_at};
use crate::usecases::credentials::MemberAccess;
use crate::usecases::runs;
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    routes![list, revoke]
}

/// The grants that can still be used
#[utoipa::path(get, path = "/v1/projects/{project}/grants", tag = "Review", params(Paging), responses((status = 200, body = Page<GrantView>)))]
async fn list(
    State(app): State<App>,
    access: MemberAccess,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<GrantView>>> {
    access.require(Permission::View)?;
    let page = app
        .store
        .page(&GrantPointer::of(access.project()), paging.cursor(), paging.limit()?)
        .await?;
    let keys: Vec<_> =
        page.items.iter().map(|at| (run_at(&at.scope, &at.run_id), Agent::at(&at.scope))).collect();
    let places: Vec<_> = keys.iter().flat_map(|(run, agent)| [&run.place, &agent.place]).collect();
    let found = app.store.fetch(&places).await?;

    let mut items = Vec::new();
    for (pointer, (run, agent)) in page.items.iter().zip(&keys) {
        let Some((run, agent)) = found.get(run)?.zip(found.get(agent)?) else { continue };
        let holds = |grant: &&Grant| {
            grant.id == pointer.id
                && grant.is_live(app.clock.now())
                && grant.policy_version == agent.policy_version
        };
        items.extend(run.grants.iter().find(holds).map(|grant| GrantView {
            id: grant.id,
            environment: run.scope.environment.clone(),
            agent_name: run.scope.agent.clone(),
            run_id: run.id.clone(),
            tool_name: grant.tool_name.clone(),
            any_arguments: grant.call.is_none(),
            granted_by: grant.email.clone(),
            expires_at: grant.expires_at,
            uses_left: grant.uses_left,
        }));
    }
    Ok(Json(Page { items, next_cursor: page.next_cursor }))
}

/// Revoke a grant
#[utoipa::path(delete, path = "/v1/projects/{project}/grants/{id}", tag = "Review", responses((status = 204)))]
async fn revoke(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
) -> Result<StatusCode> {
    let caller = access.require(Permission::Decide)?;
    let at = app
        .store
        .get(&GrantPointer::at(access.project(), id))
        .await?
        .ok_or_else(|| Error::not_found("grant"))?;
    runs::change(&app, caller, &at.scope, &at.run_id, |run, _| {
        Ok(Vec::from_iter(run.revoke_grant(id, &caller.actor)))
    })
    .await?;
    Ok(StatusCode::NO_CONTENT)
}
