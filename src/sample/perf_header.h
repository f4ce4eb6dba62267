// What perf.data says of a recording besides its records. The parsers throw MalformedData.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sample/perf_records.h"

namespace callscope::sample {

struct PerfHeader {
  struct DeclaredEvent {
    perf_event_attr attributes{};
    std::vector<std::uint64_t> ids;
    std::string name;
  };

  std::vector<DeclaredEvent> events;
  std::map<std::string, std::string, std::less<>> build_id_of_path;
  std::string host;
  std::string kernel_release;
  std::string machine;
  std::string command;
  bool is_unfinished = false;  // perf died before it could say where the records end.

  // For the layout that perf writes to a file. Returns the records.
  Bytes read_file(Bytes whole_file);
  // In a pipe, all of it comes as records. Returns how many bytes after this one belong to it.
  std::uint64_t read_record(const PerfRecord& record);

 private:
  void add_event(Bytes attributes, Bytes ids);
  void read_feature(std::uint64_t feature, ByteReader reader);
  void read_build_id(const PerfRecord& record);
  void read_event_names(ByteReader reader);
};

}  // namespace callscope::sample
