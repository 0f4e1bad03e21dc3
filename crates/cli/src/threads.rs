//! The threads on which functions are worked on.

use rayon::ThreadPoolBuilder;

use crate::arguments::Arguments;
use crate::error::Error;

/// With more, starting the threads takes longer than a small file does.
const MAX_THREADS: usize = 8;
/// As much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;

pub fn start(arguments: &Arguments) -> Result<(), Error> {
    let count = match arguments.options.flag("threads").map(|flag| flag.number()) {
        None => std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS)),
        Some(Ok(count @ 1..=256)) => count,
        Some(_) => return Err("-threads needs a number from 1 to 256".to_owned().into()),
    };
    let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).use_current_thread();
    #[cfg(target_os = "linux")]
    let pool = {
        let own_core = rustix::thread::sched_getcpu();
        pool.start_handler(move |_| _ = leave_core(own_core))
    };
    // This thread is one of the pool's, so all work goes there.
    // The global pool would first wait for the others to start.
    std::mem::forget(pool.build().map_err(|error| format!("cannot start threads: {error}"))?);
    // So that a thread which has been queued behind this one gets to leave.
    std::thread::yield_now();
    Ok(())
}

/// Linux may queue a new thread on its parent's core and move it only milliseconds later, when a small file is done.
/// Afterwards the thread may run anywhere again.
#[cfg(target_os = "linux")]
fn leave_core(core: usize) -> rustix::io::Result<()> {
    use rustix::thread::{sched_getaffinity, sched_setaffinity};

    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others)?;
    sched_setaffinity(None, &allowed)
}
