//! A webhook receiver on loopback, which can be down.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::watch;

const EVENTS: [&str; 5] = [
    "approval_requested",
    "approval_escalated",
    "approval_edited",
    "approval_decided",
    "run_resumable",
];

#[derive(Default)]
pub struct Mailbox {
    pub is_down: bool,
    /// A type of event that it never takes, even after healing.
    pub refuses: Option<&'static str>,
    /// The project that each came for, and its body, by `webhook-id`.
    pub received: BTreeMap<String, (String, Value)>,
}

pub struct Receiver {
    pub url: String,
    /// Those that it has subscribed to.
    pub events: Vec<&'static str>,
    pub mailbox: Arc<Mutex<Mailbox>>,
}

impl Receiver {
    /// It holds each request until `may_answer`.
    pub async fn start(may_answer: watch::Receiver<bool>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mailbox = Arc::<Mutex<Mailbox>>::default();
        let router = Router::new()
            .route("/{project}", post(receive))
            .with_state((mailbox.clone(), may_answer));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, events: EVENTS.into(), mailbox }
    }
}

async fn receive(
    State((mailbox, mut may_answer)): State<(Arc<Mutex<Mailbox>>, watch::Receiver<bool>)>,
    Path(project): Path<String>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> StatusCode {
    may_answer.wait_for(|may| *may).await.unwrap();
    let mut mailbox = mailbox.lock();
    if mailbox.is_down || mailbox.refuses == body["type"].as_str() {
        return StatusCode::SERVICE_UNAVAILABLE;
    }
    mailbox.received.insert(headers["webhook-id"].to_str().unwrap().into(), (project, body));
    StatusCode::NO_CONTENT
}
