#include "engine/regions/regions.h"

#include <absl/container/flat_hash_map.h>

#include "engine/runtime/engine_scope.h"
#include "engine/runtime/text.h"
#include "engine/simulate/simulator.h"
#include "engine/stacks/context_tree.h"
#include "engine/stacks/implied_calls.h"
#include "engine/translate/code_cache.h"

namespace callscope::engine {
namespace {

absl::flat_hash_map<const CallSite*, const CallSite*> rerouted_sites;

void return_through_engine(Frame& frame) {
  if (frame.site->continuation == code_cache().return_to_engine) return;
  const CallSite*& rerouted = rerouted_sites[frame.site];
  if (rerouted == nullptr) {
    CallSite* copy = code_cache().allocate<CallSite>();
    *copy = *frame.site;
    copy->continuation = code_cache().return_to_engine;
    rerouted = copy;
  }
  frame.site = rerouted;
}

void ask_about_counts(Thread& thread, const shared::Request& request) {
  thread.counts.header.request = request;
  note_thread_name(thread);
  thread.counts.header.settled = 1;
  {
    // Other threads need the lock to settle.
    const EngineUnlocked unlocked;
    ask_collector(thread.slot);
  }
  thread.counts.header.settled = 0;
}

}  // namespace

Variant variant_in(const Thread& thread, NodeId context) {
  if (log_is_paused()) return {.is_uncounted = 1, .is_paused = 1};
  const OpenTriggers open = open_triggers(context);
  const bool is_on = settings().collects_at_start != thread.regions.is_toggled;
  const bool collects =
      settings().toggles_nest ? is_on || open.toggles > 0 : is_on != (open.toggles % 2 == 1);
  if (!collects) return {.is_uncounted = 1, .is_in_trigger = open != OpenTriggers{}};
  return {.name_suffix = name_suffix_of(context)};
}

void choose_variant(Thread& thread) {
  resolve_frames(thread);
  RegionState& state = thread.regions;
  const Variant variant = variant_in(thread, thread.context());
  if (variant.is_paused != thread.variant.is_paused) {
    state.was_ever_switched = state.has_stale_frames = true;
    if (variant.simulates() && settings().persona != shared::Persona::kCachegrind) {
      empty_caches(thread);
    }
  }
  const std::span frames = thread.shadow.frames(thread.state.shadow_top);
  if (state.has_stale_frames && (state.was_ever_switched || settings().has_triggers)) {
    for (Frame& frame : frames.subspan(1)) return_through_engine(frame);
  } else if (frames.size() > 1 && open_triggers(thread.context()) !=
                                      open_triggers(frames.end()[-2].doubled_context / 2)) {
    return_through_engine(frames.back());
  }
  state.has_stale_frames = false;
  state.context = thread.context();
  thread.variant = variant;
}

bool call_needs_engine(Variant caller, const Place& callee, bool replaces_frame) {
  if (caller.is_paused != 0) return false;
  // An uncounted tail call forgets the function that made it, which may have a trigger.
  if (!caller.counts())
    return callee.triggers != 0 || (replaces_frame && caller.is_in_trigger != 0);
  const int harmless = settings().toggles_nest ? shared::kToggle : 0;
  return (settings().separates_names() && !settings().has_twins()) ||
         (callee.triggers & ~harmless) != 0;
}

void fire_entry_triggers(Thread& thread, NodeId node) {
  const int opened = triggers_opened_by(node);
  if (opened == 0 || log_is_paused()) return;
  if ((opened & shared::kDumpBefore) != 0) {
    dump_counts(thread, "--dump-before=", describe_context(node).callee.block);
  } else if ((opened & shared::kZeroBefore) != 0) {
    zero_counts(thread);
  }
}

void fire_exit_triggers(Thread& thread) {
  if (!settings().has_triggers) return;
  resolve_frames(thread);
  const std::uint16_t still_open = open_triggers(thread.context()).dumps;
  for (NodeId left = thread.regions.context; open_triggers(left).dumps > still_open;
       left = describe_context(left).parent) {
    if ((triggers_opened_by(left) & shared::kDumpAfter) != 0 && !log_is_paused()) {
      dump_counts(thread, "--dump-after=", describe_context(left).callee.block);
    }
  }
}

void dump_counts(Thread& thread, std::string_view reason, BlockId block) {
  shared::Request request{.kind = shared::RequestKind::kDump, .block = block};
  store_text(request.text, {reason});
  ask_about_counts(thread, request);
}

void zero_counts(Thread& thread) { ask_about_counts(thread, {.kind = shared::RequestKind::kZero}); }

void set_paused(bool paused) {
  if (paused == log_is_paused()) return;
  pause_log(paused);
  interrupt_all_threads(shared::kVariantChanged);
}

}  // namespace callscope::engine
