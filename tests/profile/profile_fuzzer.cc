// A libFuzzer target. No mutation gets past a checksum, so the input is also tried as the content
// of one frame. Whatever is accepted must be safe for every analysis and writer.
#include "profile/profile_fuzzer.h"

#include "analysis/totals.h"
#include "formats/callgrind_writer.h"
#include "formats/folded_writer.h"
#include "profile/frame_decoder.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace callscope {
namespace {

void run_report(Profile& profile, const ReportRequest& request, OutputFile& output) {
  try {
    const Report report = build_report(profile, request);
    write_text_report(profile, request, report, {{true, 80}, output});
    write_json_report(profile, report, output);
  } catch (const Error& no_stacks_or_functions) {
    output.write(no_stacks_or_functions.what());
  }
}

void run_everything(Profile& profile) {
  OutputFile output("/dev/null");
  write_callgrind(profile, output);
  if (has_stacks(profile)) write_folded(profile, output);
  ReportRequest request;
  for (const Subject subject : {Subject::kProcess, Subject::kThread, Subject::kObject,
                                Subject::kFile, Subject::kLine, Subject::kFunction}) {
    request.subject = subject;
    run_report(profile, request, output);
  }
  request.shape = Shape::kTopDown;
  run_report(profile, request, output);
  request.shape = Shape::kList;
  request.callers_of = request.callees_of = "*";
  run_report(profile, request, output);
}

}  // namespace

bool try_as_profile(std::string_view bytes) {
  Profile profile;
  try {
    if (looks_like_profile(bytes)) {
      profile = decode_profile(bytes, "the input");
    } else {
      FrameDecoder decoder(std::uint64_t{64} << 20U);
      decoder.decode(bytes);
      profile = decoder.take_profile();
      check_profile(profile);
    }
  } catch (const Error&) {
    return false;
  }
  run_everything(profile);
  return true;
}

}  // namespace callscope

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  callscope::try_as_profile({data, size});
  return 0;
}
