//! The modifiers without which a record is not valid, for its example.

use super::data::ImageShape;
use super::image;
use super::tables::Tables;
use crate::model::InstructionId;
use crate::syntax::Preset;

/// In the place of `src0`, this marks DPP8.
const DPP8_MARK: u64 = 0xe9;
/// Each of the eight lanes reads itself.
const DPP8_IDENTITY: u64 = 0o76543210;

pub(super) fn presets(instruction: InstructionId, tables: &Tables) -> Vec<Preset> {
    if let Some(shape) = tables.data.image_shape(instruction) {
        return image_presets(shape, tables);
    }
    let encoding = tables.isa().instruction(instruction).encoding();
    let has = |field| encoding.is_some_and(|it| it.field(field).is_some());
    if has("dpp8") {
        return vec![vec![("fi", DPP8_MARK), ("dpp8", DPP8_IDENTITY)]];
    }
    let masks = vec![("row_mask", 0xf), ("bank_mask", 0xf)];
    // An atomic that returns the old value must say so.
    let returning = has("cpol").then(|| vec![("cpol", 1)]);
    std::iter::once(masks).chain(returning).collect()
}

/// The sizes of an image instruction's data and address must follow from its modifiers.
fn image_presets(shape: ImageShape, tables: &Tables) -> Vec<Preset> {
    let (family, gpu) = (tables.data.image_family(shape), &tables.gpu);
    let dimensions =
        gpu.dimensions.iter().filter(|it| it.is_multisampled || !family.needs_multisampling);
    let mut addresses =
        [false, true].into_iter().flat_map(|a16| dimensions.clone().map(move |it| (it, a16)));
    let size = |&(dimension, a16): &(_, bool)| image::address_size(dimension, a16, family, gpu);
    let exact = addresses.clone().find(|it| size(it) == shape.address_dwords);
    let padded = || addresses.find(|it| shape.address_dwords == 8 && (5..8).contains(&size(it)));
    let address = match (family.ray_a16, exact.or_else(padded)) {
        (Some(a16), _) => vec![("a16", a16.into())],
        (None, Some((dimension, a16))) => vec![("dim", dimension.code.into()), ("a16", a16.into())],
        (None, None) => Preset::new(),
    };
    // A gather has four components whatever its mask, and `d16` can halve those.
    let mask = |dwords: u8| (1 << dwords.clamp(1, 4)) - 1;
    let dwords = shape.data_dwords;
    let masks = [mask(dwords), mask(dwords.saturating_sub(1)), 1, 1, 1, 1];
    let switches = [(0, 0), (1, 0), (0, 0), (1, 0), (0, 1), (1, 1)];
    let data = masks.into_iter().zip(switches).map(|(dmask, (tfe, d16))| {
        [&address[..], &[("dmask", dmask), ("tfe", tfe), ("d16", d16)]].concat()
    });
    data.collect()
}
