// Turns the text of a kernel, and of the functions that it calls, into instructions.
#include <charconv>
#include <cstring>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "layout.hpp"
#include "module.hpp"
#include "opcode.hpp"
#include "settings.hpp"
#include "tokens.hpp"

namespace ptxsim {
namespace {

Operand row(Bank bank, std::size_t index) { return {static_cast<unsigned>(index * sizeof(Row)), bank, true}; }

std::optional<Operand> special(std::string_view name) {
  constexpr std::string_view names[] = {
      "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",   "%ntid.z",  "%ctaid.x",
      "%ctaid.y",     "%ctaid.z",     "%nctaid.x",    "%nctaid.y",    "%nctaid.z", "%laneid",  "%warpid",
      "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%envreg1",  "%envreg2", "%clock64"};
  static_assert(std::size(names) == frame_start);
  const auto* found = std::ranges::find(names, name);
  return found == std::end(names) ? std::nullopt : std::optional(row(specials, found - names));
}

/// Such as `.align 8 .b8 name[16]`.
struct Declaration {
  explicit Declaration(Tokens& tokens) {
    while (tokens.peek().starts_with('.')) {
      const std::string_view word = tokens.take();
      if (word == ".align") alignment = static_cast<int>(tokens.number());
      element = std::max(element, size_of_type(word.substr(1)));
    }
    name = tokens.take();
    size = element;
    while (tokens.accept("[")) {
      size *= tokens.at_number() ? static_cast<int>(tokens.number()) : 0;
      tokens.expect("]");
    }
    alignment = std::max(alignment, element);
  }
  Span place_after(int& end) const {
    end = round_up(end, alignment) + size;
    return {end - size, size};
  }

  std::string_view name;
  int element = 0, size = 0, alignment = 1;
};

/// Its address is `base` plus the span's offset.
struct Variable {
  Space space;
  Operand base;
  Span span;
};

/// What a kernel's functions share.
class Linker {
 public:
  Linker(Module& module, Kernel& kernel) : module(module), kernel(kernel) {}

  const Function& function(std::string_view name);

  Operand constant(std::uint64_t value) {
    const auto [found, is_new] = constants_.emplace(value, kernel.constants.size());
    if (is_new) kernel.constants.emplace_back().fill(value);
    return row(constants, found->second);
  }

  Variable shared(const Declaration& declared) {
    if (declared.size > 0) return {Space::shared, constant(margin), declared.place_after(kernel.static_shared)};
    dynamic_alignment = std::max(dynamic_alignment, declared.alignment);
    return {Space::shared, row(specials, dynamic_shared_start), {}};
  }

  const Variable* module_variable(std::string_view name) {
    if (const auto known = variables_.find(name); known != variables_.end()) return &known->second;
    const auto found = module.variables.find(name);
    if (found == module.variables.end()) return nullptr;
    Tokens tokens(found->second);
    const bool is_shared = tokens.peek() == ".shared";
    const Declaration declared(tokens);
    return &(variables_[name] = is_shared ? shared(declared) : global(declared, tokens));
  }

  Module& module;
  Kernel& kernel;
  int dynamic_alignment = 1;

 private:
  Variable global(const Declaration& declared, Tokens& tokens) {
    Address& address = module.globals[declared.name];
    if (address == 0) {
      Region& region = *heap().allocate(declared.size);
      address = region.start;
      region.device = any_device;
      std::memset(region.data.get(), 0, region.size);
      region.history.mark_written(0, region.size);
      for (std::byte* at = region.data.get(); tokens.accept("=") || tokens.accept(","); at += declared.element) {
        tokens.accept("{");
        const std::int64_t value = tokens.number();
        std::memcpy(at, &value, declared.element);
      }
    }
    return {Space::global, constant(address), {}};
  }

  std::map<std::uint64_t, std::size_t> constants_;
  std::map<std::string_view, Variable> variables_;
};

class FunctionParser {
 public:
  FunctionParser(Linker& linker, std::string_view source, Function& function)
      : linker_(linker), tokens_(source), function_(function), scopes_(1) {}

  void parse() {
    header();
    for (int depth = 1; depth > 0;) {
      if (tokens_.accept("{")) {
        scopes_.push_back({.parent = scope_});
        scope_ = static_cast<int>(scopes_.size()) - 1;
        ++depth;
      } else if (tokens_.accept("}")) {
        scope_ = scopes_[scope_].parent;
        --depth;
      } else {
        tokens_.peek().starts_with('.') ? directive() : statement();
      }
    }
    function_.code.push_back({.flow = is_kernel_ ? Flow::exit : Flow::leave, .unit = Unit::none});
    for (const Jump& jump : jumps_) {
      const int* target = look_up(&Scope::labels, jump.label, jump.scope);
      if (target == nullptr) give_up("there is no label ", jump.label);
      function_.code[jump.pc].target = *target;
    }
    order_code(function_);
    allocate_registers(function_, kinds_);
    function_.frame_bytes = round_up(function_.frame_bytes, frame_alignment);
    function_.deepest_slots += function_.slots;
    function_.deepest_frame_bytes += function_.frame_bytes;
  }

 private:
  static constexpr int frame_alignment = 64;

  using Position = std::tuple<const std::string*, int, int>;  // file, line and column
  template <class T>
  using Names = std::unordered_map<std::string_view, T>;
  struct Scope {
    int parent = -1;
    Names<int> registers{}, labels{};  // %r<9> is listed once, as %r
    Names<Variable> variables{};
  };
  struct Jump {
    std::size_t pc;
    std::string_view label;
    int scope;
  };

  template <class T>
  const T* look_up(Names<T> Scope::* names, std::string_view name, int scope) const {
    for (; scope >= 0; scope = scopes_[scope].parent) {
      const Names<T>& known = scopes_[scope].*names;
      if (const auto found = known.find(name); found != known.end()) return &found->second;
    }
    return nullptr;
  }

  Span declare(Space space) {
    const Declaration declared(tokens_);
    Variable& variable = scopes_[scope_].variables[declared.name];
    if (space == Space::shared) {
      variable = linker_.shared(declared);
    } else if (space == Space::parameter) {
      variable = {space, linker_.constant(margin), declared.place_after(linker_.kernel.parameter_bytes)};
    } else {
      variable = {space, row(specials, frame_start), declared.place_after(function_.frame_bytes)};
    }
    return variable.span;
  }

  std::vector<Span> parameters() {
    std::vector<Span> spans;
    if (!tokens_.accept("(")) return spans;
    for (; !tokens_.accept(")"); tokens_.accept(","))
      spans.push_back(declare(is_kernel_ ? Space::parameter : Space::argument));
    return spans;
  }

  void header() {
    is_kernel_ = tokens_.take() == ".entry";
    function_.results = parameters();
    tokens_.take();
    function_.parameters = parameters();
    while (!tokens_.accept("{")) {
      const std::string_view word = tokens_.take();
      int product = 1;
      for (; tokens_.at_number(); tokens_.accept(",")) product *= static_cast<int>(tokens_.number());
      if (word == ".maxntid") {
        linker_.kernel.most_threads = product;
      } else if (word != ".minnctapersm" && word != ".maxnreg" && word != ".noreturn") {
        give_up("unknown directive ", word);
      }
    }
  }

  void directive() {
    const std::string_view word = tokens_.take();
    if (word == ".loc") {
      location();
      return;
    }
    if (word == ".pragma") {
      tokens_.skip_past(";");
      return;
    }
    if (word == ".reg") {
      declare_registers();
    } else if (word == ".local" || word == ".param" || word == ".shared") {
      declare(word == ".local" ? Space::local : word == ".param" ? Space::argument : Space::shared);
    } else {
      give_up("unknown directive ", word);
    }
    tokens_.expect(";");
  }

  void declare_registers() {
    const std::string_view type = tokens_.take().substr(1);
    const RegisterKind kind = type == "pred"            ? RegisterKind::predicate
                              : type == "f32"           ? RegisterKind::single
                              : type == "f64"           ? RegisterKind::twice
                              : size_of_type(type) == 8 ? RegisterKind::long_word
                                                        : RegisterKind::word;
    do {
      scopes_[scope_].registers[tokens_.take()] = static_cast<int>(kinds_.size());
      const bool many = tokens_.accept("<");
      kinds_.insert(kinds_.end(), many ? tokens_.number() : 1, kind);
      if (many) tokens_.expect(">");
    } while (tokens_.accept(","));
  }

  Position position() {
    const std::string* file = &linker_.module.files[static_cast<int>(tokens_.number())];
    return {file, static_cast<int>(tokens_.number()), static_cast<int>(tokens_.number())};
  }

  /// Within library headers nvcc does not always repeat the chain, so its old links may lead to an earlier call.
  const Place* latest_call(const Place* caller) {
    const Place* own = caller;
    while (own != nullptr && own->in_library()) own = own->caller;
    return own == nullptr ? caller : places_[{own->file, own->line, own->column}];
  }

  void location() {
    const auto [file, line, column] = position();
    const Place* caller = nullptr;
    if (tokens_.accept(",")) {
      tokens_.skip_past("inlined_at");
      caller = latest_call(places_[position()]);
    }
    place_ = places_[{file, line, column}] = &linker_.kernel.places.emplace_back(Place{file, line, column, caller});
  }

  Operand in_register(int number) const {
    return {static_cast<unsigned>(number), registers, kinds_.at(number) >= RegisterKind::long_word};
  }

  std::optional<Operand> find_register(std::string_view name) const {
    if (const int* number = look_up(&Scope::registers, name, scope_)) return in_register(*number);
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    const int* first = look_up(&Scope::registers, name.substr(0, digits), scope_);
    if (first == nullptr) return special(name);
    int index = 0;
    std::from_chars(name.begin() + digits, name.end(), index);
    return in_register(*first + index);
  }

  const Variable& variable(std::string_view name) {
    const Variable* found = look_up(&Scope::variables, name, scope_);
    if (found == nullptr) found = linker_.module_variable(name);
    if (found == nullptr) give_up("unknown name ", name, " at ", describe(place_));
    return *found;
  }

  Operand value(bool is_predicate) {
    if (tokens_.at_number()) {
      const std::int64_t number = tokens_.number();
      return linker_.constant(is_predicate && number != 0 ? -1 : number);
    }
    if (tokens_.accept("WARP_SZ")) return linker_.constant(warp_size);
    if (tokens_.accept("_")) {
      kinds_.push_back(RegisterKind::long_word);
      return in_register(static_cast<int>(kinds_.size()) - 1);
    }
    const bool negated = tokens_.accept("!");
    const std::string_view name = tokens_.take();
    std::optional<Operand> found = find_register(name);
    if (!found) give_up("unknown register ", name, " at ", describe(place_));
    found->negated = negated;
    return *found;
  }

  void address(Instruction& instruction) {
    Operand& base = instruction.in.at(instruction.inputs++);
    if (tokens_.at_number() || find_register(tokens_.peek())) {
      base = value(false);
      instruction.space = is_kernel_ ? Space::parameter : Space::argument;
    } else {
      const Variable& named = variable(tokens_.take());
      base = named.base;
      instruction.offset = named.span.offset;
      instruction.space = named.space;
      named_ = true;
    }
    if (tokens_.accept("+")) instruction.offset += tokens_.number();
    tokens_.expect("]");
  }

  void operands(Opcode& opcode, Instruction& instruction) {
    bool output = opcode.name != "nanosleep" && (!opcode.name.starts_with("bar") || !opcode.types.empty());
    const bool predicates = opcode.type() == "pred" && !opcode.name.starts_with("bar") && opcode.name != "vote";
    const auto add = [&](Operand operand) {
      (output ? instruction.out.at(instruction.outputs++) : instruction.in.at(instruction.inputs++)) = operand;
    };
    named_ = false;
    for (; tokens_.peek() != ";"; tokens_.accept(","), output = false) {
      if (tokens_.accept("[")) {
        address(instruction);
      } else if (tokens_.accept("{")) {
        for (; !tokens_.accept("}"); tokens_.accept(",")) add(value(predicates));
      } else if (opcode.name == "mov" && !tokens_.at_number() && tokens_.peek() != "WARP_SZ" &&
                 !find_register(tokens_.peek())) {
        const Variable& named = variable(tokens_.take());
        add(named.base);
        instruction.offset = named.span.offset + (tokens_.accept("+") ? tokens_.number() : 0);
      } else {
        do add(value(predicates));
        while (tokens_.accept("|"));
      }
    }
  }

  std::vector<Span> call_list() {
    std::vector<Span> spans;
    if (!tokens_.accept("(")) return spans;
    for (; !tokens_.accept(")"); tokens_.accept(",")) spans.push_back(variable(tokens_.take()).span);
    tokens_.accept(",");
    return spans;
  }

  int call() {
    const std::vector<Span> results = call_list();
    const Function& callee = linker_.function(tokens_.take());
    tokens_.accept(",");
    function_.calls.push_back({&callee, call_list(), results});
    function_.deepest_slots = std::max(function_.deepest_slots, callee.deepest_slots);
    function_.deepest_frame_bytes = std::max(function_.deepest_frame_bytes, callee.deepest_frame_bytes);
    return static_cast<int>(function_.calls.size()) - 1;
  }

  /// False if it is no instruction of control.
  bool control(Opcode& opcode, Instruction& instruction) {
    if (opcode.name == "bra") {
      instruction.flow = Flow::jump;
      jumps_.push_back({function_.code.size(), tokens_.take(), scope_});
    } else if (opcode.name == "call") {
      instruction.flow = Flow::call;
      instruction.target = call();
    } else if (opcode.name == "ret" || opcode.name == "exit") {
      instruction.flow = is_kernel_ || opcode.name == "exit" ? Flow::exit : Flow::leave;
    } else {
      return false;
    }
    opcode.take("uni");
    instruction.unit = Unit::branch;
    return true;
  }

  void statement() {
    Instruction instruction{.place = place_};
    instruction.guarded = tokens_.accept("@");
    if (instruction.guarded) instruction.guard = value(true);
    const std::string_view word = tokens_.take();
    if (tokens_.accept(":")) {
      scopes_[scope_].labels[word] = static_cast<int>(function_.code.size());
      return;
    }
    Opcode opcode(word);
    bool known = control(opcode, instruction);
    if (!known) {
      operands(opcode, instruction);
      for (auto choose : {choose_conversion, choose_access, choose_comparison, choose_collective,
                          opcode.type().starts_with('f') ? choose_real : choose_integer}) {
        if (instruction.run == nullptr) instruction.run = choose(opcode, instruction);
      }
      known = instruction.run != nullptr && !(named_ && instruction.space == Space::generic);
    }
    if (!known || !opcode.modifiers.empty()) give_up("unknown instruction ", word, " at ", describe(place_));
    tokens_.expect(";");
    function_.code.push_back(instruction);
  }

  Linker& linker_;
  Tokens tokens_;
  Function& function_;
  bool is_kernel_ = false;
  bool named_ = false;  // whether the last address was a variable's name
  std::vector<Scope> scopes_;
  int scope_ = 0;
  std::vector<RegisterKind> kinds_;
  std::vector<Jump> jumps_;
  std::map<Position, const Place*> places_;  // the latest at each
  const Place* place_ = nullptr;
};

const Function& Linker::function(std::string_view name) {
  if (const auto known = kernel.functions.find(name); known != kernel.functions.end()) return known->second;
  auto source = module.functions.extract(name);  // taken out meanwhile, which shows up recursion
  if (!source) give_up("the call of ", name, " is external, indirect or recursive");
  Function parsed;
  FunctionParser(*this, source.mapped(), parsed).parse();
  module.functions.insert(std::move(source));
  return kernel.functions[std::string(name)] = std::move(parsed);
}

}  // namespace

std::unique_ptr<Kernel> parse_kernel(Module& module, const std::string& name) {
  auto kernel =
      std::make_unique<Kernel>(Kernel{.name = name, .target = module.target, .most_threads = most_block_threads});
  kernel->from_library = name.starts_with("_ZN3cub");
  Linker linker(module, *kernel);
  kernel->entry = &linker.function(name);
  kernel->static_shared = round_up(kernel->static_shared, linker.dynamic_alignment);
  kernel->dynamic_shared_limit = default_shared_limit - kernel->static_shared;
  return kernel;
}

}  // namespace ptxsim
