#include "report/annotation_output.h"
#include "report/json_members.h"

namespace callscope {
namespace {

class JsonAnnotation {
 public:
  JsonAnnotation(const Profile& profile, const Annotation& annotation, OutputFile& output)
      : profile_(profile), annotation_(annotation), json_(output) {}

  void write() {
    json_.object([&] {
      write_summary_members(profile_, annotation_.events.front(), json_);
      json_.key("functions").objects(annotation_.functions, [&](const auto& each) {
        write_function(each);
      });
      json_.key("functions_left_out").number(annotation_.functions_left_out);
    });
  }

 private:
  void write_function(const AnnotatedFunction& function) {
    write_row_members(profile_, function.function, json_);
    json_.key("problems").texts(function.problems);
    json_.key("binary_changed").boolean(function.binary_has_changed);
    json_.key("loops").objects(function.loops, [&](const Loop& loop) {
      write_place({loop.head.address, 0, loop.test.file, loop.test.line}, true);
      json_.key("depth").number(loop.depth);
      json_.key("entries").number(loop.entries);
      json_.key("trips").number(loop.trips);
      json_.key("self").number(loop.self);
      json_.key("inclusive").number(loop.inclusive);
    });
    json_.key("listings").objects(function.listings, [&](const Listing& listing) {
      if (!annotation_.is_assembly) json_.key("file").text(profile_.strings[listing.file]);
      json_.key("found_at").text(listing.found_at);
      json_.key("changed").boolean(listing.has_changed);
      json_.key("problems").texts(listing.problems);
      json_.key("self").number(listing.self);
      json_.key("rows").objects(listing.rows, [&](const ListingRow& row) { write_row(row); });
    });
  }

  void write_place(const Location& location, bool has_address) {
    if (has_address) json_.key("address").number(location.address);
    json_.key("file").text(profile_.strings[location.file]);
    json_.key("line").number(location.line);
  }

  void write_row(const ListingRow& row) {
    const CodePlace& place = row.place;
    if (annotation_.is_assembly) {
      write_place(place.location, true);
    } else {
      json_.key("line").number(place.location.line);
    }
    row.text ? json_.key("text").text(*row.text) : json_.key("text").literal("null");
    for (const EventId& event : annotation_.events) {
      json_.key(&event == annotation_.events.data() ? "self" : profile_.events[event].name)
          .number(place.costs.empty() ? 0 : place.costs[event]);
    }
    json_.key("calls").objects(place.calls, [&](const CodeCall& call) {
      json_.key("function").text(profile_.strings[profile_.functions[call.callee].name]);
      json_.key("calls").number(call.count);
      json_.key("inclusive").number(call.cost);
    });
    json_.key("inlined").objects(row.inlined, [&](const InlinedCost& inlined) {
      json_.key("function").text(profile_.strings[inlined.name]);
      json_.key("inclusive").number(inlined.cost);
    });
    json_.key("jumps").objects(place.jumps, [&](const CodeJump& jump) {
      write_place(jump.target, annotation_.is_assembly);
      json_.key("conditional").boolean(jump.is_conditional);
      json_.key("taken").number(jump.taken);
      json_.key("not_taken").number(jump.not_taken);
    });
  }

  const Profile& profile_;
  const Annotation& annotation_;
  JsonWriter json_;
};

}  // namespace

void write_json_annotation(const Profile& profile, const Annotation& annotation,
                           OutputFile& output) {
  JsonAnnotation(profile, annotation, output).write();
}

}  // namespace callscope
