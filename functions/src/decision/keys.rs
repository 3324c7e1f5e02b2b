//! Agent keys and personal keys.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use sayso_domain::actor::Permission;
use sayso_domain::wire::{AgentKeyRequest, KeyView, NewKey, Page, PersonalKeyRequest};

use super::agents::AgentPath;
use crate::http::{Body, Id, Paging, Path, Query, Routes, routes};
use crate::store::records::credentials::{Credential, Holder};
use crate::store::records::people::Member;
use crate::usecases::credentials::{self, MemberAccess};
use crate::{App, Result};

pub fn routes() -> Routes {
    routes![list, create_personal, create_for_agent, revoke]
}

/// The caller's own keys; for admins, all keys
#[utoipa::path(get, path = "/v1/projects/{project}/keys", tag = "Settings", params(Paging), responses((status = 200, body = Page<KeyView>)))]
async fn list(
    State(app): State<App>,
    access: MemberAccess,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<KeyView>>> {
    let keys = app
        .store
        .page(&Credential::keys_of(access.project()), paging.cursor(), paging.limit()?)
        .await?;
    let members = app.store.all(&Member::of(access.project())).await?;
    let is_admin = access.require(Permission::Admin).is_ok();
    let view = |key: &Credential| {
        let (id, name, created_at) = (key.id(), key.name.clone(), key.created_at);
        let blank = KeyView {
            id,
            name,
            created_at,
            email: None,
            permissions: Vec::new(),
            mcp_approve: false,
            environment: None,
            agent_name: None,
        };
        match key.holder.clone() {
            Holder::Agent { environment, agent } => is_admin.then_some(KeyView {
                environment: Some(environment),
                agent_name: Some(agent),
                ..blank
            }),
            Holder::Member(holder) => {
                // A removed member's keys are dead, and not worth showing.
                let member =
                    members.iter().find(|member| member.membership == holder.membership)?;
                let permissions = holder.narrow(&member.permissions);
                let view = KeyView {
                    email: Some(holder.email),
                    permissions,
                    mcp_approve: holder.mcp_approve,
                    ..blank
                };
                (is_admin || holder.id == access.person.id).then_some(view)
            }
        }
    };
    Ok(Json(Page {
        items: keys.items.iter().filter_map(|key| view(key)).collect(),
        next_cursor: keys.next_cursor,
    }))
}

/// Make a personal key, for the caller only
#[utoipa::path(post, path = "/v1/projects/{project}/keys", tag = "Settings", request_body = PersonalKeyRequest, responses((status = 201, body = NewKey)))]
async fn create_personal(
    State(app): State<App>,
    access: MemberAccess,
    Body(request): Body<PersonalKeyRequest>,
) -> Result<(StatusCode, Json<NewKey>)> {
    Ok((StatusCode::CREATED, Json(credentials::create_personal_key(&app, &access, request).await?)))
}

/// Make an agent key
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/agents/{agent}/keys", tag = "Settings", request_body = AgentKeyRequest, responses((status = 201, body = NewKey)))]
async fn create_for_agent(
    State(app): State<App>,
    access: MemberAccess,
    Path(agent): Path<AgentPath>,
    body: Result<Body<AgentKeyRequest>>,
) -> Result<(StatusCode, Json<NewKey>)> {
    let caller = access.require(Permission::Admin)?;
    let key = credentials::create_agent_key(
        &app,
        caller,
        &agent.scope(&app, caller).await?,
        body?.0.name.as_deref(),
    )
    .await?;
    Ok((StatusCode::CREATED, Json(key)))
}

/// Revoke a key of either kind
#[utoipa::path(delete, path = "/v1/projects/{project}/keys/{id}", tag = "Settings", responses((status = 204)))]
async fn revoke(
    State(app): State<App>,
    access: MemberAccess,
    Path(Id { id }): Path<Id>,
) -> Result<StatusCode> {
    credentials::revoke_key(&app, &access, id).await.map(|()| StatusCode::NO_CONTENT)
}
