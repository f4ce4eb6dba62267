#include "view/code_chunks.h"

#include "analysis/totals.h"
#include "report/function_lookup.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

constexpr std::size_t kPlacesInChunk = 4000;
constexpr std::size_t kLongestLine = 400;

// As text, since JavaScript's numbers cannot hold the kernel's addresses.
void write_address(std::uint64_t address, JsonWriter& json) {
  std::string text;
  append_number(text, address, 16);
  json.text(text);
}

std::string shown_text(std::string_view line) {
  constexpr std::size_t kTabWidth = 4;
  std::string text;
  for (const char byte : line.substr(0, kLongestLine)) {
    text.append(byte == '\t' ? kTabWidth - text.size() % kTabWidth : 1, byte == '\t' ? ' ' : byte);
  }
  return printable(text);
}

// Calls `write` for each item of each row's list, in an object that starts with the row's index.
template <typename ItemsOf, typename Write>
void write_row_items(const Listing& listing, JsonWriter& json, ItemsOf items_of, Write write) {
  json.array(listing.rows, [&](const ListingRow& row) {
    for (const auto& item : items_of(row)) {
      json.object([&] {
        json.key("row").number(&row - listing.rows.data());
        write(item);
      });
    }
  });
}

void write_row_details(const Profile& profile, const Listing& listing, JsonWriter& json) {
  write_row_items(
      listing, json.key("calls"), [](const ListingRow& row) { return std::span(row.place.calls); },
      [&](const CodeCall& call) {
        json.key("callee").number(call.callee);
        json.key("count").number(call.count);
        json.key("cost").number(call.cost);
      });
  write_row_items(
      listing, json.key("inlined"), [](const ListingRow& row) { return std::span(row.inlined); },
      [&](const InlinedCost& inlined) {
        json.key("label").text(printable(short_name(profile.strings[inlined.name])));
        json.key("cost").number(inlined.cost);
      });
  write_row_items(
      listing, json.key("jumps"), [](const ListingRow& row) { return std::span(row.place.jumps); },
      [&](const CodeJump& jump) {
        write_address(jump.target.address, json.key("address"));
        json.key("file").number(jump.target.file);
        json.key("line").number(jump.target.line);
        json.key("taken").number(jump.taken);
        json.key("not_taken").number(jump.not_taken);
      });
}

void write_listing(const Profile& profile, EventId event, const Listing& listing,
                   JsonWriter& json) {
  const std::vector<ListingRow>& rows = listing.rows;
  json.key("id").number(listing.file);
  json.key("path").text(printable(profile.strings[listing.file]));
  json.key("problems").texts(listing.problems);
  json.key("total").number(listing.self);
  json.key("address").array(
      rows, [&](const ListingRow& row) { write_address(row.place.location.address, json); });
  json.key("text").array(
      rows, [&](const ListingRow& row) { json.text(shown_text(row.text.value_or(""))); });
  write_column(json, "file", rows, [](const ListingRow& row) { return row.place.location.file; });
  write_column(json, "line", rows, [](const ListingRow& row) { return row.place.location.line; });
  write_column(json, "gap", rows, &ListingRow::follows_gap);
  write_column(json, "self", rows, [&](const ListingRow& row) {
    return row.place.costs.empty() ? 0 : row.place.costs[event];
  });
  write_row_details(profile, listing, json);
}

void write_loop(const Loop& loop, JsonWriter& json) {
  write_address(loop.head.address, json.key("address"));
  json.key("file").number(loop.test.file);
  json.key("line").number(loop.test.line);
  json.key("depth").number(loop.depth);
  json.key("entries").number(loop.entries);
  json.key("trips").number(loop.trips);
  json.key("inclusive").number(loop.inclusive);
  write_column(json, "blocks", loop.blocks);
}

void write_flow_graph(const ControlFlow& flow, JsonWriter& json) {
  using Block = FlowGraph::Block;
  using Edge = FlowGraph::Edge;
  json.key("first").array(flow.graph.blocks, [&](const Block& block) {
    write_address(flow.code[block.begin].location.address, json);
  });
  json.key("last").array(flow.graph.blocks, [&](const Block& block) {
    write_address(flow.code[block.end - 1].location.address, json);
  });
  write_column(json, "entries", flow.graph.blocks, &Block::calls);
  write_column(json, "from", flow.graph.edges, &Edge::from);
  write_column(json, "to", flow.graph.edges, &Edge::to);
  write_column(json, "count", flow.graph.edges, &Edge::count);
}

// Leaves only what the profile itself says.
void withhold_text(Listing& listing, std::string reason) {
  std::erase_if(listing.rows, [](const ListingRow& row) {
    return row.place.costs.empty() && row.inlined.empty();
  });
  for (ListingRow& row : listing.rows) {
    row.text.reset();
    row.follows_gap = false;
  }
  listing.problems = {std::move(reason)};
}

bool has_text(const Listing& listing) {
  return std::ranges::any_of(listing.rows, [](const ListingRow& row) { return bool(row.text); });
}

constexpr const char* kWithoutText = "The page was made with --no-source.";
constexpr const char* kWithoutLines = "It has no line numbers. Build it with -g, or see Assembly.";

}  // namespace

CodePacker::CodePacker(const Profile& profile, const CodeRequest& request)
    : profile_(profile),
      request_(request),
      has_addresses_(has_addresses(profile)),
      files_(profile, request.moves, request.recorded_by),
      disclosure_(profile, request.moves, files_) {}

std::vector<CostRow> CodePacker::choose(const Slice& slice,
                                        const std::vector<CostRow>& functions) const {
  std::vector<std::uint64_t> places(profile_.functions.size());
  std::vector<bool> is_counted(profile_.locations.size());
  for (const Thread& thread : profile_.threads) {
    for (const auto* locations : {&thread.self.location, &thread.calls.site}) {
      for (const LocationId id : *locations) {
        if (!is_counted[id]) ++places[profile_.locations[id].function];
        is_counted[id] = true;
      }
    }
  }
  // What a function calls counts too, so that the ways down to the hot spots have their code.
  std::vector<CostRow> chosen = functions;
  std::ranges::stable_sort(chosen, std::greater(), [](const CostRow& row) {
    return *row.self + cost_in(row, Order::kInclusive) / 32;
  });
  std::uint64_t room = slice.share_of(request_.most_places);
  std::erase_if(chosen, [&](const CostRow& row) {
    if (room == 0 || places[row.function] == 0) return true;
    room -= std::min(room, places[row.function]);
    return false;
  });
  return chosen;
}

std::vector<Listing> CodePacker::sources_of(FunctionId function, const std::vector<CodePlace>& code,
                                            const ListingChoice& choice) {
  std::vector<Listing> listings = list_sources(profile_, function, code, choice, files_);
  for (Listing& listing : listings) {
    if (listing.file == 0) listing.problems = {kWithoutLines};
    if (listing.found_at.empty()) continue;
    if (!request_.has_text) {
      withhold_text(listing, kWithoutText);
    } else if (!disclosure_.allows_source(function, listing.found_at)) {
      embedded_.withheld.insert(listing.found_at);
      withhold_text(listing,
                    "Only the profile says that this file is the program's source, so it was left "
                    "out. Allow its directory with --source-map DIRECTORY.");
    } else if (has_text(listing)) {
      embedded_.sources.insert(listing.found_at);
    }
  }
  return listings;
}

Listing CodePacker::instructions_of(const CostRow& function, const std::vector<CodePlace>& code,
                                    const ListingChoice& choice) {
  if (!has_addresses_) return {};
  Listing listing = list_instructions(function.object, code, choice, request_.syntax, files_);
  const RecordedFiles::Binary& binary = files_.binary(function.object);
  if (!request_.has_text) {
    withhold_text(listing, kWithoutText);
  } else if (binary.elf && !disclosure_.allows_binary(function.function)) {
    withhold_text(listing, "The binary has no function of this name, so its code was left out.");
  } else {
    if (!binary.problem.empty()) listing.problems.push_back(binary.problem);
    if (has_text(listing)) embedded_.binaries.insert(listing.found_at);
  }
  return listing;
}

void CodePacker::write_function(EventId event, const CostRow& row,
                                const std::vector<CodePlace>& code, JsonWriter& json) {
  const ListingChoice choice{.event = event, .context = request_.context};
  ControlFlow flow = trace_control_flow(profile_, code, event, times_entered(row));
  AnnotatedFunction function{.function = row,
                             .loops = std::move(flow.loops),
                             .listings = sources_of(row.function, code, choice)};
  limit_to_function(function);
  const auto write = [&](const Listing& listing) { write_listing(profile_, event, listing, json); };
  json.key("sources").objects(function.listings, write);
  json.key("assembly").object([&] { write(instructions_of(row, code, choice)); });
  json.key("loops").objects(function.loops, [&](const Loop& loop) { write_loop(loop, json); });
  json.key("flow").object([&] { write_flow_graph(flow, json); });
}

void CodePacker::add(const Slice& slice, const std::vector<CostRow>& functions, Chunks& chunks) {
  const std::vector<CostRow> chosen = choose(slice, functions);
  const std::vector<FunctionId> ids = function_ids(chosen);
  const std::vector<std::vector<CodePlace>> code = collect_code(profile_, slice.event, ids);
  std::vector<std::size_t> part_of;
  for (std::size_t part = 0; part_of.size() < chosen.size(); ++part) {
    chunks.add(format_text("{}/{}", slice.chunk_name("code-part"), part), Needed::kLater,
               [&](JsonWriter& json) {
                 for (std::size_t places = 0;
                      places < kPlacesInChunk && part_of.size() < chosen.size();) {
                   const std::size_t index = part_of.size();
                   json.key(std::to_string(ids[index])).object([&] {
                     write_function(slice.event, chosen[index], code[index], json);
                   });
                   places += code[index].size();
                   part_of.push_back(part);
                 }
               });
  }
  chunks.add(slice.chunk_name("code"), Needed::kLater, [&](JsonWriter& json) {
    write_column(json, "function", ids);
    write_column(json, "part", part_of);
  });
  for (const std::string& path : embedded_.sources) embedded_.withheld.erase(path);
}

}  // namespace callscope
