#pragma once

#include <functional>

#include "sample/perf_records.h"
#include "sample/recording.h"

namespace callscope::sample {

// Applies the kernel's records, which must come in the order of time, to a Recording.
class RecordPlayer {
 public:
  struct Source {
    perf_event_attr layout{};
    std::optional<std::uint32_t> column;  // Nothing for an event that takes no samples.
  };
  // Finds the object of a mapping. The build id is empty unless the record has one.
  using Describe = std::function<CodeMapping(pid_t, const MemoryMapping&, const std::string&)>;

  RecordPlayer(Recording& recording, Describe describe)
      : recording_(recording), describe_(std::move(describe)) {}

  // Which architectures the 64-bit and 32-bit registers in samples are of. Either may be null.
  void set_architectures(const Architecture* wide, const Architecture* narrow) {
    wide_ = wide;
    narrow_ = narrow;
  }
  std::size_t add_source(const Source& source);
  void add_id(std::uint64_t event_id, std::size_t source) { source_of_id_[event_id] = source; }
  [[nodiscard]] const Source* find_source(std::uint64_t event_id) const;
  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

  // These throw MalformedData.
  [[nodiscard]] RecordOrigin origin_of(const PerfRecord& record) const;
  void play(const PerfRecord& record);
  // Offers again the samples whose outer frames were missing. `is_last_chance` books them all.
  void play_waiting(bool is_last_chance);

  // Where perf.data says that a symbol of the kernel was.
  struct KernelAnchor {
    std::string symbol;
    std::uint64_t address = 0;
  };
  [[nodiscard]] const KernelAnchor& kernel_anchor() const { return kernel_anchor_; }
  // The losses of the whole recording, which includes those that records have told of.
  void note_total_lost(std::uint64_t total) { update_losses(lost_in_buffers_, total); }
  // A second column for the cost of every sample.
  void also_charge(std::uint32_t column) { second_column_ = column; }

 private:
  [[nodiscard]] const Source& source_of(const PerfRecord& record) const;
  void play_sample(const PerfRecord& record, unsigned chances_left);
  void play_mapping(const PerfRecord& record);
  void play_name(const PerfRecord& record);
  void play_fork_or_exit(const PerfRecord& record);
  void play_loss(const PerfRecord& record);
  void update_losses(std::uint64_t in_buffers, std::uint64_t in_summaries);
  void read_registers(const perf_event_attr& layout, const PerfSample& sample,
                      RawSample& raw) const;

  Recording& recording_;
  Describe describe_;
  const Architecture* wide_ = &kAmd64;
  const Architecture* narrow_ = &kI386;
  std::vector<Source> sources_;
  absl::flat_hash_map<std::uint64_t, std::size_t> source_of_id_;
  std::optional<std::uint32_t> second_column_;
  KernelAnchor kernel_anchor_;
  std::vector<std::pair<std::vector<std::byte>, unsigned>> waiting_;  // With their chances left.
  std::uint64_t lost_in_buffers_ = 0;
  std::uint64_t lost_in_summaries_ = 0;
};

}  // namespace callscope::sample
