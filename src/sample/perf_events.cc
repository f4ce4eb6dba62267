#include "sample/perf_events.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <bit>

#include "sample/clock.h"
#include "support/messages.h"
#include "support/whole_file.h"

namespace callscope::sample {
namespace {

// In a virtual machine a sample takes the kernel about 15 microseconds. It is not a round number,
// so that it falls into step with no timer of the program.
constexpr std::uint64_t kDefaultFrequency = 499;
constexpr std::uint64_t kRecordOrigin = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

std::string kernel_setting(std::string_view name) {
  const std::string text = read_whole_file(format_text("/proc/sys/kernel/{}", name)).value_or("");
  return text.substr(0, text.find('\n'));
}

[[noreturn]] void refuse_all_events(int error) {
  const std::string paranoia = kernel_setting("perf_event_paranoid");
  if (error == EACCES && first_number(paranoia) > 2) {
    throw PerfForbidden("kernel.perf_event_paranoid is {}, which forbids perf events", paranoia);
  }
  throw PerfForbidden("perf events are forbidden here ({})", describe_errno(error));
}

NamedEvent side_event() {
  NamedEvent event = parse_events("dummy:u").front();
  perf_event_attr& attributes = event.attributes;
  attributes.sample_period = 1;
  attributes.sample_type = kRecordOrigin;
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task = 1;
  return event;
}

FileDescriptor open_cgroup(const std::string& path) {
  // A name as in /proc/PID/cgroup comes first, since "/" is such a name.
  for (const char* root :
       {"/sys/fs/cgroup/perf_event/", "/sys/fs/cgroup/unified/", "/sys/fs/cgroup/", ""}) {
    if (access((root + path + "/cgroup.procs").c_str(), F_OK) == 0) {
      return FileDescriptor(open((root + path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    }
  }
  throw Error("there is no cgroup '{}'. Give its folder, or its name in /proc/PID/cgroup.", path);
}

}  // namespace

std::vector<int> parse_number_list(std::string_view list, bool may_have_ranges) {
  constexpr std::uint64_t kLongestRange = 1U << 16U;
  std::vector<int> numbers;
  if (list.find_first_not_of(may_have_ranges ? "0123456789,-" : "0123456789,") != list.npos)
    return {};
  while (!list.empty()) {
    const std::size_t digits = std::min(list.find_first_of(",-"), list.size());
    const bool is_range = list.substr(digits).starts_with('-');
    const std::uint64_t first = take_number(list);
    const std::uint64_t last = is_range ? take_number(list) : first;
    if (digits == 0 || digits > 9 || last - first > kLongestRange) return {};
    for (std::uint64_t number = first; number <= last; ++number)
      numbers.push_back(static_cast<int>(number));
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

PerfEvents::PerfEvents(const SamplingPlan& plan, Recording& recording, RecordPlayer& player)
    : plan_(plan), player_(player) {
  const std::string online = read_whole_file("/sys/devices/system/cpu/online")
                                 .value_or(format_text("0-{}", sysconf(_SC_NPROCESSORS_ONLN) - 1));
  cpus_ = parse_number_list(online.substr(0, online.find('\n')), true);
  for (const int cpu : plan.cpus) {
    if (std::count(cpus_.begin(), cpus_.end(), cpu) == 0)
      throw Error("CPU {} is not online. Check -C.", cpu);
  }
  std::uint64_t frequency = plan.frequency == 0 ? kDefaultFrequency : plan.frequency;
  if (const std::uint64_t most = first_number(kernel_setting("perf_event_max_sample_rate"));
      most != 0 && frequency > most) {
    print_warning(format_text("kernel.perf_event_max_sample_rate lowers the rate to {} Hz.", most));
    frequency = most;
  }
  std::vector<NamedEvent> events = plan.events;
  if (events.empty()) events = parse_events(plan.wall ? "cpu-clock" : "cycles");
  // With a period, the rate of anything but a clock is anyone's guess.
  const bool has_own_period = plan.period != 0 || events[0].attributes.type == PERF_TYPE_TRACEPOINT;
  open_rings(has_own_period ? 100'000 : frequency * events.size());

  sources_.push_back({side_event(), 0, false});
  for (const NamedEvent& wanted : events) {
    NamedEvent event = with_sampling(wanted, frequency);
    if (!adapt_to_kernel(event) && plan.events.empty())
      event = with_sampling(parse_events("cpu-clock")[0], frequency);
    if (!adapt_to_kernel(event)) refuse(event, 0, errno);
    if (event.attributes.exclude_kernel != 0 && !event.states_privilege && sources_.size() == 1) {
      recording.caveats.push_back(
          format_text("Time in the kernel is left out, since kernel.perf_event_paranoid is {}.",
                      kernel_setting("perf_event_paranoid")));
    }
    sources_.push_back({std::move(event)});
  }
  const perf_event_attr& first = sources_[1].event.attributes;
  interval_ = is_clock(first) ? describe_event("", first).period : kSecond / frequency;
  if (plan.wall) sources_[1].event.attributes.context_switch = 1;
  for (Source& source : sources_) {
    perf_event_attr& attributes = source.event.attributes;
    attributes.sample_id_all = attributes.disabled = 1;
    attributes.inherit = plan.threads.empty() && !plan.is_by_cpu() ? 1 : 0;
    attributes.enable_on_exec = plan.command != 0 ? 1 : 0;
    std::optional<std::uint32_t> column;
    if (source.takes_samples)
      column = recording.add_event(describe_event(source.event.name, attributes));
    source.index = player.add_source({attributes, column});
  }
}

// Takes the largest buffers that help, within what the user may lock into memory.
void PerfEvents::open_rings(std::uint64_t frequency) {
  constexpr std::size_t kLargestCopy = 60U << 10U;
  constexpr std::size_t kSmallestCopy = 4U << 10U;
  constexpr std::size_t kSmallestRing = 32U << 10U;
  constexpr std::size_t kLargestSideRing = 256U << 10U;
  constexpr std::size_t kAllRingsBytes = 512U << 20U;
  const std::size_t held_samples = std::clamp<std::size_t>(frequency / 16, 64, 256);
  for (std::size_t size =
           std::bit_floor(std::min(held_samples * 80'000, kAllRingsBytes / cpus_.size()));
       size >= kSmallestRing; size /= 2) {
    rings_.clear();
    for (std::size_t ring = 0; ring < 2 * cpus_.size() && rings_.size() == ring; ++ring) {
      const int cpu = cpus_[ring / 2];
      auto opened = ring % 2 == 0 ? RingBuffer::open(cpu, std::min(size / 2, kLargestSideRing), 1)
                                  : RingBuffer::open(cpu, size, size / 4);
      if (opened) rings_.push_back(std::move(*opened));
    }
    copied_stack_bytes_ =
        std::clamp(size / (held_samples / 2) / 8 * 8, kSmallestCopy, kLargestCopy);
    if (rings_.size() == 2 * cpus_.size()) return;
    // The smallest buffer fails only if there are no events at all.
    if (rings_.empty() && errno != ENOMEM && !RingBuffer::open(cpus_[0], 0, 0))
      refuse_all_events(errno);
  }
  throw PerfForbidden("no locked memory is left for perf events (see 'ulimit -l')");
}

NamedEvent PerfEvents::with_sampling(NamedEvent event, std::uint64_t frequency) const {
  perf_event_attr& attributes = event.attributes;
  if (attributes.sample_period == 0) {
    const bool takes_every_one = attributes.type == PERF_TYPE_TRACEPOINT && plan_.frequency == 0;
    attributes.freq = plan_.period == 0 && !takes_every_one ? 1 : 0;
    attributes.sample_period =
        attributes.freq != 0 ? frequency : std::max<std::uint64_t>(plan_.period, 1);
  }
  // Asked for the period, the kernel would sample every software event whatever the period is.
  attributes.sample_type = kRecordOrigin | PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN |
                           PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                           (attributes.freq != 0 ? std::uint64_t{PERF_SAMPLE_PERIOD} : 0);
  for (const std::uint8_t slot : kAmd64.perf_slots) attributes.sample_regs_user |= 1ULL << slot;
  attributes.sample_stack_user = copied_stack_bytes_;
  attributes.exclude_callchain_user = attributes.exclude_guest = 1;
  attributes.exclude_callchain_kernel = attributes.exclude_kernel;
  attributes.exclude_idle = is_clock(attributes) ? 1 : 0;
  attributes.read_format = PERF_FORMAT_LOST;
  return event;
}

// Gives up what the kernel or the processor refuses. False, with errno set, if nothing helps.
bool PerfEvents::adapt_to_kernel(NamedEvent& event) const {
  perf_event_attr& attributes = event.attributes;
  attributes.disabled = 1;
  while (!open_perf_event(attributes, 0, cpus_[0])) {
    if (errno == EACCES && attributes.exclude_kernel == 0 && !event.states_privilege) {
      attributes.exclude_kernel = attributes.exclude_hv = attributes.exclude_callchain_kernel = 1;
    } else if (errno == EINVAL && attributes.read_format != 0) {
      attributes.read_format = 0;
    } else if ((errno == EINVAL || errno == EOPNOTSUPP) && attributes.precise_ip > 0) {
      attributes.precise_ip = attributes.precise_ip - 1;
    } else if (errno == EINVAL && attributes.exclude_guest != 0) {
      attributes.exclude_guest = 0;
    } else {
      return false;
    }
  }
  return true;
}

void PerfEvents::refuse(const NamedEvent& event, int pid, int error) const {
  if (error == EMFILE)
    throw Error("there are too many threads and CPUs to sample. Raise 'ulimit -n'.");
  if (!plan_.cgroup.empty() && pid != 0 && (error == ENOENT || error == EBADF)) {
    throw Error("cannot sample the cgroup '{}': the perf_event controller is not active there.",
                plan_.cgroup);
  }
  if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV) {
    throw Error("cannot sample '{}': this machine has no such counter. Try 'cpu-clock'.",
                event.name);
  }
  if (error != EACCES && error != EPERM)
    throw Error("cannot sample '{}': {}.", event.name, describe_errno(error));
  constexpr std::string_view kRemedy = "Run callscope as root or with CAP_PERFMON";
  if (pid > 0 && !plan_.is_by_cpu()) {
    throw Error("cannot sample {}: it is another user's, or not dumpable. {}.", pid, kRemedy);
  }
  throw Error("cannot sample {}: kernel.perf_event_paranoid is {}. {}.",
              pid == 0 ? "'" + event.name + "'" : "all processes",
              kernel_setting("perf_event_paranoid"), kRemedy);
}

void PerfEvents::open_all(int pid, unsigned long flags) {
  for (Source& source : sources_) {
    for (std::size_t index = 0; index < cpus_.size(); ++index) {
      const int cpu = cpus_[index];
      // Code may be mapped on one CPU and run on another.
      if (source.takes_samples && !plan_.cpus.empty() &&
          std::count(plan_.cpus.begin(), plan_.cpus.end(), cpu) == 0)
        continue;
      FileDescriptor event = open_perf_event(source.event.attributes, pid, cpu, flags);
      if (!event && errno == ESRCH) return;
      // A hybrid processor has some counters on only some of its cores.
      if (!event && errno == ENOENT && source.event.attributes.type != PERF_TYPE_SOFTWARE) continue;
      std::uint64_t id = 0;
      const int ring = rings_[2 * index + (source.takes_samples ? 1 : 0)].descriptor();
      if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring) != 0 ||
          ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0) {
        refuse(source.event, pid, errno);
      }
      player_.add_id(id, source.index);
      if (!source.takes_samples && plan_.command == 0) ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
      (source.takes_samples ? sampling_events_ : side_events_).push_back(std::move(event));
    }
  }
}

void PerfEvents::attach(pid_t tid) { open_all(tid, 0); }

void PerfEvents::attach_to_cpus() {
  if (plan_.cgroup.empty()) return open_all(-1, 0);
  open_all(open_cgroup(plan_.cgroup).get(), PERF_FLAG_PID_CGROUP);
}

void PerfEvents::set_enabled(bool is_enabled) {
  for (const FileDescriptor& event : sampling_events_) {
    ioctl(event.get(), is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
}

std::uint64_t PerfEvents::count_lost_samples() const {
  std::uint64_t lost = 0;
  for (const FileDescriptor& event : sampling_events_) {
    std::array<std::uint64_t, 2> count_and_lost{};
    if (read(event.get(), count_and_lost.data(), sizeof count_and_lost) > 0)
      lost += count_and_lost[1];
  }
  return lost;
}

}  // namespace callscope::sample
