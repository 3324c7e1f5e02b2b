//! Reading approvals.

use axum::Json;
use axum::extract::State;
use sayso_domain::actor::{Permission, Person};
use sayso_domain::approval::Case;
use sayso_domain::audit::Entry;
use sayso_domain::wire::{ApprovalView, Page};

use crate::http::{Id, Paging, Path, Query, Routes, routes};
use crate::usecases::credentials::MemberAccess;
use crate::usecases::inbox::{self, Filter};
use crate::usecases::{approvals, audit, members};
use crate::{App, Result};

pub fn routes() -> Routes {
    routes![list, get, timeline]
}

/// The inbox
///
/// Pending calls first, nearest deadline on top; then settled ones, newest first. Rows have no arguments.
#[utoipa::path(get, path = "/v1/projects/{project}/approvals", tag = "Review", params(Filter, Paging), responses((status = 200, body = Page<ApprovalView>)))]
async fn list(
    State(app): State<App>,
    access: MemberAccess,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ApprovalView>>> {
    access.require(Permission::View)?;
    inbox::list(&app, access.project(), &filter, paging.cursor(), paging.limit()?).await.map(Json)
}

/// A call with its masked arguments
#[utoipa::path(get, path = "/v1/projects/{project}/approvals/{id}", tag = "Review", responses((status = 200, body = ApprovalView)))]
async fn get(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
) -> Result<Json<ApprovalView>> {
    let case = approvals::get(&app, access.require(Permission::View)?, id).await?;
    view(&app, &access, &case).await
}

/// A call's timeline, refused attempts included
#[utoipa::path(get, path = "/v1/projects/{project}/approvals/{id}/audit", tag = "Review", params(Paging), responses((status = 200, body = Page<Entry>)))]
async fn timeline(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Entry>>> {
    audit::timeline(&app, access.require(Permission::View)?, id, paging.cursor(), paging.limit()?)
        .await
        .map(Json)
}

pub(super) async fn view(
    app: &App,
    access: &MemberAccess,
    case: &Case,
) -> Result<Json<ApprovalView>> {
    // Only a pending call can lack approvers, so only then are the members read.
    let members = match case.approval.is_pending() {
        true => members::people(app, access.project()).await?,
        false => Vec::new(),
    };
    Ok(view_among(app, access, case, &members))
}

pub(super) fn view_among(
    app: &App,
    access: &MemberAccess,
    case: &Case,
    members: &[Person],
) -> Json<ApprovalView> {
    let review = Some(case.review_by(&access.person, members));
    Json(ApprovalView { review, ..case.masked(&app.settings.public_url) })
}
