#include "engine/runtime/failure.h"

#include <unistd.h>

#include "engine/runtime/session.h"
#include "engine/runtime/system_call.h"
#include "engine/runtime/text.h"
#include "engine/runtime/thread.h"

namespace callscope::engine {

void fail(std::string_view cause, std::string_view more) {
  Thread* thread = current_thread();
  bool told = false;
  if (thread != nullptr) {
    shared::Request& request = thread->counts.header.request;
    request.kind = shared::RequestKind::kFailure;
    store_text(request.text, {cause, more});
    told = ask_collector(thread->slot);
  }
  if (!told) {
    for (const std::string_view part : {{"callscope: "}, cause, more, {"\n"}}) {
      system_call(SYS_write, STDERR_FILENO, part.data(), part.size());
    }
  }
  for (;;) system_call(SYS_exit_group, 125);
}

}  // namespace callscope::engine
