#include "count/stack_table.h"

namespace callscope::count {
namespace {

constexpr int kLongestWalk = 24;
constexpr ContextId kChildrenAreHashed = kNoId - 1;

}  // namespace

// Not in huge pages: the counts have used up those that the program freed, and fresh ones cost
// more.
StackTable::StackTable(ContextTree& tree, std::size_t expected_rows) : tree_(tree) {
  tree.parent.reserve(expected_rows);
  tree.function.reserve(expected_rows);
  families_.reserve(expected_rows);
}

ContextId StackTable::child(ContextId parent, FunctionId function) {
  if (parent == kNoId || families_[parent].first_child == kChildrenAreHashed) {
    return hashed_child(parent, function);
  }
  const std::uint32_t bit = 1U << (function * 0x9e3779b1U >> 27);
  if ((families_[parent].child_filter & bit) != 0) {
    int steps = 0;
    ContextId row = families_[parent].first_child;
    for (; row != kNoId && steps < kLongestWalk; row = families_[row].next_sibling, ++steps) {
      if (tree_.function[row] == function) return row;
    }
    if (row != kNoId) {
      for (row = std::exchange(families_[parent].first_child, kChildrenAreHashed); row != kNoId;
           row = families_[row].next_sibling) {
        hashed_[{parent, tree_.function[row]}] = row;
      }
      return hashed_child(parent, function);
    }
  }
  const ContextId row = add(parent, function);
  families_[row].next_sibling = std::exchange(families_[parent].first_child, row);
  families_[parent].child_filter |= bit;
  return row;
}

ContextId StackTable::hashed_child(ContextId parent, FunctionId function) {
  const auto [found, is_new] = hashed_.try_emplace({parent, function});
  if (is_new) found->second = add(parent, function);
  return found->second;
}

ContextId StackTable::add(ContextId parent, FunctionId function) {
  tree_.parent.push_back(parent);
  tree_.function.push_back(function);
  families_.emplace_back();
  return families_.size() - 1;
}

}  // namespace callscope::count
