//! The module's allocator. The passes allocate a great deal, and the default one is slow at it.

use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, memory_size};

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;

const PAGE_BYTES: usize = 64 << 10;
const SMALLEST_STEP_PAGES: usize = (32 << 20) / PAGE_BYTES;
const LARGEST_STEP_PAGES: usize = (256 << 20) / PAGE_BYTES;

#[global_allocator]
static ALLOCATOR: TalcSyncCell<Doubling, WasmBinning> = TalcSyncCell::new_wasm(Doubling);

/// Grows the memory in large steps. V8 may collect all of JavaScript's garbage each time that a memory grows, so
/// growing a page at a time takes longer than the passes do. Pages that are never written cost nothing.
#[derive(Debug)]
struct Doubling;

// SAFETY: `acquire` does not allocate.
unsafe impl Source for Doubling {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // The extra page is for Talc's own records.
        let needed = (layout.size() + layout.align()).div_ceil(PAGE_BYTES) + 1;
        let mut pages = memory_size(0).clamp(SMALLEST_STEP_PAGES, LARGEST_STEP_PAGES).max(needed);
        let first_page = loop {
            match memory_grow(0, pages) {
                usize::MAX if pages == needed => return Err(()),
                usize::MAX => pages = (pages / 2).max(needed),
                first_page => break first_page,
            }
        };
        // SAFETY: these pages are new, so nothing else uses them.
        let end = unsafe { talc.claim((first_page * PAGE_BYTES) as *mut u8, pages * PAGE_BYTES) };
        end.map(drop).ok_or(())
    }
}
