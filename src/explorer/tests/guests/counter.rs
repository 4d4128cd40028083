// A Rust program for bench/soak: a spin lock whose unlock is a release, on the standard library's threads.
// With any argument the lock is skipped, and an increment can be lost.
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{env, hint, thread};

static LOCK: AtomicBool = AtomicBool::new(false);
static COUNTER: AtomicU32 = AtomicU32::new(0);

fn increment(locked: bool) {
    while locked && LOCK.swap(true, Ordering::Acquire) {
        hint::spin_loop();
    }
    COUNTER.store(COUNTER.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    LOCK.store(false, Ordering::Release);
}

fn main() {
    let locked = env::args().len() == 1;
    thread::scope(|scope| {
        scope.spawn(|| increment(locked));
        scope.spawn(|| increment(locked));
    });
    assert_eq!(COUNTER.load(Ordering::Relaxed), 2);
}
