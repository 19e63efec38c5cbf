//! The extractors of a request's parameters. A rejection names the parameter and the cause.

use std::collections::BTreeMap;

use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use serde::Deserializer;
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::error::{Error, Result};
use crate::guards::LARGEST_BODY;

/// Editors send one of these parameters for each word that was typed.
const SEARCH_FIELDS: [&str; 8] = ["full", "q", "def", "defs", "symbol", "refs", "path", "type"];

/// The `{names}` in the route's path.
pub(crate) struct Path<T>(pub(crate) T);

/// The query's parameters. One that is left empty, as forms do, counts as absent.
pub(crate) struct Query<T>(pub(crate) T);

/// Works like [`Query`], but a field of the search form may be given several times.
pub(crate) struct SearchQuery<T>(pub(crate) T);

/// The query's lists, each given as `name=a&name=b`, `name[]=a` or `name=a,b`.
pub(crate) struct QueryLists<T>(pub(crate) T);

/// A form's fields, empty ones included. They are the body of a POST, and otherwise the query.
pub(crate) struct Form<T>(pub(crate) T);

/// A body of JSON. Any content type is taken, so that a plain `curl -d` works.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Path<T>> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(segments)) => Ok(Path(segments)),
            Err(PathRejection::FailedToDeserializePathParams(rejection)) => {
                Err(Error::new(rejection.status(), rejection.kind().to_string()))
            }
            Err(rejection) => Err(Error::internal(rejection)),
        }
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Query<T>> {
        let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, v)| !v.is_empty());
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        parse_form(pairs.filter(has_value).collect::<Vec<_>>().join("&").as_bytes()).map(Query)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for SearchQuery<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<SearchQuery<T>> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        let mut form = form_urlencoded::Serializer::new(String::new());
        for (name, value) in pairs.filter(|(_, value)| !value.is_empty()) {
            if SEARCH_FIELDS.contains(&&*name) {
                fields.entry(name).or_default().push(value);
            } else {
                form.append_pair(&name, &value);
            }
        }
        for (name, mut values) in fields {
            if values.len() > 1 {
                values.retain(|value| !value.trim().is_empty());
                values.iter_mut().for_each(|value| *value = format!("({value})").into());
            }
            // A file has only one type, so several can only be meant as choices.
            form.append_pair(&name, &values.join(if name == "type" { " OR " } else { " " }));
        }
        parse_form(form.finish().as_bytes()).map(SearchQuery)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for QueryLists<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<QueryLists<T>> {
        let query = parts.uri.query().unwrap_or_default();
        let mut lists = BTreeMap::<String, Vec<String>>::new();
        for (name, values) in form_urlencoded::parse(query.as_bytes()) {
            let list = lists.entry(name.trim_end_matches("[]").to_owned()).or_default();
            list.extend(values.split(',').filter(|value| !value.is_empty()).map(str::to_owned));
        }
        parse(lists.into_deserializer()).map(QueryLists)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Form<T>> {
        if request.method() == Method::POST {
            return parse_form(&read_body(request).await?).map(Form);
        }
        parse_form(request.uri().query().unwrap_or_default().as_bytes()).map(Form)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Json<T>> {
        match axum::Json::from_bytes(&read_body(request).await?) {
            Ok(axum::Json(body)) => Ok(Json(body)),
            Err(rejection) => Err(Error::malformed(rejection.body_text())),
        }
    }
}

async fn read_body(request: Request) -> Result<Bytes> {
    Bytes::from_request(request, &()).await.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Error::new(status, format!("the body is over the limit of {LARGEST_BODY} bytes"))
        }
        status => Error::new(status, rejection.body_text()),
    })
}

fn parse_form<T: DeserializeOwned>(form: &[u8]) -> Result<T> {
    parse(serde_urlencoded::Deserializer::new(form_urlencoded::parse(form)))
}

fn parse<'a, T: DeserializeOwned>(
    fields: impl Deserializer<'a, Error = serde::de::value::Error>,
) -> Result<T> {
    serde_path_to_error::deserialize(fields)
        .map_err(|error| Error::malformed(format!("bad parameters: {error}")))
}
