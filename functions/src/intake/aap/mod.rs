//! The Agent Approval Protocol, version 1, as a translation onto Sayso's use cases.

mod conventions;
mod instances;
mod provisioning;
mod receipts;
mod requests;
mod resource;
mod submission;

use axum::middleware::map_response;

use crate::http::Routes;

/// How long the protocol lets a caller repeat a request.
const REPEATABLE_S: u32 = 7 * 86_400;

pub fn routes() -> Routes {
    let routes = requests::routes().merge(instances::routes());
    routes.map(|router| router.layer(map_response(conventions::translate)))
}
