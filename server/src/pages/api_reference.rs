//! `/api`: the OpenAPI document as a page, which needs neither script nor network.

use std::collections::BTreeMap;

use askama::Template;
use axum::response::Response;
use serde_json::Value;

use crate::addresses::{Addresses, Destination, segment};
use crate::api;
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::request::{Routes, SiteContext, quick};

#[derive(Template)]
#[template(path = "api-reference.html")]
struct ReferencePage<'a> {
    document_url: String,
    introduction: Markup,
    groups: Vec<(&'a str, Vec<Operation<'a>>)>,
    schemas: Vec<Schema<'a>>,
}

struct Operation<'a> {
    id: &'a str,
    method: String,
    path: &'a str,
    summary: &'a str,
    description: Markup,
    parameters: Vec<Member<'a>>,
    body: Option<Markup>,
    responses: Vec<Member<'a>>,
    example: Option<Example>,
}

struct Example {
    url: String,
    /// Only a POST has one.
    body: Option<String>,
}

struct Schema<'a> {
    name: &'a str,
    description: Markup,
    /// An object has `members` instead.
    shape: Option<Markup>,
    members: Vec<Member<'a>>,
}

/// A parameter, a response or a property.
struct Member<'a> {
    name: &'a str,
    shape: Markup,
    is_required: bool,
    description: Markup,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/api", quick(handle)).route("/api/docs", quick(handle))
}

fn handle(context: SiteContext) -> Result<Response> {
    let (document, base) = (api::document(&context.app)?, context.app.options.base_path.as_str());
    let mut groups = BTreeMap::<&str, Vec<Operation<'_>>>::new();
    for (path, item) in entries(&document["paths"]) {
        for (method, it) in entries(item) {
            groups.entry(text(&it["tags"][0])).or_default().push(operation(method, base, path, it));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(name, _)| items(&document["tags"]).position(|tag| tag["name"] == *name));

    let all = &document["components"]["schemas"];
    let schemas = entries(all).map(|(name, schema)| {
        let members = properties(schema, all);
        let shape = members.is_empty().then(|| shape(schema));
        Schema { name, description: prose(&schema["description"]), shape, members }
    });
    let page = ReferencePage {
        document_url: context.app.addresses.url(Destination::ServerOnly("/api/openapi.json")),
        introduction: prose(&document["info"]["description"]),
        groups,
        schemas: schemas.collect(),
    };
    context.page(Page::new("API", &page)?)
}

fn operation<'a>(method: &str, base: &str, path: &'a str, operation: &'a Value) -> Operation<'a> {
    let content = |it: &Value| entries(&it["content"]).next().map(|(_, it)| shape(&it["schema"]));
    let parameters = items(&operation["parameters"]).map(|parameter| Member {
        name: text(&parameter["name"]),
        shape: shape(&parameter["schema"]),
        is_required: parameter["required"] == true,
        description: prose(&parameter["description"]),
    });
    let responses = entries(&operation["responses"]).map(|(name, response)| Member {
        name,
        shape: content(response).unwrap_or_default(),
        is_required: false,
        description: prose(&response["description"]),
    });
    Operation {
        id: text(&operation["operationId"]),
        method: method.to_uppercase(),
        path,
        summary: text(&operation["summary"]),
        description: prose(&operation["description"]),
        parameters: parameters.collect(),
        body: content(&operation["requestBody"]),
        responses: responses.collect(),
        example: example(&format!("{base}{path}"), operation),
    }
}

/// There is none if the served projects have nothing to fill a needed parameter with.
fn example(route: &str, operation: &Value) -> Option<Example> {
    let (mut path, mut query) = (route.to_owned(), form_urlencoded::Serializer::new(String::new()));
    for parameter in items(&operation["parameters"]) {
        let (name, example) = (text(&parameter["name"]), &parameter["example"]);
        let value = match example.get(0).unwrap_or(example) {
            Value::Null if parameter["required"] == true => return None,
            Value::Null => continue,
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        if parameter["in"] == "path" {
            path = path.replace(&format!("{{{name}}}"), &segment(&value));
        } else {
            query.append_pair(name, &value);
        }
    }
    let body = operation.pointer("/requestBody/content/application~1json/example");
    let url = format!("{path}?{}", query.finish()).trim_end_matches('?').to_owned();
    Some(Example { url, body: body.map(Value::to_string) })
}

/// Lists an object's properties, with those of the schemas that are flattened into it.
fn properties<'a>(schema: &'a Value, all: &'a Value) -> Vec<Member<'a>> {
    let resolved = |part: &'a Value| referent(part).map_or(part, |name| &all[name]);
    let flattened = items(&schema["allOf"]).flat_map(|part| properties(resolved(part), all));
    let own = entries(&schema["properties"]).map(|(name, property)| Member {
        name,
        shape: shape(property),
        is_required: false,
        description: prose(&property["description"]),
    });
    flattened.chain(own).collect()
}

/// Sums up a schema in a few words, and links to the named schemas in it.
fn shape(schema: &Value) -> Markup {
    let mut html = Markup::default();
    if let Some(name) = referent(schema) {
        html.link(&format!("#schema-{name}"), name);
    } else if let Some(choices) = schema["oneOf"].as_array() {
        for (index, choice) in choices.iter().enumerate() {
            html.text(if index > 0 { " | " } else { "" }).append(&shape(choice));
        }
    } else if let Some(words) = schema["enum"].as_array() {
        html.text(&words.iter().map(Value::to_string).collect::<Vec<_>>().join(" | "));
    } else if schema["items"].is_object() {
        html.text("[").append(&shape(&schema["items"])).text("]");
    } else if schema["additionalProperties"].is_object() {
        html.text("{name: ").append(&shape(&schema["additionalProperties"])).text("}");
    } else if let Some(types) = schema["type"].as_array() {
        html.text(&types.iter().map(text).collect::<Vec<_>>().join(" | "));
    } else {
        html.text(text(&schema["type"]));
    }
    html
}

fn prose(description: &Value) -> Markup {
    format::prose(text(description))
}

fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
