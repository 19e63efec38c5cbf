//! Each rule of the legend.

use super::site::Site;

const SOURCE: &str = "\
class Base;
class Base { int size = 1; }
// Has a size of its own.
class Derived<int width, int spare> : Base { int size = width; }
def Small : Derived<8, 0>;
class Lonely;
multiclass Pair { def _lo : Base; }
defm X : Pair;
def User { Base small = Small; Base low = X_lo; }
";

fn site() -> Site {
    Site::of(&[("a.td", SOURCE)])
}

#[test]
fn a_reference_or_a_declaration_goes_to_the_definition() {
    let page = site().page("/xref/p/a.td");
    assert_eq!(page.href("[id='4'] a", "Base"), "#2");
    assert_eq!(page.href("[id='1'] a.declaration", "Base"), "#2");
    assert_eq!(page.href("[id='9'] a", "Small"), "#5");
    page.assert_has(".legend", "goes to the definition");
}

#[test]
fn a_name_with_several_definitions_goes_to_a_list() {
    let site = Site::of(&[
        ("one.td", "class Base;\ninclude \"shared.td\"\n"),
        ("two.td", "\nclass Base;\ninclude \"shared.td\"\n"),
        ("shared.td", "def A : Base;\n"),
    ]);
    let list = site.click(&site.page("/xref/p/shared.td"), ".code a", "Base");
    assert_eq!(list.texts("#matching-symbols .place"), ["one.td:1", "two.td:2"]);
}

#[test]
fn a_computed_name_goes_to_its_record() {
    let site = site();
    let record = site.click(&site.page("/xref/p/a.td"), "[id='9'] a", "X_lo");
    assert_eq!(record.texts(".origin .place"), ["a.td:7", "a.td:8"]);
}

#[test]
fn a_definition_opens_its_references_declarations_and_derived_classes() {
    let site = site();
    let page = site.click(&site.page("/xref/p/a.td"), "[id='2'] a.definition", "Base");
    assert_eq!(page.texts("#list-references .hit b"), ["1", "2", "4", "7", "9"]);
    assert_eq!(page.texts("#list-definitions .role"), ["declaration", "definition"]);
    assert_eq!(page.texts("#list-children a.result"), ["Derived"]);
    assert_eq!(page.texts("#list-instances a.result"), ["Small", "X_lo"]);
}

#[test]
fn a_field_s_definition_opens_its_overrides() {
    let site = site();
    let source = site.page("/xref/p/a.td");
    let field = site.click(&source, "[id='2'] a.definition", "size");
    assert_eq!(field.texts("#list-overridden-by a.result"), ["Derived::size"]);
    let field = site.click(&source, "[id='4'] a.definition", "size");
    assert_eq!(field.texts("#list-overrides a.result"), ["Base::size"]);
}

#[test]
fn an_unreferenced_definition_looks_different_and_is_listed() {
    let site = site();
    let source = site.page("/xref/p/a.td");
    assert_eq!(
        source.texts("[id='4'] a.local.unreferenced, [id='6'] a.unreferenced"),
        ["spare", "Lonely"]
    );
    assert!(source.select("[id='5'] a.unreferenced, [id='8'] a.unreferenced").is_empty());

    let list = site.click(&site.page("/target/p/a"), "a", "Unreferenced");
    assert_eq!(list.texts("#unreferenced-symbols a.result"), ["Derived::spare", "Lonely"]);
}

#[test]
fn a_hover_card_has_the_signature_comment_and_value() {
    let site = site();
    let source = site.page("/xref/p/a.td");
    let card = |selector| {
        let (cards, id) =
            (source.attributes("body", "data-card-url"), source.attributes(selector, "data-s"));
        site.page(&format!("{}&symbol={}", cards[0], id[0]))
    };
    let class = card("#Derived");
    class.assert_has(".signature", "class Derived<int width, int spare> : Base");
    class.assert_has(".remark", "Has a size of its own.");
    card("#Small").assert_has("body", "size = 8");
}

#[test]
fn a_long_list_of_relatives_is_paged() {
    let site = Site::of(&[("a.td", "class C;\nforeach n = 1-600 in def D#n : C;\n")]);
    let class = site.page("/symbol/p/C");
    assert_eq!(class.select("#list-instances a.result").len(), 30);
    let first = site.click(&class, "#list-instances a", "All 600");
    let second = site.click(&first, "a[rel=next]", "Next");
    assert_eq!([first, second].map(|page| page.select("a.result").len()), [500, 100]);
}
