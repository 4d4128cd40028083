// Bug: cds_wfcq_dequeue_blocking() can see a node but an older tail, and then waits for a successor that never comes.
#include <urcu/wfcqueue.h>

#include "field.h"

struct Letter {
  struct cds_wfcq_node node;
  int text;
};

static struct cds_wfcq_head head;
static struct cds_wfcq_tail tail;
static bool locked;

static void send_letter(void) {
  static struct Letter letter;
  letter.text = 1;
  cds_wfcq_node_init(&letter.node);
  if (locked) cds_wfcq_dequeue_lock(&head, &tail);
  cds_wfcq_enqueue(&head, &tail, &letter.node);
  if (locked) cds_wfcq_dequeue_unlock(&head, &tail);
}

static void receive_letter(void) {
  const struct Letter* letter = (struct Letter*)cds_wfcq_dequeue_blocking(&head, &tail);
  require(letter == NULL || letter->text == 1, "a dequeued node lacks its contents");
}

int main(int argc, char** argv) {
  locked = has_argument(argc, argv, "locked");
  cds_wfcq_init(&head, &tail);
  run_two(send_letter, receive_letter);
}
