//! Asking for a sign-in link by email.
//!
//! Nothing here looks at members, so neither the answer nor its timing tells who is one.

use axum::extract::State;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use sayso_domain::wire::channels::EmailSignInRequest;
use sayso_domain::{Digest, check};

use crate::error::retry;
use crate::http::{Body, Routes, require_own_origin, routes};
use crate::secrets::new_id;
use crate::store::Batch;
use crate::store::records::channels::{Delivery, Pace, Recipient};
use crate::{App, Error, Result};

const LINKS_PER_WINDOW: u32 = 3;
const WINDOW_MINUTES: u32 = 15;

pub fn routes() -> Routes {
    routes![ask]
}

/// Have sign-in links sent to an address, if it is a member's
#[utoipa::path(post, path = "/auth/email", tag = "Sign-in", security(()), request_body = EmailSignInRequest, responses((status = 202)))]
async fn ask(
    State(app): State<App>,
    headers: HeaderMap,
    Body(request): Body<EmailSignInRequest>,
) -> Result<StatusCode> {
    if headers.contains_key(ORIGIN) {
        require_own_origin(&app, &headers)?;
    }
    if !app.notifier.has_email() {
        return Err(Error::refused(404, "not_found", "email is not set up"));
    }
    let email = check::email(&request.email)?;
    retry(|| plan(&app, &email)).await.map(|()| StatusCode::ACCEPTED)
}

async fn plan(app: &App, email: &str) -> Result<()> {
    let (id, now) = (Digest::of(["sign-in", email]), app.clock.now());
    let last = app.store.get(&Pace::at(id)).await?;
    let mut pace = match &last {
        Some(last) if now < last.ends_at => last.value.clone(),
        _ => Pace { id, count: 0, ends_at: now.plus_s(WINDOW_MINUTES * 60) },
    };
    pace.count += 1;
    if pace.count > LINKS_PER_WINDOW {
        let limit =
            format!("an address can ask for {LINKS_PER_WINDOW} links in {WINDOW_MINUTES} minutes");
        return Err(Error::refused(429, "rate_limited", limit));
    }
    let mut batch = Batch::new();
    batch.save(&pace, last.map(|last| last.version))?;
    batch.insert(&Delivery::new(
        new_id(),
        "",
        Recipient::Applicant { email: email.into() },
        None,
        now,
    ))?;
    app.commit(batch).await
}
