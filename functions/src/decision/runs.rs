//! Runs, as people see them: never their checkpoints' state.

use axum::Json;
use axum::extract::State;
use sayso_domain::actor::Permission;
use sayso_domain::check;
use sayso_domain::run::RunStatus;
use sayso_domain::wire::{Empty, Page, RunView};
use serde::Deserialize;

use super::agents::AgentPath;
use crate::http::{Body, Paging, Path, Query, Routes, RunId, routes};
use crate::store::records::runs::runs_in;
use crate::usecases::credentials::MemberAccess;
use crate::usecases::{projects, runs};
use crate::{App, Result};

pub fn routes() -> Routes {
    routes![list, get, cancel]
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    #[param(inline)]
    status: Option<RunStatus>,
    environment: Option<String>,
    agent: Option<String>,
}

/// A project's runs, newest first
#[utoipa::path(get, path = "/v1/projects/{project}/runs", tag = "Review", params(Filter, Paging), responses((status = 200, body = Page<RunView>)))]
async fn list(
    State(app): State<App>,
    access: MemberAccess,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<RunView>>> {
    access.require(Permission::View)?;
    filter.agent.as_deref().map_or(Ok(()), |agent| check::name("agent", agent))?;
    let environments =
        projects::environments(&app, access.project(), filter.environment.as_deref()).await?;
    let query = runs_in(access.project(), &environments, filter.agent.as_deref(), filter.status)
        .descending();
    runs::list(&app, &query, paging.cursor(), paging.limit()?).await.map(Json)
}

/// A run with its ledger
#[utoipa::path(get, path = "/v1/projects/{project}/environments/{env}/agents/{agent}/runs/{run_id}", tag = "Review", params(Paging), responses((status = 200, body = RunView)))]
async fn get(
    State(app): State<App>,
    access: MemberAccess,
    Path(agent): Path<AgentPath>,
    Path(RunId { run_id }): Path<RunId>,
    Query(paging): Query<Paging>,
) -> Result<Json<RunView>> {
    let scope = agent.scope(&app, access.require(Permission::View)?).await?;
    runs::with_ledger(&app, &scope, &run_id, paging.cursor(), paging.limit()?).await.map(Json)
}

/// Cancel a run and its pending calls
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/agents/{agent}/runs/{run_id}/cancel", tag = "Review", responses((status = 200, body = RunView)))]
async fn cancel(
    State(app): State<App>,
    access: MemberAccess,
    Path(agent): Path<AgentPath>,
    Path(RunId { run_id }): Path<RunId>,
    _: Body<Empty>,
) -> Result<Json<RunView>> {
    let caller = access.require(Permission::Decide)?;
    let run = runs::finish(
        &app,
        caller,
        &agent.scope(&app, caller).await?,
        &run_id,
        RunStatus::Cancelled,
        None,
    )
    .await?;
    Ok(Json(RunView::from(&run)))
}
