// Tracks what each unit is certain to follow.
//
// Within an SM that knowledge travels with commands, tiles, scalars and results; between SMs, with
// counters. A wait for room in a queue or a ring passes none on, so no ordering rests on a
// capacity.
#include "verifier/recorder.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace vdc::verifier {
namespace {

using untimed::Element;
using untimed::Tile;
using untimed::unit_of;

/// What is complete before some event.
struct Knowledge {
  std::int32_t clock = 0;  ///< In `History::clocks`. The first is all zeros.
  Progress own{};          ///< Of the event's own SM.
};

struct Issued {
  Knowledge knowledge;
  std::int32_t serial = 0;
};

struct UnitState {
  Knowledge knowledge;
  std::int32_t serial = 0;  ///< Of its next read or tile, or of its current store-port command.
  std::deque<Issued> commands;
  std::deque<Knowledge> buffers;  ///< Tiles, results or scalars that nothing has taken yet.
  std::int64_t taken = 0;         ///< Tiles that the compute core has seen, ...
  std::int32_t taken_clock = 0;   ///< ... and the clock of the last, which it need not join again.
};

struct SmState {
  std::array<UnitState, kUnits> units;
  Knowledge retired;  ///< What the store-port commands that have retired knew.
  const Group* group = nullptr;
  const Taint* indices = nullptr;

  UnitState& operator[](Unit unit) { return units[static_cast<int>(unit)]; }
};

/// The operands that place a command's region. Those that its opcode lacks are left out.
struct Place {
  Operand plane, row, column, pages;
};

Place place_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::read) {
    const auto& read = instruction.as<op::Read>();
    return {read.tensor, read.row, read.column, {}};
  }
  const auto from = [](const auto& op) { return Place{op.tensor, op.row, op.column, op.pages}; };
  return instruction.opcode == Opcode::load ? from(instruction.as<op::Load>())
                                            : from(instruction.as<op::Store>());
}

template <class Entry>
Entry pop(std::deque<Entry>& queue) {
  const Entry front = queue.front();
  queue.pop_front();
  return front;
}

void raise(Clock& clock, const Clock& other) {
  std::transform(clock.begin(), clock.end(), other.begin(), clock.begin(),
                 [](std::int32_t a, std::int32_t b) { return std::max(a, b); });
}

class Recorder final : public untimed::Observer {
 public:
  Recorder(const Analysis& analysis, const Case& values, Recording& recording)
      : program_(analysis.program),
        usage_(analysis.usage),
        scalars_(program_, usage_, values),
        history_(recording.history),
        tiles_(recording.tiles),
        sms_(program_.sms),
        slot_clocks_(ProgramTables(program_).counter_slots) {
    history_.clocks.emplace_back(program_.sms);
    history_.store_commands.resize(program_.sms);
    for (int sm = 0; sm < program_.sms; ++sm) {
      const Group* group = sms_[sm].group = program_.group_of(sm);
      if (group != nullptr) sms_[sm].indices = &analysis.indices[group - program_.groups.data()];
    }
  }

  std::int32_t read(int sm, const Command& command, const Element& at) override {
    if (usage_.tensors[at.tensor].written) {
      const Place place = place_of(instruction(sm, command));
      const Box box{{at.column, at.column + 1}, {at.row, at.row + 1}, {at.plane, at.plane + 1}};
      const bool entry = command.opcode != Opcode::read;  // of a page table
      log(sm, command, at.tensor, Access::Kind::read, box,
          entry ? Place{{}, place.pages, place.row, {}} : place);
    }
    if (command.opcode == Opcode::read) {
      UnitState& control = sms_[sm][Unit::control];
      control.knowledge.own[static_cast<int>(Unit::control)] = ++control.serial;
    }
    return scalars_(at);
  }

  void load(int sm, const Command& command, const Tile& tile, const Buffer& /*buffer*/) override {
    log_tile(sm, command, tile, Access::Kind::read);
    UnitState& port = sms_[sm][unit_of(command)];
    port.buffers.emplace_back(port.knowledge).own[static_cast<int>(unit_of(command))] =
        ++port.serial;
  }

  void store(int sm, const Command& command, const Tile& tile, const Buffer& /*result*/,
             int /*first_row*/) override {
    const bool adds = command.opcode == Opcode::accumulate;
    log_tile(sm, command, tile, adds ? Access::Kind::add : Access::Kind::write);
  }

  void issued(int sm, const Command& command) override {
    std::vector<StoreCommand>& commands = history_.store_commands[sm];
    sms_[sm][unit_of(command)].commands.push_back(
        {sms_[sm][Unit::control].knowledge, static_cast<std::int32_t>(commands.size())});
    if (command.opcode != Opcode::load) commands.emplace_back();
  }

  void started(int sm, const Command& command) override {
    UnitState& port = sms_[sm][unit_of(command)];
    const Issued issued = pop(port.commands);
    learn(port.knowledge, issued.knowledge);
    if (command.opcode == Opcode::load) return;
    if (command.opcode != Opcode::signal) learn(port.knowledge, pop(port.buffers));
    port.serial = issued.serial;
    history_.store_commands[sm][port.serial].before_start = port.knowledge.own;
  }

  void waited(int sm, const Command& command, int slot) override {
    learn(sms_[sm][unit_of(command)].knowledge, {slot_clocks_[slot]});
  }

  void retired(int sm, const Command& command) override {
    const UnitState& port = sms_[sm][unit_of(command)];
    Knowledge& retired = sms_[sm].retired;
    learn(retired, port.knowledge);
    StoreCommand& record = history_.store_commands[sm][port.serial];
    record.before_retire = retired.own;
    // A wait does not wait for a signal that adds nothing.
    if (command.counter == kNone || command.signals == 0) return;
    record.signalled = command.counter;
    // A slot's clock may change in place, since nothing refers to it before its last signal.
    std::int32_t& slot_clock = slot_clocks_[command.counter];
    if (slot_clock == 0) slot_clock = copy_clock(0);
    Clock& clock = history_.clocks[slot_clock];
    raise(clock, history_.clocks[retired.clock]);
    clock[sm] = port.serial + 1;
  }

  void sent(int sm) override {
    UnitState& control = sms_[sm][Unit::control];
    control.buffers.push_back(control.knowledge);
  }

  void served(int sm, const ComputeRequest& request) override {
    SmState& state = sms_[sm];
    Knowledge& compute = state[Unit::compute].knowledge;
    if (request.kind == ComputeRequest::Kind::receive) {
      learn(compute, pop(state[Unit::control].buffers));
    } else if (request.kind == ComputeRequest::Kind::publish) {
      state[store_unit(request.port)].buffers.push_back(compute);
    } else if (request.kind == ComputeRequest::Kind::take) {
      UnitState& port = state[load_unit(request.port)];
      if (request.ticket < port.taken) return;  // kept earlier
      ++port.taken;
      Knowledge tile = pop(port.buffers);
      if (std::exchange(port.taken_clock, tile.clock) == tile.clock) tile.clock = 0;
      learn(compute, tile);
    }
  }

 private:
  [[nodiscard]] const Instruction& instruction(int sm, const Command& command) const {
    return sms_[sm].group->memory.instructions[command.pc];
  }

  std::int32_t copy_clock(std::int32_t clock) {
    history_.clocks.push_back(history_.clocks[clock]);
    return static_cast<std::int32_t>(history_.clocks.size() - 1);
  }

  /// Makes a new clock only if neither of the two covers the other.
  void learn(Knowledge& knowledge, const Knowledge& news) {
    advance(knowledge.own, news.own);
    if (news.clock == 0 || news.clock == knowledge.clock) return;
    const Clock& known = history_.clocks[knowledge.clock];
    const Clock& told = history_.clocks[news.clock];
    if (std::equal(known.begin(), known.end(), told.begin(), std::greater_equal())) return;
    if (std::equal(known.begin(), known.end(), told.begin(), std::less_equal())) {
      knowledge.clock = news.clock;
    } else {
      knowledge.clock = copy_clock(knowledge.clock);
      raise(history_.clocks.back(), told);
    }
  }

  void log_tile(int sm, const Command& command, const Tile& tile, Access::Kind kind) {
    ++tiles_;
    if (!usage_.tensors[command.tensor].written) return;
    const BufferShape shape = tile.run.shape();
    const int row = tile.stored_panel * program_.tensors[command.tensor].shape.panel_rows +
                    tile.run.row_in_panel();
    const Box box{{tile.run.column(), tile.run.column() + shape.columns},
                  {row, row + shape.rows},
                  {command.region.plane, command.region.plane + 1}};
    log(sm, command, command.tensor, kind, box, place_of(instruction(sm, command)));
  }

  void log(int sm, const Command& command, int tensor, Access::Kind kind, const Box& box,
           const Place& place) {
    const TensorShape& shape = program_.tensors[tensor].shape;
    const auto indexed = [&](const Operand& operand) {
      return sms_[sm].indices->reaches(command.pc, operand);
    };
    const bool any_page = place.pages.given() && usage_.tensors[place.pages.id].written;
    Box reach = box;
    if (indexed(place.plane)) reach.planes = {0, shape.planes};
    if (indexed(place.row) || indexed(place.pages) || any_page) reach.rows = {0, shape.rows};
    if (indexed(place.column)) reach.columns = {0, shape.columns};
    const UnitState& unit = sms_[sm][unit_of(command)];
    history_.accesses.push_back({reach, tensor, sm, command.pc, unit.serial, unit.knowledge.clock,
                                 unit_of(command), kind, reach != box});
  }

  const Program& program_;
  const Usage& usage_;
  Scalars scalars_;
  History& history_;
  std::int64_t& tiles_;
  std::vector<SmState> sms_;
  std::vector<std::int32_t> slot_clocks_;
};

}  // namespace

Recording record(const Analysis& analysis, const Case& values, int step) {
  Recording recording;
  Recorder recorder(analysis, values, recording);
  untimed::run_step(analysis.program, step, false, recorder);
  return recording;
}

}  // namespace vdc::verifier
