//! Acting on approvals. The lifecycle function checks who may do what, and records who tried.

use axum::Json;
use axum::extract::State;
use sayso_domain::actor::Permission;
use sayso_domain::approval::Command;
use sayso_domain::wire::{
    ApprovalView, DecideRequest, EditRequest, Empty, ExtendRequest, ReasonRequest, Revealed,
};
use uuid::Uuid;

use super::approvals::view_among;
use crate::http::{Body, Id, Path, Routes, routes};
use crate::secrets::salt;
use crate::usecases::credentials::MemberAccess;
use crate::usecases::{approvals, policies};
use crate::{App, Result};

pub fn routes() -> Routes {
    routes![decide, edit, revoke, extend, escalate, reveal]
}

/// Approve, reject or answer
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/decide", tag = "Review", request_body = DecideRequest, responses((status = 200, body = ApprovalView)))]
async fn decide(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<DecideRequest>>,
) -> Result<Json<ApprovalView>> {
    act(&app, &access, id, Command::Decide(read(&access, body)?)).await
}

/// Change the arguments, as a new revision that needs fresh approval
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/edit", tag = "Review", request_body = EditRequest, responses((status = 200, body = ApprovalView)))]
async fn edit(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<EditRequest>>,
) -> Result<Json<ApprovalView>> {
    let request = read(&access, body)?;
    let case = approvals::get(&app, &access.caller, id).await?;
    let (agent, _) = policies::agent(&app, &case.approval.scope).await?;
    act(
        &app,
        &access,
        id,
        Command::Edit { request, rules: policies::rules(&app, &agent).await?, salt: salt() },
    )
    .await
}

/// Withdraw an approval that has not been claimed
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/revoke", tag = "Review", request_body = Option<ReasonRequest>, responses((status = 200, body = ApprovalView)))]
async fn revoke(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<ReasonRequest>>,
) -> Result<Json<ApprovalView>> {
    act(&app, &access, id, Command::Revoke { reason: read(&access, body)?.reason }).await
}

/// Move the deadline
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/extend", tag = "Review", request_body = ExtendRequest, responses((status = 200, body = ApprovalView)))]
async fn extend(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<ExtendRequest>>,
) -> Result<Json<ApprovalView>> {
    act(&app, &access, id, Command::Extend { seconds: read(&access, body)?.seconds }).await
}

/// Bring in the next backup approvers now
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/escalate", tag = "Review", responses((status = 200, body = ApprovalView)))]
async fn escalate(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<Empty>>,
) -> Result<Json<ApprovalView>> {
    read(&access, body)?;
    act(&app, &access, id, Command::Escalate).await
}

/// Read the arguments unmasked, which is audited
#[utoipa::path(post, path = "/v1/projects/{project}/approvals/{id}/reveal", tag = "Review", responses((status = 200, body = Revealed)))]
async fn reveal(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    body: Result<Body<Empty>>,
) -> Result<Json<Revealed>> {
    read(&access, body)?;
    let case = approvals::act(&app, &access.caller, id, &Command::Reveal).await?;
    Ok(Json(Revealed { revision: case.approval.revision, tool_params: case.revealed() }))
}

/// A missing permission is told before a bad body.
fn read<T>(access: &MemberAccess, body: Result<Body<T>>) -> Result<T> {
    body.map(|body| body.0).or_else(|error| access.require(Permission::Decide).and(Err(error)))
}

async fn act(
    app: &App,
    access: &MemberAccess,
    id: Uuid,
    command: Command,
) -> Result<Json<ApprovalView>> {
    let case = approvals::act(app, &access.caller, id, &command).await?;
    Ok(view_among(app, access, &case, &[]))
}
