//! The parameters of a class or multiclass: signature help, and inlay hints.

use lsp_types::{
    InlayHint, InlayHintKind, InlayHintParams, ParameterInformation, ParameterLabel, SignatureHelp,
    SignatureHelpParams, SignatureInformation,
};

use crate::error::Result;
use crate::scope::Call;
use crate::view::Context;

pub(crate) fn help(context: &Context, asked: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
    let (view, offset) = context.view_at(&asked.text_document_position_params)?;
    let outline = view.outline();
    let Some(previous) = outline.token_before(offset) else { return Ok(None) };
    let mut brackets =
        std::iter::successors(outline.bracket_after(previous), |&it| outline.tokens[it].within);
    Ok(brackets.find_map(|open| view.call(open)).map(|call| SignatureHelp {
        active_signature: Some(0),
        active_parameter: Some(view.parameter_after(&call, previous) as u32),
        signatures: vec![signature(&call)],
    }))
}

/// An argument that already spells its parameter's name gets no hint.
pub(crate) fn inlay_hints(
    context: &Context,
    asked: InlayHintParams,
) -> Result<Option<Vec<InlayHint>>> {
    let view = context.view(&asked.text_document.uri)?;
    let (outline, shown) = (view.outline(), view.source.offsets(asked.range));
    // A call that starts above what is shown may have arguments in it.
    let first = outline.token_before(shown.start).map_or(0, |token| {
        outline.tokens[token].item.map_or(token, |item| outline.items[item].head.start)
    });
    let tokens = first..outline.token_before(shown.end).map_or(0, |last| last + 1);
    let mut hints = Vec::new();
    for call in tokens.filter_map(|token| view.call(token)) {
        let positional = call.arguments.iter().take_while(|it| view.argument_name(it).is_none());
        for (argument, parameter) in positional.zip(&call.parameters).filter(|it| !it.0.is_empty())
        {
            let start = outline.bytes(argument).start;
            if shown.contains(&start) && outline.text(argument) != parameter.name() {
                hints.push(InlayHint {
                    position: view.source.position(start),
                    label: format!("{}:", parameter.name()).into(),
                    kind: Some(InlayHintKind::PARAMETER),
                    padding_right: Some(true),
                    text_edits: None,
                    tooltip: None,
                    padding_left: None,
                    data: None,
                });
            }
        }
    }
    hints.sort_by_key(|hint| hint.position);
    Ok(Some(hints))
}

fn signature(call: &Call) -> SignatureInformation {
    let (mut label, mut parameters) = (format!("{}<", call.callee.name().text()), Vec::new());
    let length = |label: &str| label.encode_utf16().count() as u32;
    for parameter in &call.parameters {
        label.push_str(if parameters.is_empty() { "" } else { ", " });
        let start = length(&label);
        label.push_str(&parameter.text());
        let label = ParameterLabel::LabelOffsets([start, length(&label)]);
        parameters.push(ParameterInformation { label, documentation: None });
    }
    label.push('>');
    SignatureInformation {
        label,
        documentation: None,
        parameters: Some(parameters),
        active_parameter: None,
    }
}
