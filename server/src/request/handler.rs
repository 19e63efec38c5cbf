//! Makes a route of a blocking function.

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequest, State};
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};

use crate::app::App;
use crate::error::Result;
use crate::workers::Lane;

pub(crate) type Routes = Router<Arc<App>>;

/// A blocking function whose arguments, as a tuple, are `Extractors`.
pub(crate) trait BlockingHandler<Extractors>: Copy + Send + Sync + 'static {
    fn call(self, extractors: Extractors) -> Result<Response>;
}

macro_rules! blocking_handler {
    ($($value:ident: $extractor:ident),*) => {
        impl<Function, $($extractor),*> BlockingHandler<($($extractor,)*)> for Function
        where
            Function: Fn($($extractor),*) -> Result<Response> + Copy + Send + Sync + 'static,
        {
            fn call(self, ($($value,)*): ($($extractor,)*)) -> Result<Response> {
                self($($value),*)
            }
        }
    };
}

blocking_handler!();
blocking_handler!(a: A);
blocking_handler!(a: A, b: B);
blocking_handler!(a: A, b: B, c: C);
blocking_handler!(a: A, b: B, c: C, d: D);
blocking_handler!(a: A, b: B, c: C, d: D, e: E);

/// A GET that a few lookups answer.
pub(crate) fn quick<Extractors, Via: 'static>(
    handler: impl BlockingHandler<Extractors>,
) -> MethodRouter<Arc<App>>
where
    Extractors: FromRequest<Arc<App>, Via> + Send + 'static,
{
    route(MethodFilter::GET, Lane::Quick, handler)
}

/// A GET that can take seconds.
pub(crate) fn costly<Extractors, Via: 'static>(
    handler: impl BlockingHandler<Extractors>,
) -> MethodRouter<Arc<App>>
where
    Extractors: FromRequest<Arc<App>, Via> + Send + 'static,
{
    route(MethodFilter::GET, Lane::Costly, handler)
}

/// The extractors run first, so a request that is refused or still waiting takes no worker.
pub(crate) fn route<Extractors, Via: 'static>(
    methods: MethodFilter,
    lane: Lane,
    handler: impl BlockingHandler<Extractors>,
) -> MethodRouter<Arc<App>>
where
    Extractors: FromRequest<Arc<App>, Via> + Send + 'static,
{
    on(methods, move |State(app): State<Arc<App>>, extractors: Extractors| async move {
        app.workers.run(lane, Box::new(move || handler.call(extractors))).await
    })
}
