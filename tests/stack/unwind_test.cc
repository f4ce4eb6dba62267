#include <dwarf.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "inspect/proc_files.h"
#include "unwind/unwinder.h"

namespace callscope {
namespace {

using ByteList = std::vector<std::uint8_t>;
using Kind = RegisterRule::Kind;
using Status = Recovered::Status;

Bytes bytes_of(const auto& values) { return std::as_bytes(std::span(values)); }

Recovered evaluate(const ByteList& code, const Architecture& architecture = kAmd64) {
  const std::vector<std::uint64_t> words{0x1122334455667788, 0};
  StackCopy memory(0x100, bytes_of(words));
  Registers registers;
  registers.set(7, 0x100);
  return evaluate_expression(bytes_of(code), 40, architecture, registers, memory);
}

TEST(Expression, Computes) {
  const std::map<ByteList, std::int64_t> cases{
      {{}, 40},
      {{DW_OP_lit3, DW_OP_minus}, 37},
      {{DW_OP_const1s, 0xfc, DW_OP_div}, -10},
      {{DW_OP_const2u, 0xff, 0xff}, 65535},
      {{DW_OP_lit7, DW_OP_mod}, 5},
      {{DW_OP_neg, DW_OP_lit2, DW_OP_shra}, -10},
      {{DW_OP_neg, DW_OP_abs, DW_OP_plus_uconst, 2}, 42},
      {{DW_OP_neg, DW_OP_lit0, DW_OP_lt}, 1},
      {{DW_OP_lit1, DW_OP_lit2, DW_OP_rot, DW_OP_drop, DW_OP_minus}, -38},
      {{DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_lit9}, 40},
      {{DW_OP_lit0, DW_OP_bra, 1, 0, DW_OP_lit9}, 9},
      {{DW_OP_breg7, 0, DW_OP_deref}, 0x1122334455667788},
      {{DW_OP_bregx, 7, 1, DW_OP_deref_size, 2}, 0x6677}};
  for (const auto& [code, value] : cases) {
    EXPECT_TRUE(evaluate(code));
    EXPECT_EQ(static_cast<std::int64_t>(evaluate(code).value), value);
  }
  EXPECT_EQ(evaluate({DW_OP_not}, kI386).value, 0xffffffd7);
}

TEST(Expression, SaysWhyItFails) {
  EXPECT_EQ(evaluate({DW_OP_deref}).status, Status::kUnreadable);
  EXPECT_EQ(evaluate({DW_OP_breg6, 0}).status, Status::kUnknownRegister);
  for (const ByteList& code : std::vector<ByteList>{{DW_OP_skip, 0xfd, 0xff},
                                                    {DW_OP_dup, DW_OP_skip, 0xfc, 0xff},
                                                    {DW_OP_lit0, DW_OP_div},
                                                    {DW_OP_drop},
                                                    {DW_OP_const4u, 1}}) {
    EXPECT_EQ(evaluate(code).status, Status::kMalformed);
  }
}

FrameRule rule_at(const ByteList& instructions, std::uint64_t address) {
  // An entry and a description of [0x10, 0x90), in the layout of .debug_frame.
  ByteList section{
      14, 0, 0, 0, 255, 255, 255, 255, 1, 0, 1, 0x78, 16, DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16,
      1};
  const std::vector<std::uint64_t> head{20 + instructions.size(), 0x10, 0x80};
  for (const std::byte byte : bytes_of(head))
    section.push_back(std::to_integer<std::uint8_t>(byte));
  section.insert(section.end(), instructions.begin(), instructions.end());
  static const auto kHolder = ObjectFile::open("/proc/self/exe");
  auto frames = CallFrameSection::debug_frame_of(kHolder->binary(), bytes_of(section));
  std::uint64_t offset = 0;
  return find_frame_rule(frames, frames.next_description(offset).value(), address);
}

TEST(FrameRule, FollowsTheRowsUpToTheAddress) {
  const ByteList code{DW_CFA_advance_loc | 1,
                      DW_CFA_def_cfa_offset,
                      16,
                      DW_CFA_offset | 6,
                      2,
                      DW_CFA_advance_loc1,
                      3,
                      DW_CFA_remember_state,
                      DW_CFA_def_cfa_sf,
                      6,
                      0x7d,
                      DW_CFA_restore | 6,
                      DW_CFA_register,
                      16,
                      5,
                      DW_CFA_advance_loc2,
                      4,
                      0,
                      DW_CFA_restore_state};
  EXPECT_EQ(rule_at(code, 0x10).frame_address.value, 8);
  EXPECT_TRUE(rule_at(code, 0x10).changed.empty());
  const FrameRule inside = rule_at(code, 0x17);
  EXPECT_EQ(inside.frame_address.number, 6);
  EXPECT_EQ(inside.frame_address.value, 24);
  EXPECT_EQ(inside.return_address.kind, Kind::kInRegister);
  EXPECT_TRUE(inside.changed.empty());
  for (const std::uint64_t address : {0x11, 0x13, 0x18}) {
    const FrameRule rule = rule_at(code, address);
    EXPECT_EQ(rule.frame_address.value, 16);
    EXPECT_EQ(rule.return_address.value, -8);
    EXPECT_EQ(rule.changed.at(0).value, -16);
  }
}

TEST(FrameRule, RefusesDamage) {
  EXPECT_THROW(rule_at({DW_CFA_restore_state}, 0x10), MalformedData);
  EXPECT_THROW(rule_at(ByteList(100, DW_CFA_remember_state), 0x10), MalformedData);
  EXPECT_THROW(rule_at({DW_CFA_def_cfa_expression, 9}, 0x10), MalformedData);
}

TEST(Architecture, KnowsEachFormOfCall) {
  const auto before = [](const Architecture& architecture, const ByteList& code) {
    return architecture.call_before(bytes_of(code), 0x1000);
  };
  EXPECT_EQ(before(kAmd64, {0xe8, 0xf0, 0xff, 0xff, 0xff}).direct_target, 0xff0);
  for (const ByteList& code : std::vector<ByteList>{{0xff, 0xd0},
                                                    {0xff, 0x10},
                                                    {0xff, 0x50, 8},
                                                    {0xff, 0x14, 0x24},
                                                    {0xff, 0x54, 0x24, 8},
                                                    {0xff, 0x15, 1, 2, 3, 4},
                                                    {0xff, 0x14, 0xc5, 1, 2, 3, 4}}) {
    EXPECT_TRUE(before(kAmd64, code).may_be_indirect);
    ByteList longer = code;
    longer.push_back(0x90);
    EXPECT_FALSE(before(kAmd64, longer).exists());
  }
  EXPECT_FALSE(before(kAmd64, {0xff, 0xe0}).exists());  // A jump.
  EXPECT_EQ(before(kAarch64, {0xfe, 0xff, 0xff, 0x97}).direct_target, 0xff4);
  EXPECT_TRUE(before(kAarch64, {0x20, 0x00, 0x3f, 0xd6}).may_be_indirect);
  EXPECT_FALSE(before(kAarch64, {0x20, 0x00, 0x1f, 0xd6}).exists());
}

TEST(AddressSpace, AgreesWithAnArrayOfPages) {
  std::mt19937 chance(1);
  AddressSpace space;
  std::map<std::uint64_t, std::uint64_t> offsets;
  for (std::uint64_t round = 1; round < 200; ++round) {
    const std::uint64_t start = chance() % 100;
    const std::uint64_t end = start + chance() % 12;
    space.add({start, end, round * 1000, nullptr});
    for (std::uint64_t at = start; at < end; ++at) offsets[at] = round * 1000 + at - start;
    for (std::uint64_t at = 0; at < 120; ++at) {
      const CodeMapping* found = space.find(at);
      ASSERT_EQ(found == nullptr ? 0 : found->file_offset + at - found->start, offsets[at]);
    }
  }
}

// Real tables over memory full of plausible words: code addresses and pointers into the stack.
TEST(Unwinder, EndsOnAnyStack) {
  constexpr std::uint64_t kStack = 0x7000'0000'0000;
  const auto object =
      std::make_shared<CodeObject>("self", "", [] { return ObjectFile::open("/proc/self/exe"); });
  const ExecutableSegment code = object->file()->executable_segments().at(0);
  AddressSpace space;
  space.add({code.address, code.address + code.file_size, code.file_offset, object});
  std::mt19937_64 chance(1);
  const auto any_word = [&] {
    return chance() % 2 == 0 ? code.address + chance() % code.file_size
                             : kStack + chance() % 64 * 8;
  };
  std::map<StackEnd, int> ends;
  for (int round = 0; round < 5000; ++round) {
    std::vector<std::uint64_t> words(64);
    std::generate(words.begin(), words.end(), any_word);
    Registers registers;
    for (unsigned number = 0; number <= 16; ++number) registers.set(number, any_word());
    registers.set(kAmd64.stack_pointer, kStack);
    StackCopy memory(kStack, bytes_of(words));
    UnwoundStack stack;
    Unwinder(kAmd64, space, memory, {}, stack).unwind(registers);
    ++ends[stack.end];
    ASSERT_LT(stack.frames.size(), 200);
    for (const UnwoundFrame& frame : std::span(stack.frames).subspan(1))
      ASSERT_TRUE(frame.is_in_code);
  }
  EXPECT_GT(ends[StackEnd::kBadReturnAddress], 0);
  EXPECT_GT(ends[StackEnd::kUnreadable], 0);
}

TEST(ProcFiles, ReadsOddPaths) {
  const std::vector<MemoryMapping> mappings = parse_mappings(
      "1000-2000 r-xp 00003000 fe:01 42      /a b\\012c (deleted)\n3000-4000 rw-p 00000000 00:00 0 "
      "\n");
  ASSERT_EQ(mappings.size(), 2);
  EXPECT_EQ(without_deleted_mark(mappings[0].path), "/a b\nc");
  EXPECT_EQ(mappings[0].file_offset, 0x3000);
  EXPECT_EQ(mappings[0].inode, 42);
  EXPECT_TRUE(mappings[0].is_executable && mappings[1].is_writable && mappings[1].path.empty());
}

}  // namespace
}  // namespace callscope
