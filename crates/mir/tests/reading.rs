//! What the parser makes of IR attributes, YAML scalars and very long instructions.

use std::fmt::Write;
use std::sync::Arc;

use lanescope_mir::{Function, FunctionFlags, IrSection, MirFile, Setting};
use lanescope_target::{Target, TargetSpec, catalog};

fn parse(text: &str) -> Result<Function, String> {
    let spec = TargetSpec { triple: "aarch64".to_owned(), ..TargetSpec::default() };
    let target = Arc::new(Target::new(catalog::for_triple("aarch64").unwrap().load(), spec));
    let file = MirFile::read(text);
    let source = file.functions.first().ok_or_else(|| file.diagnostics[0].message.clone())?;
    source.parse(text, target).map(|(function, _)| function).map_err(|errors| errors[0].message.clone())
}

#[test]
fn attributes_are_found_however_the_ir_is_laid_out() {
    let text = r#"
        ; target triple = "wrong"
        target   triple="thumbv7m"
        declare void @other() #2
        define ghccc void @"a\20b"(ptr swifterror %minsize,
                                   i32 %x) "own" = "1"
            #0 #1 section "optnone" {
          call void asm "} define void @inner() {", ""() ; {
          ret void
        }
        attributes #0 = { "frame-pointer" = "all" ; "hidden"
                          alignstack=16 "target-cpu"="first" }
        attributes #1={"target-cpu"="second" optsize}
        attributes #2 = { minsize }
        !0 = !{i32 1, !"target-abi", !"lp64"}
        !1 = !{i32 1, !"override-stack-alignment", i32 8}
    "#;
    let section = IrSection { text: text.to_owned().into() };
    assert_eq!(section.triple(), Some("thumbv7m"));
    let functions = section.functions();
    assert_eq!(functions.len(), 2);
    let ir = &functions["a b"];
    let values = ["own", "frame-pointer", "target-cpu", "hidden", "optnone"].map(|name| ir.attribute(name));
    assert_eq!(values, [Some("1"), Some("all"), Some("second"), None, None]);
    let keywords = ["ghccc", "alignstack", "optsize", "minsize", "optnone"].map(|word| ir.has_keyword(word));
    assert_eq!(keywords, [true, true, true, false, false]);
    assert!(ir.has_parameter_with("swifterror"));
    assert_eq!(["target-abi", "override-stack-alignment"].map(|key| ir.module_flag(key)), [Some("lp64"), Some("8")]);
}

#[test]
fn scalars_are_read_as_llvm_reads_them() {
    let function = parse(
        "name: f\nhasWinCFI: Y\nlegalized: 'off'\nframeInfo: { stackSize: 0x20, offsetAdjustment: -010 }\n\
         machineFunctionInfo: { hasRedZone: no, size: 0b11, reg: '$x1' }\n",
    )
    .unwrap();
    assert_eq!(function.flags, FunctionFlags::HAS_WIN_CFI);
    assert_eq!((function.frame.info.stack_size, function.frame.info.offset_adjustment), (32, -8));
    assert_eq!(function.target_info.get("hasRedZone"), Some(&Setting::Flag(false)));
    assert_eq!(function.target_info.number("size"), Some(3));
    assert_eq!(function.target_info.register("reg"), function.target.register_names.find("x1"));
    for (field, complaint) in [
        ("selected: tRue", "'selected' must be true or false, not 'tRue'"),
        ("alignment: 3", "'alignment' must be 0 or a power of two, not '3'"),
        ("frameInfo: { stackSize: -1 }", "'stackSize' must be a number in its range, not '-1'"),
        ("selected: true\nselected: false", "invalid YAML: the key 'selected' is given twice"),
    ] {
        assert_eq!(parse(&format!("name: f\n{field}\n")).err().as_deref(), Some(complaint));
    }
}

#[test]
fn unknown_fields_are_printed_back() {
    let function =
        parse("name: f\nfuture: [ 1, 2 ]\nframeInfo: { later: a }\nstack:\n  - { id: 0, size: 1, more: 'b' }\n")
            .unwrap();
    let printed = lanescope_mir::print_file(None, [&function], lanescope_mir::PrintOptions { simplify: true });
    for line in ["future:          [ 1, 2 ]\n", "  later:           a\n", "alignment: 1, more: 'b' }\n"] {
        assert!(printed.contains(line), "{printed}");
    }
}

#[test]
fn an_instruction_may_have_any_number_of_operands() {
    let mut text = "name: f\nbody: |\n  bb.0:\n    FAKE_USE %0:gpr64".to_owned();
    (1..70_000).for_each(|number| write!(text, ", %{number}:gpr64").unwrap());
    let function = parse(&text).unwrap();
    assert_eq!(function[function.all_insts().next().unwrap()].operands.len(), 70_000);
}
