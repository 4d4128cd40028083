// libuv's thread pool hands each request to a worker, and its result back to the loop.
#include <uv.h>

#include "field.h"

static int total;

static void square(uv_work_t* request) {
  int* number = request->data;
  *number *= *number;
}

static void add_to_total(uv_work_t* request, int status) {
  require(status == 0, "a request was cancelled");
  total += *(int*)request->data;
}

int main(void) {
  int numbers[] = {3, 4};
  uv_work_t requests[] = {{.data = &numbers[0]}, {.data = &numbers[1]}};
  for (int i = 0; i < 2; ++i) uv_queue_work(uv_default_loop(), &requests[i], square, add_to_total);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  require(total == 25, "a result is missing");
}
