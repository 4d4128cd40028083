/* A test that does not use GoogleTest. */
#include <pthread.h>
#include <string.h>

int seven(void);

static void* idle(void* nothing) { return nothing; }

int main(int argc, char** argv) {
  pthread_t thread = 0;
  if (pthread_create(&thread, NULL, idle, NULL) != 0 || pthread_join(thread, NULL) != 0) return 1;
  return argc == 2 && strcmp(argv[1], "[one, two]") == 0 && seven() == 7 ? 0 : 1;
}
