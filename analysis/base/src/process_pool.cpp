// Each worker has a socket. It is sent a task's number, and answers with a header and the text.
#include "vdc/analysis/process_pool.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>
#include <optional>
#include <set>
#include <vector>

#include "vdc/analysis/descriptor.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using Work = std::function<std::string(std::size_t)>;

constexpr int kPollMilliseconds = 100;

struct Header {
  std::size_t bytes = 0;
  std::size_t threw = 0;
};

/// Repeats a `send` or a `recv` until all bytes have passed. False if the other end is gone.
template <class Byte, class Call>
bool transfer(Call call, int socket, Byte* bytes, std::size_t count) {
  while (count > 0) {
    const ssize_t passed = call(socket, bytes, count, MSG_NOSIGNAL);
    if (passed < 0 && errno == EINTR) continue;
    if (passed <= 0) return false;
    bytes += passed;
    count -= static_cast<std::size_t>(passed);
  }
  return true;
}

bool send_bytes(int socket, const void* bytes, std::size_t count) {
  return transfer(::send, socket, static_cast<const char*>(bytes), count);
}

bool receive_bytes(int socket, void* bytes, std::size_t count) {
  return transfer(::recv, socket, static_cast<char*>(bytes), count);
}

/// A new worker lets go of what it inherited: other workers' sockets, locks and signal handlers.
void become_worker(pid_t parent, int socket) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(0);
  std::signal(SIGINT, SIG_IGN);  // the parent decides what an interrupt means
  std::signal(SIGTERM, SIG_DFL);
  for (int other = STDERR_FILENO + 1; other < socket; ++other) ::close(other);
  ::closefrom(std::max(socket, STDERR_FILENO) + 1);
}

/// Leaves by `_exit`, since the destructors and buffers of the fork are the parent's business.
[[noreturn]] void serve(int socket, const Work& work) noexcept {
  for (std::size_t task = 0; receive_bytes(socket, &task, sizeof task);) {
    Header header;
    std::string text;
    try {
      text = work(task);
    } catch (const std::exception& error) {
      header.threw = 1;
      text = error.what();
    }
    header.bytes = text.size();
    if (!send_bytes(socket, &header, sizeof header)) break;
    if (!send_bytes(socket, text.data(), text.size())) break;
  }
  ::_exit(0);
}

[[noreturn]] void cannot_start() {
  throw InputError(fmt::format("cannot start a worker process: {}; try fewer with --jobs",
                               std::strerror(errno)));
}

class Worker {
 public:
  explicit Worker(const Work& work) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start();
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    const pid_t parent = ::getpid();
    process_ = ::fork();
    if (process_ < 0) cannot_start();
    if (process_ > 0) return;
    become_worker(parent, theirs.get());
    serve(theirs.get(), work);
  }
  Worker(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker& operator=(Worker&&) = delete;
  ~Worker() {
    if (process_ > 0) end();
  }

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] std::size_t task() const { return task_; }

  /// A worker that is already dead shows in `reply`.
  void assign(std::size_t task) {
    task_ = task;
    send_bytes(socket(), &task, sizeof task);
  }

  /// After a crash, the worker must be given no further task.
  Reply reply() {
    Header header;
    if (receive_bytes(socket(), &header, sizeof header)) {
      std::string text(header.bytes, '\0');
      if (receive_bytes(socket(), text.data(), text.size())) return {header.threw != 0, text};
    }
    const int status = end();
    if (!WIFSIGNALED(status)) {
      return {true, fmt::format("the worker exited with code {}", WEXITSTATUS(status))};
    }
    return {true, fmt::format("the worker was ended by signal {} ({})", WTERMSIG(status),
                              ::strsignal(WTERMSIG(status)))};
  }

 private:
  /// Returns the wait status, which for a process that was already dying is that of its own death.
  int end() {
    int status = 0;
    ::kill(process_, SIGKILL);
    while (::waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = 0;
    return status;
  }

  Descriptor socket_;
  pid_t process_ = 0;
  std::size_t task_ = 0;
};

/// For each worker, whether it has answered or died. Waits a moment for the first.
std::vector<pollfd> poll_workers(const std::list<Worker>& busy) {
  std::vector<pollfd> sockets;
  sockets.reserve(busy.size());
  for (const Worker& worker : busy) sockets.push_back({worker.socket(), POLLIN, 0});
  ::poll(sockets.data(), sockets.size(), kPollMilliseconds);
  return sockets;
}

int worker_count(const Workers& workers) {
  if (workers.count > 0) return workers.count;
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::max(::sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

}  // namespace

void run_in_workers(std::size_t tasks, const Workers& workers, const Work& work,
                    const std::function<void(std::size_t, const Reply&)>& receive) {
  std::deque<std::size_t> waiting;
  for (std::size_t task = 0; task < tasks; ++task) waiting.push_back(task);
  const auto give_next = [&](Worker& worker) {
    worker.assign(waiting.front());
    waiting.pop_front();
  };
  std::set<std::size_t> retried;
  std::list<Worker> busy;
  const int most = worker_count(workers);

  while (!waiting.empty() || !busy.empty()) {
    while (!waiting.empty() && std::ssize(busy) < most) give_next(busy.emplace_back(work));
    auto worker = busy.begin();
    for (const pollfd& socket : poll_workers(busy)) {
      const auto current = worker++;
      if (socket.revents == 0) continue;
      const std::size_t task = current->task();
      const Reply reply = current->reply();
      if (reply.crashed || waiting.empty()) {
        busy.erase(current);
      } else {
        give_next(*current);
      }
      if (reply.crashed && retried.insert(task).second) {
        waiting.push_front(task);
      } else {
        receive(task, reply);
      }
    }
    if (workers.poll) workers.poll();
  }
}

}  // namespace vdc
