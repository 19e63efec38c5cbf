//! Completes the OpenAPI document with what all routes share: their failures, and an example each.

use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

use super::examples::Examples;
use crate::error::{Error, PROBLEM, Result};
use crate::projects::Projects;

/// Each status, its cause, and whether only a route with parameters can give it.
const FAILURES: [(&str, &str, bool); 4] = [
    ("400", "A parameter is missing or malformed", true),
    ("403", "The `Host` header names a host that is not allowed", false),
    ("404", "A name is unknown; see `nearest`", true),
    ("503", "The project cannot be read, or the time limit was reached", false),
];

pub(super) fn complete(document: OpenApi, base_path: &str, projects: &Projects) -> Result<Value> {
    let mut document = serde_json::to_value(document).map_err(Error::internal)?;
    document["servers"] = json!([{ "url": if base_path.is_empty() { "/" } else { base_path } }]);
    let examples = Examples::of(projects);
    for operation in members(&mut document["paths"]).flat_map(members) {
        add_responses(operation);
        describe_empty_values(operation);
        add_example(operation, &examples);
    }
    Ok(document)
}

fn add_responses(operation: &mut Value) {
    let has_parameters = operation.get("parameters").is_some();
    let Some(responses) = operation["responses"].as_object_mut() else { return };
    for (status, cause, _) in FAILURES.iter().filter(|it| has_parameters || !it.2) {
        responses.entry(*status).or_insert(json!({ "description": cause }));
    }
    for (status, response) in responses {
        if status != "200" {
            response["content"] =
                json!({ PROBLEM: { "schema": { "$ref": "#/components/schemas/Problem" } } });
        } else if response["description"].as_str().is_none_or(str::is_empty) {
            response["description"] = json!("The answer");
        }
    }
}

/// An empty parameter counts as absent.
fn describe_empty_values(operation: &mut Value) {
    for parameter in parameters(operation) {
        if parameter["required"] != true {
            parameter["allowEmptyValue"] = json!(true);
        } else if parameter["schema"]["type"] == "string" {
            parameter["schema"]["minLength"] = json!(1);
        }
    }
}

/// A value that is no parameter of the URL belongs in the body.
fn add_example(operation: &mut Value, examples: &Examples) {
    let id = operation["operationId"].as_str().unwrap_or_default();
    let Some(mut values) = examples.of_operation(id) else { return };
    for parameter in parameters(operation) {
        if let Some(value) = values.remove(parameter["name"].as_str().unwrap_or_default()) {
            parameter["example"] = value;
        }
    }
    if let Some(body) = operation.pointer_mut("/requestBody/content/application~1json") {
        body["example"] = json!(values);
    }
}

fn parameters(operation: &mut Value) -> impl Iterator<Item = &mut Value> {
    operation.get_mut("parameters").and_then(Value::as_array_mut).into_iter().flatten()
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|members| members.values_mut())
}
