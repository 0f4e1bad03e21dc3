//! What the module needs of its host: a clock, and a way to report a panic.

use wasm_bindgen::prelude::*;
use web_sys::Performance;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // Left to itself, a panic reaches the caller as "unreachable", without its message.
        wasm_bindgen::throw_val(js_sys::WebAssembly::RuntimeError::new(&panic.to_string()).into());
    }));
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
