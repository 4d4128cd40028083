// Bug: uv_async_send() can merge a call into an earlier one whose callback does not see what the caller wrote.
#include <stdatomic.h>
#include <uv.h>

#include "field.h"

static uv_async_t wake_up;
static bool fenced;
static atomic_bool stopping;

static void stop_if_asked(uv_async_t* handle) {
  if (atomic_load_explicit(&stopping, memory_order_acquire)) uv_stop(handle->loop);
}

static void run_loop(void) { uv_run(uv_default_loop(), UV_RUN_DEFAULT); }

static void wake_and_then_stop(void) {
  uv_async_send(&wake_up);
  atomic_store_explicit(&stopping, true, memory_order_release);
  if (fenced) atomic_thread_fence(memory_order_seq_cst);
  uv_async_send(&wake_up);
}

int main(int argc, char** argv) {
  fenced = has_argument(argc, argv, "fenced");
  uv_async_init(uv_default_loop(), &wake_up, stop_if_asked);
  run_two(run_loop, wake_and_then_stop);
}
