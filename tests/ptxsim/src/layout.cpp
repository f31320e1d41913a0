#include "layout.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <queue>
#include <span>
#include <utility>

namespace ptxsim {
namespace {

constexpr int none = -1;

struct BasicBlock {
  int first = 0, end = 0;
  int jump = none, next = none;  // its successors
};

std::vector<BasicBlock> split(const std::vector<Instruction>& code) {
  const auto ends_block = [](const Instruction& instruction) { return instruction.flow == Flow::jump; };
  const auto stops = [](const Instruction& instruction) {
    return !instruction.guarded &&
           (instruction.flow == Flow::jump || instruction.flow == Flow::leave || instruction.flow == Flow::exit);
  };
  const int size = static_cast<int>(code.size());
  std::vector<int> block_at(size + 1, 0);
  for (int pc = 0; pc < size; ++pc) {
    if (ends_block(code[pc])) block_at[code[pc].target] = 1;
    if (ends_block(code[pc]) || stops(code[pc])) block_at[pc + 1] = 1;
  }
  block_at[0] = 0;
  std::partial_sum(block_at.begin(), block_at.end(), block_at.begin());
  std::vector<BasicBlock> blocks(block_at[size - 1] + 1);
  for (int pc = 0; pc < size; ++pc) blocks[block_at[pc]].end = pc + 1;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].first = i == 0 ? 0 : blocks[i - 1].end;
    const Instruction& last = code[blocks[i].end - 1];
    if (last.flow == Flow::jump) blocks[i].jump = block_at[last.target];
    if (!stops(last)) blocks[i].next = static_cast<int>(i) + 1;
  }
  return blocks;
}

/// A weak topological order (Bourdoncle 1993): Tarjan's components, each ordered again without its head.
/// Every loop also gains an empty last block, through which all its back edges go.
class Ordering {
 public:
  explicit Ordering(std::vector<BasicBlock>& blocks) : blocks_(blocks), depth_(blocks.size(), 0) { visit(0); }
  std::vector<int> reversed;

 private:
  static constexpr int placed = INT_MAX;

  int visit(int block) {
    stack_.push_back(block);
    int head = depth_[block] = ++counter_;
    bool loops = false;
    for (const int successor : {blocks_[block].jump, blocks_[block].next}) {
      if (successor == none) continue;
      const int reached = depth_[successor] == 0 ? visit(successor) : depth_[successor];
      loops = loops || reached <= head;
      head = std::min(head, reached);
    }
    if (head != depth_[block]) return head;
    const auto start = std::ranges::find(stack_.rbegin(), stack_.rend(), block).base() - 1;
    const std::vector<int> members(start, stack_.end());
    stack_.erase(start, stack_.end());
    if (loops) order_loop(members);
    depth_[block] = placed;
    reversed.push_back(block);
    return head;
  }

  void order_loop(const std::vector<int>& members) {
    const int head = members.front();
    const auto latch = static_cast<int>(blocks_.size());
    blocks_.push_back({.next = head});
    depth_.push_back(placed);
    reversed.push_back(latch);
    for (const int member : members) {
      depth_[member] = 0;
      if (blocks_[member].jump == head) blocks_[member].jump = latch;
      if (blocks_[member].next == head) blocks_[member].next = latch;
    }
    depth_[head] = placed;
    for (const int successor : {blocks_[head].jump, blocks_[head].next}) {
      if (successor != none && depth_[successor] == 0) visit(successor);
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<int> depth_, stack_;
  int counter_ = 0;
};

template <class Visit>
void for_registers(std::span<Operand> operands, Visit visit) {
  for (Operand& operand : operands) {  // NOLINT(misc-const-correctness): some visits change it
    if (operand.bank == registers) visit(operand);
  }
}
template <class Visit>
void for_inputs(Instruction& instruction, Visit visit) {
  for_registers({&instruction.guard, instruction.guarded}, visit);
  for_registers({instruction.in.data(), instruction.inputs}, visit);
}
template <class Visit>
void for_outputs(Instruction& instruction, Visit visit) {
  for_registers({instruction.out.data(), instruction.outputs}, visit);
}

struct Life {
  int first = INT_MAX, last = none;
  std::vector<int> needed_by, set_by;  // blocks

  void include(int pc) {
    first = std::min(first, pc);
    last = std::max(last, pc);
  }
};

std::vector<Life> lives_of(std::vector<Instruction>& code, std::size_t count) {
  const std::vector<BasicBlock> blocks = split(code);
  std::vector<std::vector<int>> predecessors(blocks.size());
  std::vector<Life> lives(count);
  for (int block = 0; block < std::ssize(blocks); ++block) {
    for (const int successor : {blocks[block].jump, blocks[block].next}) {
      if (successor != none) predecessors[successor].push_back(block);
    }
    for (int pc = blocks[block].first; pc < blocks[block].end; ++pc) {
      for_inputs(code[pc], [&](Operand operand) {
        Life& life = lives[operand.offset];
        life.include(pc);
        if (life.set_by.empty() || life.set_by.back() != block) life.needed_by.push_back(block);
      });
      for_outputs(code[pc], [&](Operand operand) {
        lives[operand.offset].include(pc);
        if (!code[pc].guarded) lives[operand.offset].set_by.push_back(block);
      });
    }
  }
  std::vector<const Life*> seen(blocks.size()), sets(blocks.size());
  for (Life& life : lives) {
    for (const int block : life.set_by) sets[block] = &life;
    while (!life.needed_by.empty()) {
      const int block = life.needed_by.back();
      life.needed_by.pop_back();
      if (std::exchange(seen[block], &life) == &life) continue;
      life.include(blocks[block].first);
      for (const int before : predecessors[block]) {
        life.include(blocks[before].end - 1);
        if (sets[before] != &life) life.needed_by.push_back(before);
      }
    }
  }
  return lives;
}

}  // namespace

void order_code(Function& function) {
  std::vector<BasicBlock> blocks = split(function.code);
  std::vector<int> order = Ordering(blocks).reversed;
  std::ranges::reverse(order);
  std::vector<Instruction> code;
  std::vector<int> starts(blocks.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const BasicBlock& block = blocks[order[i]];
    starts[order[i]] = static_cast<int>(code.size());
    code.insert(code.end(), function.code.begin() + block.first, function.code.begin() + block.end);
    if (block.jump != none) code.back().target = block.jump;
    if (block.next != none && (i + 1 == order.size() || order[i + 1] != block.next))
      code.push_back({.flow = Flow::jump, .unit = Unit::none, .target = block.next});
  }
  for (Instruction& instruction : code) {
    if (instruction.flow == Flow::jump) instruction.target = starts[instruction.target];
  }
  function.code = std::move(code);
}

void allocate_registers(Function& function, const std::vector<RegisterKind>& kinds) {
  const std::vector<Life> lives = lives_of(function.code, kinds.size());
  std::vector<int> by_birth(kinds.size());
  std::iota(by_birth.begin(), by_birth.end(), 0);
  std::ranges::sort(by_birth, {}, [&](int number) { return lives[number].first; });

  std::vector<int> slots(kinds.size());
  std::array<std::vector<int>, static_cast<int>(RegisterKind::count)> spare;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> living;
  for (const int number : by_birth) {
    if (lives[number].last == none) break;
    for (; !living.empty() && living.top().first < lives[number].first; living.pop())
      spare[static_cast<int>(kinds[living.top().second])].push_back(slots[living.top().second]);
    std::vector<int>& pool = spare[static_cast<int>(kinds[number])];
    if (pool.empty()) {
      pool.push_back(function.slots);
      function.slots += kinds[number] >= RegisterKind::long_word ? 2 : 1;
    }
    slots[number] = pool.back();
    pool.pop_back();
    living.emplace(lives[number].last, number);
  }
  const auto rename = [&](Operand& operand) { operand.offset = slots[operand.offset] * slot_bytes; };
  for (Instruction& instruction : function.code) {
    for_inputs(instruction, rename);
    for_outputs(instruction, rename);
  }
}

}  // namespace ptxsim
