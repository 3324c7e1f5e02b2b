//! Signing in with a link, signing out, and asking who one is.

use axum::Json;
use axum::extract::State;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use sayso_domain::actor::Route;
use sayso_domain::wire::{Me, Membership, RedeemRequest, SignInMethods};

use crate::http::{Body, Memberships, Routes, cookies, require_own_origin, routes};
use crate::store::{Batch, Record};
use crate::usecases::credentials::{self, MemberAccess, TokenKind};
use crate::usecases::{projects, sign_in};
use crate::{App, Result};

pub fn routes() -> Routes {
    routes![methods, redeem, sign_out, me]
}

/// The ways to sign in
#[utoipa::path(get, path = "/auth/methods", tag = "Sign-in", security(()), responses((status = 200, body = SignInMethods)))]
async fn methods(State(app): State<App>) -> Json<SignInMethods> {
    Json(SignInMethods { oidc: app.identity.is_some(), email: app.notifier.has_email() })
}

/// Trade a link's token for the sign-in cookie, once
#[utoipa::path(post, path = "/auth/redeem", tag = "Sign-in", security(()), request_body = RedeemRequest, responses((status = 200, body = Me)))]
async fn redeem(
    State(app): State<App>,
    headers: HeaderMap,
    Body(request): Body<RedeemRequest>,
) -> Result<Response> {
    // Another site must not sign a browser in as someone else. Programs send no origin.
    if headers.contains_key(ORIGIN) {
        require_own_origin(&app, &headers)?;
    }
    let issued = sign_in::redeem(&app, &request.token).await?;
    let access =
        credentials::member(&app, TokenKind::Cookie, &issued.token, Route::Dashboard).await?;
    Ok(([cookies::set(&app, &issued)], describe(&app, vec![access]).await?).into_response())
}

/// End this browser's sign-ins
#[utoipa::path(post, path = "/auth/sign-out", tag = "Sign-in", responses((status = 204)))]
async fn sign_out(
    State(app): State<App>,
    Memberships(mut accesses): Memberships,
) -> Result<Response> {
    accesses.retain(|access| access.caller.route == Route::Dashboard);
    for access in &accesses {
        let mut batch = Batch::new();
        batch.delete(access.credential.key());
        app.commit(batch).await?;
    }
    let cleared = accesses.iter().map(|access| cookies::clear(&app, access.project()));
    Ok((StatusCode::NO_CONTENT, AppendHeaders(cleared), ()).into_response())
}

/// Who the caller is, in each project
#[utoipa::path(get, path = "/v1/me", tag = "Sign-in", responses((status = 200, body = Me)))]
async fn me(State(app): State<App>, Memberships(accesses): Memberships) -> Result<Json<Me>> {
    describe(&app, accesses).await
}

async fn describe(app: &App, accesses: Vec<MemberAccess>) -> Result<Json<Me>> {
    let mut memberships = Vec::new();
    for MemberAccess { caller, person, .. } in accesses {
        memberships.push(Membership {
            environments: projects::environments(app, &caller.project, None).await?,
            project: caller.project,
            member_id: person.id,
            email: person.email,
            groups: person.groups,
            permissions: person.permissions,
        });
    }
    Ok(Json(Me { memberships }))
}
