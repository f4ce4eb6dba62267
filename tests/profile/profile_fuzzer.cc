// The libFuzzer targets of all readers of profiles. Whatever one accepts must be safe for every
// analysis and writer, and must still be a sound profile after each analysis that changes it.
#include "profile/profile_fuzzer.h"

#include <sys/mman.h>

#include "analysis/estimated_stacks.h"
#include "analysis/profile_sum.h"
#include "formats/cachegrind_writer.h"
#include "formats/callgrind_reader.h"
#include "formats/callgrind_writer.h"
#include "formats/dot_writer.h"
#include "formats/firefox_writer.h"
#include "formats/folded_reader.h"
#include "formats/folded_writer.h"
#include "formats/gmon_writer.h"
#include "formats/pprof_reader.h"
#include "formats/pprof_writer.h"
#include "profile/frame_decoder.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"
#include "report/annotation_output.h"
#include "report/comparison_output.h"
#include "report/json_report.h"
#include "report/profile_view.h"
#include "report/text_report.h"
#include "support/write_all.h"

namespace callscope {
namespace {

using LoadAgain = std::function<Profile()>;

// A command may refuse a profile that lacks what it needs.
void allowing_refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

void run_reports(Profile& profile, const TextPage& page) {
  ReportRequest request;
  request.most_rows = 100;
  const auto run = [&] {
    allowing_refusal([&] {
      const Report report = build_report(profile, request);
      write_text_report(profile, request, report, page);
      write_json_report(profile, report, page.output);
    });
  };
  for (const Subject subject : {Subject::kProcess, Subject::kThread, Subject::kObject,
                                Subject::kFile, Subject::kLine, Subject::kFunction}) {
    request.subject = subject;
    run();
  }
  for (const Shape shape : {Shape::kCycles, Shape::kTopDown, Shape::kBottomUp}) {
    request.shape = shape;
    run();
  }
  request.shape = Shape::kList;
  request.callers_of = request.callees_of = "*";
  run();
}

void run_writers(Profile profile, OutputFile& output) {
  write_callgrind(profile, output);
  write_cachegrind(profile, output);
  write_dot(profile, 1, output);
  allowing_refusal([&] { write_gmon(profile, "", output); });
  estimate_missing_stacks(profile);
  write_folded(profile, output);
  write_firefox(profile, output);
  allowing_refusal([&] { write_pprof(profile, output); });
}

void run_annotate(Profile profile, const TextPage& page) {
  AnnotationRequest request;
  request.most_functions = 5;
  for (const auto assembly :
       {std::optional<Disassembler::Syntax>(), {Disassembler::Syntax::kAtt}}) {
    request.assembly = assembly;
    allowing_refusal([&] {
      const Annotation annotation = annotate(profile, request);
      write_text_annotation(profile, annotation, page);
      write_json_annotation(profile, annotation, page.output);
    });
  }
}

void run_diff_and_merge(const LoadAgain& load, const TextPage& page) {
  NamedProfile whole{"whole", load()};
  NamedProfile part{"part", load()};
  apply_view({.focus = {}, .ignore = {"*a*"}, .separates_inlined = true}, part.profile);
  run_reports(part.profile, page);
  ProfileSum sum(ProfileSum::Threads::kApart);
  allowing_refusal([&] {
    sum.add(whole.profile);
    sum.add(part.profile);
    write_profile(sum.take(), page.output);
  });
  ComparisonRequest request;
  request.most_rows = 100;
  for (const DifferenceSubject subject :
       {DifferenceSubject::kFunction, DifferenceSubject::kCall, DifferenceSubject::kStack}) {
    request.subject = subject;
    allowing_refusal([&] {
      const Comparison comparison = compare(whole, part, request);
      write_text_comparison({whole, part, request, comparison}, page);
      write_json_comparison({whole, part, request, comparison}, page.output);
    });
  }
}

bool try_everything(const LoadAgain& load) {
  Profile profile;
  try {
    profile = load();
    check_profile(profile);
  } catch (const Error&) {
    return false;
  }
  OutputFile output("/dev/null");
  const TextPage page{{true, 80}, output};
  run_reports(profile, page);
  run_writers(load(), output);
  run_annotate(load(), page);
  run_diff_and_merge(load, page);
  return true;
}

}  // namespace

Profile read_bytes(std::string_view bytes, const std::function<Profile(InputFile&)>& read) {
  const FileDescriptor memory(memfd_create("profile", MFD_CLOEXEC));
  if (write_all(memory.get(), bytes) != 0) throw std::bad_alloc();
  InputFile input(format_text("/proc/self/fd/{}", memory.get()));
  return read(input);
}

// No mutation gets past a checksum, so the input is also tried as the content of one frame.
bool try_as_profile(std::string_view bytes) {
  return try_everything([&] {
    if (looks_like_profile(bytes)) return decode_profile(bytes, "the input");
    FrameDecoder decoder(std::uint64_t{64} << 20U);
    decoder.decode(bytes);
    return decoder.take_profile();
  });
}

bool try_as_callgrind(std::string_view bytes) {
  const auto read = [](InputFile& input) { return read_callgrind(input, Detail::kInstructions); };
  return try_everything([&] { return read_bytes(bytes, read); });
}

bool try_as_folded(std::string_view bytes) {
  return try_everything([&] { return read_bytes(bytes, read_folded); });
}

bool try_as_pprof(std::string_view bytes) {
  return try_everything([&] { return read_bytes(bytes, read_pprof); });
}

bool try_as_any(std::string_view bytes) {
  const auto read = [](InputFile& input) { return load_profile(input, Detail::kFunctions); };
  return try_everything([&] { return read_bytes(bytes, read); });
}

}  // namespace callscope

#ifdef FUZZ_TARGET
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  callscope::FUZZ_TARGET({data, size});
  return 0;
}
#endif
