//! Reads requests strictly, and refuses bad ones with a problem document that names the cause.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use futures_util::StreamExt;
use sayso_domain::limits::{BODY_BYTES, PAGE_DEFAULT_ITEMS, PAGE_MAX_ITEMS};
use sayso_domain::{Refusal, json};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::{Error, Result};

/// A JSON object. An empty body reads as `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        read_json(request.into_body(), BODY_BYTES, "256 KiB for arguments, context and schema")
            .await
            .map(Self)
    }
}

/// Stops reading at `most_bytes`. `limit` says the limit as users know it.
pub async fn read_body(body: axum::body::Body, most_bytes: usize, limit: &str) -> Result<Bytes> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(
            &chunk.map_err(|_| Error::refused(400, "invalid_request", "the body broke off"))?,
        );
        if bytes.len() > most_bytes {
            return Err(
                Refusal::TooLarge(format!("the body is too large; the limit is {limit}")).into()
            );
        }
    }
    Ok(bytes.into())
}

pub async fn read_json<T: DeserializeOwned>(
    body: axum::body::Body,
    most_bytes: usize,
    limit: &str,
) -> Result<T> {
    let bytes = read_body(body, most_bytes, limit).await?;
    let text = if bytes.is_empty() { b"{}" } else { &bytes[..] };
    json::check(text).map_err(|error| match error.is_data() {
        true => Error::invalid(error.to_string()),
        false => Error::refused(400, "invalid_json", format!("the body is not JSON: {error}")),
    })?;
    // Serde would also fill a struct from a list, by position.
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(Error::invalid("the body must be a JSON object"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(text))
        .map_err(|error| Error::invalid(error.to_string()))
}

/// Several can read from one query string, each taking the names that it knows.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        // Forms and URL templates send `status=` for a filter that is not set.
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given =
            pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()));
        let query = given.collect::<Vec<_>>().join("&");
        let reader =
            serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
        serde_path_to_error::deserialize(reader)
            .map(Self)
            .map_err(|error| Error::invalid(format!("in the query string, {error}")))
    }
}

/// A struct with the names of some of the route's parameters.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|rejection| Error::refused(404, "not_found", rejection.body_text()))
    }
}

/// The route's `{id}`.
#[derive(Deserialize)]
pub struct Id {
    pub id: Uuid,
}

/// The route's `{run_id}`.
#[derive(Deserialize)]
pub struct RunId {
    pub run_id: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// From 1 to 200. Default: 50.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

impl Paging {
    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    /// A larger limit gets the largest page and a cursor.
    pub fn limit(&self) -> Result<usize> {
        match self.limit {
            Some(0) => Err(Error::invalid("limit must be at least 1")),
            limit => Ok(limit.unwrap_or(PAGE_DEFAULT_ITEMS).min(PAGE_MAX_ITEMS)),
        }
    }
}
