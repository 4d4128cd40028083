// Probes of files, pipes, socket pairs, and the ways to wait for them.
#include <dirent.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include "probe.h"

static char buffer[100000];
static int ends[2];

static int make_file(const char* name, const char* text) {
  const int file = open(name, O_RDWR | O_CREAT | O_EXCL, 0640);
  CHECK(file >= 0 && write(file, text, strlen(text)) == (long)strlen(text));
  return file;
}

static int reads(int file, const char* text) {
  return read(file, buffer, sizeof buffer) == (long)strlen(text) && memcmp(buffer, text, strlen(text)) == 0;
}

static void contents(void) {
  together(nothing, nothing);  // Every schedule must find the directory empty again.
  umask(022);
  const int file = make_file("a", "hello");
  FAILS(open("a", O_RDWR | O_CREAT | O_EXCL, 0600), EEXIST);
  const int copy = dup(file);
  CHECK(copy >= 0);
  CHECK(lseek(copy, -2, SEEK_CUR) == 3 && reads(file, "lo") && reads(file, ""));
  CHECK(pwrite(file, "!", 1, 7) == 1 && pread(file, buffer, 9, 4) == 4 && memcmp(buffer, "o\0\0!", 4) == 0);
  const int appender = open("a", O_WRONLY | O_APPEND);
  CHECK(ftruncate(file, 2) == 0 && writev(appender, (struct iovec[]){{"l", 1}, {"p", 1}}, 2) == 2);
  FAILS(read(appender, buffer, 1), EBADF);
  struct stat status;
  CHECK(stat("a", &status) == 0 && status.st_size == 4 && status.st_mode == (S_IFREG | 0640) && status.st_nlink == 1);
  CHECK(flock(file, LOCK_EX) == 0 && flock(copy, LOCK_EX) == 0);
  FAILS(flock(appender, LOCK_SH | LOCK_NB), EWOULDBLOCK);
  CHECK(unlink("a") == 0 && lseek(file, 0, SEEK_SET) == 0 && reads(file, "help"));
  FAILS(access("a", F_OK), ENOENT);
  CHECK(close(file) == 0 && open("/dev/null", O_RDWR | O_CLOEXEC) == file && fcntl(file, F_GETFD) == FD_CLOEXEC);
  FAILS(close(900), EBADF);
}

static void names(void) {
  CHECK(mkdir("d", 0700) == 0 && close(make_file("d/a", "text")) == 0 && symlink("d/a", "l") == 0);
  FAILS(rmdir("d"), ENOTEMPTY);
  FAILS(unlink("d"), EISDIR);
  FAILS(open("d/a/b", O_RDONLY), ENOTDIR);
  FAILS(open("d/a", O_RDONLY | O_DIRECTORY), ENOTDIR);
  FAILS(open("d", O_WRONLY), EISDIR);
  FAILS(open("l", O_RDONLY | O_NOFOLLOW), ELOOP);
  FAILS(rename("d", "d/e"), EINVAL);
  CHECK(reads(open("l", O_RDONLY), "text") && readlink("l", buffer, 2) == 2 && link("d/a", "d/b") == 0);
  CHECK(symlink("loop", "loop") == 0 && rename("d", "e") == 0 && chdir("e") == 0);
  FAILS(open("../loop", O_RDONLY), ELOOP);
  FAILS(open("../l", O_RDONLY), ENOENT);
  CHECK(getcwd(buffer, sizeof buffer) && strcmp(strrchr(buffer, '/'), "/e") == 0);
  DIR* directory = opendir(".");
  CHECK(directory);
  const int folder = dirfd(directory);
  CHECK(folder >= 0);
  size_t letters = 0;
  for (const struct dirent* entry = NULL; (entry = readdir(directory));) letters += strlen(entry->d_name);
  CHECK(letters == strlen("."
                          ".."
                          "a"
                          "b") &&
        reads(openat(folder, "b", O_RDONLY), "text"));
}

static void mapped_files(void) {
  together(nothing, nothing);
  const int file = make_file("a", "hello");
  char* own = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  CHECK(strcmp(own, "hello") == 0);
  own[0] = 'j';
  char* shared = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  shared[1] = 'u';
  CHECK(pwrite(file, "a", 1, 4) == 1 && strcmp(shared, "hulla") == 0 && strcmp(own, "jello") == 0);
  shared[0] = 'b';
  CHECK(munmap(shared, page) == 0 && reads(open("a", O_RDONLY), "bulla"));
  FAILS(mmap(NULL, page, PROT_WRITE, MAP_SHARED, open("a", O_RDONLY), 0), EACCES);

  char* program = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0);
  CHECK(program[1]++ == 'E');
  CHECK(madvise(program, page, MADV_DONTNEED) == 0);
  CHECK(program[1]++ == 'E');
}

static int events_of(int file) {
  struct pollfd entry = {file, POLLIN | POLLOUT | POLLRDHUP, 0};
  CHECK(poll(&entry, 1, 0) == (entry.revents != 0));
  return entry.revents;
}

static void write_much(void) { CHECK(write(ends[1], buffer, sizeof buffer) == sizeof buffer && close(ends[1]) == 0); }

static void read_to_the_end(void) {
  static char part[30000];
  size_t total = 0;
  for (long size = 0; (size = read(ends[0], part, sizeof part)) > 0;) total += (size_t)size;
  CHECK(total == sizeof buffer);
}

static void pipes(void) {
  CHECK(pipe2(ends, O_NONBLOCK) == 0 && events_of(ends[0]) == 0 && events_of(ends[1]) == POLLOUT);
  FAILS(read(ends[0], buffer, 1), EAGAIN);
  FAILS(lseek(ends[0], 0, SEEK_SET), ESPIPE);
  int waiting = 0;
  CHECK(write(ends[1], "ab", 2) == 2 && ioctl(ends[0], FIONREAD, &waiting) == 0 && waiting == 2);
  CHECK(close(ends[1]) == 0 && events_of(ends[0]) == (POLLIN | POLLHUP) && reads(ends[0], "ab") && reads(ends[0], ""));
  CHECK(events_of(ends[1]) == POLLNVAL);

  signal(SIGPIPE, SIG_IGN);
  CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && events_of(ends[1]) == (POLLOUT | POLLERR));
  FAILS(write(ends[1], "a", 1), EPIPE);
  CHECK(pipe(ends) == 0);
  together(write_much, read_to_the_end);
}

static void socket_pairs(void) {
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && send(ends[0], "ab", 2, 0) == 2);
  CHECK(recv(ends[1], buffer, 9, MSG_PEEK) == 2 && reads(ends[1], "ab"));
  FAILS(recv(ends[1], buffer, 1, MSG_DONTWAIT), EAGAIN);
  CHECK(shutdown(ends[0], SHUT_WR) == 0 && events_of(ends[1]) == (POLLIN | POLLOUT | POLLRDHUP) && reads(ends[1], ""));
  FAILS(send(ends[0], "a", 1, MSG_NOSIGNAL), EPIPE);
  CHECK(write(ends[1], "c", 1) == 1 && reads(ends[0], "c"));
  struct sockaddr address = {0};
  socklen_t size = sizeof address;
  CHECK(getpeername(ends[0], &address, &size) == 0 && address.sa_family == AF_UNIX);
  FAILS(getpeername(open("/dev/null", O_RDONLY), &address, &size), ENOTSOCK);

  CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && write(ends[0], "abc", 3) == 3 && write(ends[0], "d", 1) == 1);
  struct msghdr message = {.msg_iov = &(struct iovec){buffer, 2}, .msg_iovlen = 1};
  CHECK(recvmsg(ends[1], &message, 0) == 2 && message.msg_flags == MSG_TRUNC && reads(ends[1], "d"));
}

static void counters_and_timers(void) {
  eventfd_t count = 0;
  const int semaphore = eventfd(2, EFD_SEMAPHORE | EFD_NONBLOCK);
  CHECK(eventfd_read(semaphore, &count) == 0 && count == 1 && eventfd_read(semaphore, &count) == 0);
  FAILS(eventfd_read(semaphore, &count), EAGAIN);
  FAILS(eventfd_write(semaphore, UINT64_MAX), EINVAL);
  FAILS(read(semaphore, buffer, 4), EINVAL);
  CHECK(eventfd_write(semaphore, UINT64_MAX - 1) == 0 && events_of(semaphore) == POLLIN);

  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const long started = now_on(CLOCK_MONOTONIC);
  CHECK(timerfd_settime(timer, 0, &(struct itimerspec){{0, millisecond}, {0, 2L * millisecond}}, NULL) == 0);
  CHECK(eventfd_read(timer, &count) == 0 && count >= 1 && now_on(CLOCK_MONOTONIC) - started >= 2L * millisecond);
  usleep(5000);
  CHECK(eventfd_read(timer, &count) == 0 && count >= 5);
  struct itimerspec old;
  CHECK(timerfd_settime(timer, 0, &(struct itimerspec){0}, &old) == 0 && old.it_interval.tv_nsec == millisecond);
  CHECK(events_of(timer) == 0);
}

static int poller;
static int counter;

static int watch(int operation, uint32_t events) {
  return epoll_ctl(poller, operation, counter, &(struct epoll_event){events, {.u64 = 0x1122334455667788}});
}

static int ready(int milliseconds) {
  struct epoll_event events[2];
  const int count = epoll_wait(poller, events, 2, milliseconds);
  CHECK(count == 0 || (events[0].events == EPOLLIN && events[0].data.u64 == 0x1122334455667788));
  return count;
}

static void count_one(void) { CHECK(eventfd_write(counter, 1) == 0); }
static void await_one(void) { CHECK(ready(-1) == 1); }

static void epoll(void) {
  poller = epoll_create1(0);
  counter = eventfd(0, 0);
  FAILS(watch(EPOLL_CTL_MOD, EPOLLIN), ENOENT);
  CHECK(watch(EPOLL_CTL_ADD, EPOLLIN) == 0 && ready(1) == 0);
  FAILS(watch(EPOLL_CTL_ADD, EPOLLIN), EEXIST);
  together(await_one, count_one);
  CHECK(ready(0) == 1 && events_of(poller) == POLLIN);
  CHECK(watch(EPOLL_CTL_MOD, EPOLLIN | EPOLLET) == 0 && ready(0) == 1 && ready(0) == 0);
  together(await_one, count_one);
  CHECK(watch(EPOLL_CTL_MOD, EPOLLIN | EPOLLONESHOT) == 0 && ready(0) == 1);
  count_one();
  CHECK(ready(0) == 0 && watch(EPOLL_CTL_MOD, EPOLLIN) == 0 && close(counter) == 0 && ready(0) == 0);
  counter = make_file("a", "");
  FAILS(watch(EPOLL_CTL_ADD, EPOLLIN), EPERM);
}

static void select_and_sleep(void) {
  CHECK(pipe(ends) == 0);
  fd_set readers;
  fd_set writers;
  FD_ZERO(&readers);
  FD_ZERO(&writers);
  FD_SET(ends[0], &readers);
  FD_SET(ends[1], &writers);
  CHECK(select(ends[1] + 1, &readers, &writers, NULL, NULL) == 1 && !FD_ISSET(ends[0], &readers) &&
        FD_ISSET(ends[1], &writers));
  const long started = now_on(CLOCK_MONOTONIC);
  struct timeval limit = {0, 2000};
  CHECK(select(0, NULL, NULL, NULL, &limit) == 0 && limit.tv_usec == 0 && poll(NULL, 0, 3) == 0);
  CHECK(now_on(CLOCK_MONOTONIC) - started >= 5L * millisecond);
}

static void stream_buffers(void) {
  CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
  CHECK(write(ends[0], buffer, sizeof buffer) == sizeof buffer && close(ends[1]) == 0);
  FAILS(read(ends[0], buffer, 1), ECONNRESET);
  CHECK(pipe2(ends, O_NONBLOCK) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 5000) == 2 * page);
  CHECK(fcntl(ends[0], F_GETPIPE_SZ) == 2 * page && write(ends[1], buffer, sizeof buffer) == 2L * page);

  poller = epoll_create1(0);
  counter = eventfd(1, 0);
  eventfd_t count = 0;
  struct epoll_event event;
  CHECK(watch(EPOLL_CTL_ADD, EPOLLOUT | EPOLLET) == 0 && epoll_wait(poller, &event, 1, 0) == 1 && ready(0) == 0);
  CHECK(eventfd_read(counter, &count) == 0 && epoll_wait(poller, &event, 1, 0) == 1);
}

static int open_again(int file) {
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return open(path, O_RDONLY);
}

static char* mapped;
static void touch_second_page(void) { (void)*(volatile char*)&mapped[page]; }

static void unnamed_files(void) {
  const int file = make_file("a", "text");
  CHECK(unlink("a") == 0 && reads(open_again(file), "text"));
  CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1 && reads(open_again(ends[0]), "x"));
  struct stat status;
  CHECK(futimens(file, (struct timespec[]){{5, 0}, {5, 0}}) == 0 && write(file, "!", 1) == 1);
  CHECK(fstat(file, &status) == 0 && status.st_mtime > 5);

  mapped = mmap(NULL, 2UL * page, PROT_READ, MAP_PRIVATE, file, 0);
  CHECK(WTERMSIG(status_of_child(touch_second_page)) == SIGBUS);
  CHECK(ftruncate(file, page + 1) == 0 && mapped[page] == 0 && ftruncate(file, page) == 0);
  CHECK(WTERMSIG(status_of_child(touch_second_page)) == SIGBUS);
}

static atomic_int reader;

static void read_from_closed_end(void) {
  reader = gettid();
  CHECK(reads(ends[0], "x"));
}

// The reader sleeps nowhere but in its read.
static void close_once_it_sleeps(void) {
  char text[200] = "";
  while (!reader || !strstr(text, ") S")) {
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", reader);
    const int file = open(text, O_RDONLY);
    if (file >= 0) CHECK(read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    sched_yield();
  }
  CHECK(close(ends[0]) == 0 && write(ends[1], "x", 1) == 1);
}

static void close_during_read(void) {
  CHECK(pipe(ends) == 0);
  together(read_from_closed_end, close_once_it_sleeps);
}

MAIN(CASE(contents), CASE(names), CASE(mapped_files), CASE(pipes), CASE(socket_pairs), CASE(counters_and_timers),
     CASE(epoll), CASE(select_and_sleep), CASE(stream_buffers), CASE(unnamed_files), CASE(close_during_read))
