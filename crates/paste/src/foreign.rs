//! Names text that is not MIR, and says how to get MIR from it.

use crate::text::regex;

const STOP: &str = "-stop-before=detect-dead-lanes";
/// The start of a text tells what it is.
const SAMPLE_BYTES: usize = 64 << 10;

pub(crate) fn describe(text: &str) -> Option<String> {
    let text = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let from_ir = format!("'llc {STOP} FILE.ll -o FILE.mir'");
    let from_c = format!("'clang -O2 -S -emit-llvm FILE.c -o - | llc {STOP} -o FILE.mir'");
    let from_rust = format!("'rustc -O --emit=llvm-ir FILE.rs', then {from_ir},");
    let ir = regex!(concat!(
        r"(?m)^\W*((define|declare) .*@.*\(|target (triple|datalayout) =|; ModuleID)",
        r"|%[\w.]+ = (tail call|call|load|alloca|phi|icmp|getelementptr|add|mul) ",
    ));
    // A directive, a label, a disassembler's bytes, a mnemonic before a register, or Hexagon's assignments.
    let assembly = regex!(concat!(
        r"(?m)^\s*(\.(text|globl|section|file|p2align|cfi_\w+|type)\b|\.LBB\w+:|[0-9a-f]+:\s+([0-9a-f]{2,8} )+",
        r"|[a-z][a-z0-9_.]{1,20}\s+(%[re]\w\w|\$-?\d+|[xwrvsatdq]\d{1,2}|[re][a-d]x|[sv]\[[\d:]+\]), ",
        r"|r\d+ = \w+\()",
    ));
    let (what, how) = if text.starts_with("BC\u{fffd}") {
        ("LLVM bitcode", from_ir.replace(".ll", ".bc"))
    } else if regex!(r"(?m)^\W*bb\d+( \(cleanup\))?: \{|\blet (mut )?_\d+: ").is_match(text) {
        ("Rust's MIR", from_rust)
    } else if text.contains("IR Dump ") && ir.is_match(text) {
        return Some(format!(
            "this log has dumps of LLVM IR and none of a machine function; 'llc -print-after-all FILE.ll' logs \
                 those, and {from_ir} prints MIR"
        ));
    } else if ir.is_match(text) {
        ("LLVM IR", from_ir)
    } else if regex!(r"(?m)^\s*(pub |unsafe )*fn \w+.*\{").is_match(text) {
        ("Rust source", from_rust)
    } else if regex!(r"(?m)^\s*#\s*include\s*[<\x22]|^\s*\w[\w\s:<>]*[\s*&]\w+\([^()]*\)\s*\{").is_match(text) {
        ("C or C++ source", from_c)
    } else if assembly.is_match(text) {
        ("assembly", format!("from its source, {from_c}"))
    } else if regex!(r"(?m)^\s*(0x[0-9a-f]+: )?t\d+: \w+(,\w+)* = ").is_match(text) {
        ("a SelectionDAG dump", from_ir)
    } else {
        return None;
    };
    Some(format!("this is {what}, not LLVM's Machine IR; {how} prints MIR"))
}
