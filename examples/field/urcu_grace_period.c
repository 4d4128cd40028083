// A grace period of liburcu outlasts a reader. The compiler's options choose the flavour.
// Bug: in the signal flavour, synchronize_rcu() can sleep for ever after the last reader has left.
#include <urcu.h>

#include "field.h"

struct Version {
  bool retired;
};

static struct Version old_version;
static struct Version new_version;
static struct Version* current = &old_version;

static void read_current(void) {
  rcu_register_thread();
  rcu_read_lock();
  const struct Version* version = rcu_dereference(current);
  require(!version->retired, "a reader saw a retired version");
  rcu_read_unlock();
  rcu_unregister_thread();
}

static void replace_current(void) {
  rcu_assign_pointer(current, &new_version);
  synchronize_rcu();
  old_version.retired = true;
}

int main(void) { run_two(replace_current, read_current); }
