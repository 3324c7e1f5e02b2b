//! Routes at the paths that their `utoipa::path` attributes give.
//!
//! Their descriptions are built only on demand, since that takes 4 ms and 4 MB at every start.

use axum::Router;
use axum::handler::Handler;
use axum::routing::on;
use utoipa::openapi::OpenApi;
use utoipa_axum::PathItemExt;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::App;

type Describe = fn() -> UtoipaMethodRouter<App>;

#[derive(Default)]
pub struct Routes {
    pub(super) router: Router<App>,
    descriptions: Vec<Describe>,
}

macro_rules! routes_of {
    ($($handler:ident),+ $(,)?) => {
        $crate::http::Routes::default()$(
            .with::<pastey::paste!([<__path_ $handler>]), _>($handler, || utoipa_axum::routes!($handler))
        )+
    };
}
pub(crate) use routes_of as routes;

impl Routes {
    pub(crate) fn with<P: utoipa::Path, T: 'static>(
        mut self,
        handler: impl Handler<T, App>,
        describe: Describe,
    ) -> Self {
        for method in P::methods() {
            self.router =
                self.router.route(&P::path(), on(method.to_method_filter(), handler.clone()));
        }
        self.descriptions.push(describe);
        self
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.descriptions.extend(other.descriptions);
        Self { router: self.router.merge(other.router), ..self }
    }

    pub(crate) fn map(self, change: impl FnOnce(Router<App>) -> Router<App>) -> Self {
        Self { router: change(self.router), ..self }
    }

    pub(super) fn describe(self) -> OpenApi {
        let add = |all: OpenApiRouter<App>, describe: Describe| all.routes(describe());
        self.descriptions.into_iter().fold(OpenApiRouter::new(), add).into_openapi()
    }
}
