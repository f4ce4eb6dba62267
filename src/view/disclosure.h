// Which of this machine's files may go into a page. A profile can name any file, and a page is
// made to be passed on, so the profile's word is never enough.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/recorded_files.h"

namespace callscope {

class Disclosure {
 public:
  // All three must outlive it.
  Disclosure(const Profile& profile, const std::vector<PathMove>& moves, RecordedFiles& files)
      : profile_(profile), moves_(moves), files_(files) {}

  // True if the binary has the recorded build id or, failing one, a function of that name.
  bool allows_binary(FunctionId function);

  // True if the user named a directory that holds the file, or if it has a source file's name and
  // the binary's own debug data says that the function's code came from it.
  bool allows_source(FunctionId function, const std::string& path);

 private:
  using RangesByName = std::multimap<std::string, CodeRange, std::less<>>;

  std::vector<CodeRange> ranges_of(FunctionId function);
  bool debug_data_names(FunctionId function, const std::string& path);

  const Profile& profile_;
  const std::vector<PathMove>& moves_;
  RecordedFiles& files_;
  std::map<ObjectId, RangesByName> ranges_;
  std::set<std::string> allowed_sources_;
};

}  // namespace callscope
