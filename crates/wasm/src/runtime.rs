//! What the module needs of its host: memory, a clock, and a way to report a panic.

use wasm_bindgen::prelude::*;
use web_sys::Performance;

/// The steps of a function take about so many times the size of its text.
const BYTES_PER_BYTE_OF_TEXT: usize = 48;
const MOST_BYTES_RESERVED: usize = 128 << 20;

/// The passes allocate a great deal, and the default allocator is slow at it.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // Left to itself, a panic reaches the caller as "unreachable", without its message.
        wasm_bindgen::throw_val(js_sys::WebAssembly::RuntimeError::new(&panic.to_string()).into());
    }));
}

/// Grows the memory in one go. The allocator would do it a page at a time, and each time is slow.
/// Pages that are never written cost nothing.
pub fn make_room_for(text: &str) {
    let size = text.len().saturating_mul(BYTES_PER_BYTE_OF_TEXT).min(MOST_BYTES_RESERVED);
    std::hint::black_box(Vec::<u8>::with_capacity(size));
}

pub fn milliseconds() -> f64 {
    CLOCK.with(Performance::now)
}

#[wasm_bindgen]
extern "C" {
    // The global, since a worker has no `window` to ask.
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static CLOCK: Performance;
}
