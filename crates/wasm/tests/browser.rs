//! The interface as JavaScript sees it, in a browser's worker.

use js_sys::{JSON, Reflect};
use lanescope_wasm::{Document, Explorer, Pack};
use tsify::{Ts, Tsify};
use wasm_bindgen::JsValue;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

const NEON: &str = include_str!("../../../web/examples/neon.mir");

fn parse<T: Tsify>(json: &str) -> Ts<T> {
    Ts::new_unchecked(JSON::parse(json).unwrap())
}

/// Follows a path such as `plan.steps.0.name`.
fn get<T: serde::de::DeserializeOwned>(value: impl Into<JsValue>, path: &str) -> T {
    let found = path.split('.').fold(value.into(), |value, key| Reflect::get(&value, &key.into()).unwrap());
    serde_wasm_bindgen::from_value(found).unwrap()
}

fn read(source: &str, request: &str) -> Result<Document, wasm_bindgen::JsError> {
    Document::new(source.into(), parse(request), &js_sys::Function::new_no_args(""))
}

fn explorer(source: &str) -> Explorer {
    let pack = Pack::new(include_bytes!("../../target/packs/aarch64.pack"), None).unwrap();
    read(source, "{}").unwrap().open(&pack)
}

#[wasm_bindgen_test]
fn the_text_names_its_pack_unless_the_flags_do() {
    let pack = |request| get::<String>(read(NEON, request).unwrap().pack_choice().unwrap(), "pack");
    assert_eq!(pack("{}"), "aarch64");
    assert_eq!(pack(r#"{"flags": ["-mtriple=riscv64"]}"#), "riscv");
}

#[wasm_bindgen_test]
fn the_steps_lead_to_physical_registers() {
    let mut explorer = explorer(NEON);
    let steps: usize = get(explorer.overview().unwrap(), "plan.steps.length");
    for _ in 0..steps {
        assert_eq!(get::<Option<()>>(explorer.run_step().unwrap(), "outcome.failure"), None);
    }
    assert!(explorer.run_step().is_err());
    assert!(explorer.mir(0, None).unwrap().contains("%5:qqq = LD3Threev16b %0"));
    assert!(explorer.mir(steps - 1, None).unwrap().contains(" = LD3Threev16b renamable $x"));
}

#[wasm_bindgen_test]
fn lane_masks_are_strings_with_all_64_bits() {
    let mut explorer = explorer(NEON);
    explorer.run_step().unwrap();
    let interval = JsValue::from(explorer.interval(0, "%5").unwrap().unwrap());
    assert_eq!(get::<String>(&interval, "ranges.3.name"), "qsub2");
    assert_eq!(get::<String>(&interval, "ranges.3.lanes"), "0x0000047800000000");
}

#[wasm_bindgen_test]
fn problems_are_placed_in_utf16_units() {
    let source = format!("# 😀 é\n{}", NEON.replace("UQADDv16i8", "UQADDv16i9"));
    let overview = JsValue::from(explorer(&source).overview().unwrap());
    let (from, to) = (get(&overview, "problems.0.place.from"), get(&overview, "problems.0.place.to"));
    assert_eq!(js_sys::JsString::from(source).slice(from, to), "%9:fpr128 = UQADDv16i9 killed %8, %4");
}

#[wasm_bindgen_test]
fn misuse_throws_and_leaves_the_module_usable() {
    assert!(Pack::new(b"<!doctype html>", None).is_err());
    assert!(read(NEON, r#"{"flags": 1}"#).is_err());
    assert!(explorer("not MIR").run_step().is_err());

    let mut explorer = explorer(NEON);
    let input = || parse(r#"{"step": 0, "layout": "sideBySide"}"#);
    assert!(explorer.code(input(), 0, 10).is_err());
    explorer.run_step().unwrap();
    assert_eq!(get::<String>(explorer.code(input(), 0, 10).unwrap(), "before.lines.0.slot"), "0B");
}
