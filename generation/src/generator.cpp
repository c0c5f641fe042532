// Admits sequences to slots and pages, and decides what each launch does.
#include "vdc/generation/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <stdexcept>

#include "model_programs.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/generator_capacity.hpp"

namespace vdc {
namespace {

using namespace generation;

struct Sequence {
  int number = 0;
  Prompt prompt;  ///< Its tokens grow and its steps shrink as it is decoded.
  Pages pages{};
  int length = 0;  ///< The positions in the cache.

  /// The last new token never enters the cache.
  [[nodiscard]] std::int64_t final_length() const {
    return std::ssize(prompt.tokens) + prompt.steps - 1;
  }
  /// All tokens but the last must be in the cache first.
  [[nodiscard]] bool can_decode() const { return length == std::ssize(prompt.tokens) - 1; }
  [[nodiscard]] Chunk chunk() const { return {&pages, prompt.tokens, length, prompt.adapter}; }
  /// For the rows that share a step with decoding, which takes the last token.
  [[nodiscard]] Chunk chunk_before_last() const {
    Chunk before = chunk();
    before.tokens = before.tokens.first(before.tokens.size() - 1);
    return before;
  }
};

void require(bool holds, std::string_view name, double value, std::string_view expected) {
  if (!holds) throw InputError(fmt::format("{} is {}; expected {}", name, value, expected));
}

GeneratorCapacity completed(GeneratorCapacity room, const Model& model, const BackEnd& back_end) {
  require(room.sequences >= 1 && room.sequences <= kMaxSequences, "the number of sequences",
          room.sequences, fmt::format("1 to {}", kMaxSequences));
  require(room.positions >= 1, "the number of positions", room.positions, "at least 1");
  room.positions = std::min(room.positions, most_positions(model));
  const int largest_chunk = std::min(kMaxChunk, most_positions(model));
  require(room.chunk == 0 || (room.chunk >= 2 && room.chunk <= largest_chunk), "the chunk",
          room.chunk, fmt::format("0, or 2 to {} tokens", largest_chunk));
  const int enough = room.sequences * std::min(ceil_div(room.positions, kPageRows),
                                               most_pages_held(model, room, back_end));
  require(room.pages >= 0, "the number of pages", room.pages, "at least 0");
  room.fit_pages = room.fit_pages || room.pages == 0;
  if (room.pages == 0 || room.pages > enough) room.pages = enough;
  constexpr int kMostPages = kMaxValueSide / kPageRows;
  if (room.fit_pages) {
    // Each slot and a prompt's padding have spare pages too.
    room.pages = std::min(room.pages, kMostPages - 2 * kMaxSequences);
  }
  require(room.pages <= kMostPages, "the number of the cache's pages", room.pages,
          fmt::format("at most {}", kMostPages));
  return room;
}

}  // namespace

void use_gpu_chunks(BackEnd& back_end) {
  back_end.largest_chunk = 2048;
  back_end.chunk_step = 16;  // for so few tokens, reading the weights takes most of the time
}

void check_prompt(const Prompt& prompt, const Model& model) {
  if (prompt.tokens.empty()) throw InputError("a prompt needs at least one token");
  for (const int token : prompt.tokens) {
    if (token >= 0 && token < model.vocabulary) continue;
    throw InputError(fmt::format("the token id {} is outside the vocabulary: expected 0 to {}",
                                 token, model.vocabulary - 1));
  }
  const Sampling& sampling = prompt.sampling;
  require(prompt.steps >= 1, "the number of steps", prompt.steps, "at least 1");
  require(sampling.temperature >= 0 && std::isfinite(sampling.temperature), "the temperature",
          sampling.temperature, "0 or more");
  require(prompt.adapter >= kNone && prompt.adapter < model.adapters.count, "the adapter",
          prompt.adapter,
          fmt::format("one of the model's {}, numbered from 0, or none", model.adapters.count));
  require(sampling.top_k >= 0, "top-k", sampling.top_k, "0 or more");
  require(sampling.top_p >= 0 && sampling.top_p <= 1, "top-p", sampling.top_p, "0 to 1");
  if (std::ssize(prompt.tokens) + prompt.steps - 1 > most_positions(model)) {
    throw InputError(fmt::format(
        "a prompt's length of {} and steps of {} pass the model's limit of {} positions",
        prompt.tokens.size(), prompt.steps, most_positions(model)));
  }
}

class Generator::State {
 public:
  State(ServedModel served, const GeneratorCapacity& given, BackEnd back_end,
        const OnProgress& progress)
      : programs(std::move(served), given, std::move(back_end), progress),
        room(programs.room()),
        pool_(room.pages),
        slots_(room.sequences) {}

  int submit(Prompt prompt) {
    check_prompt(prompt, programs.model());
    Sequence sequence{submitted_, std::move(prompt)};
    if (sequence.final_length() > longest()) {
      throw InputError(
          fmt::format("a prompt of {} tokens and {} steps need {} positions; there is room for {}",
                      sequence.prompt.tokens.size(), sequence.prompt.steps, sequence.final_length(),
                      longest()));
    }
    waiting_.push_back(std::move(sequence));
    return submitted_++;
  }

  void cancel(int number) {
    std::erase_if(waiting_, [&](const Sequence& sequence) { return sequence.number == number; });
    for (Seat& seat : slots_) {
      if (seat && seat->number == number) leave(seat);
    }
  }

  [[nodiscard]] bool idle() const {
    return waiting_.empty() && std::ranges::none_of(slots_, &Seat::has_value);
  }

  void advance(const OnToken& on_token) {
    if (launching_) throw std::logic_error("a generator cannot advance from within its callback");
    while (can_admit()) {
      Seat& seat = *std::ranges::find_if_not(slots_, &Seat::has_value);
      seat = std::move(waiting_.front());
      waiting_.pop_front();
      seat->pages = pool_.take(programs.pages_for(seat->final_length()));
      programs.expect(seat->chunk(), seat->prompt.sampling, seat->prompt.steps);
    }
    programs.costs().peak_pages = std::max(programs.costs().peak_pages, room.pages - free_pages());
    Seat* entering = next_to_enter();
    if (idle()) return;
    launching_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> reset(&launching_,
                                                       [](bool* flag) { *flag = false; });
    if (entering != nullptr && room.chunk == 0) return enter_chunk(*entering, on_token);
    decode(entering != nullptr ? &**entering : nullptr, on_token);
  }

  [[nodiscard]] int longest() const {
    return programs.pages_for(room.positions) <= room.pages ? room.positions
                                                            : room.pages * kPageRows;
  }

  [[nodiscard]] int free_pages() const { return pool_.size(); }

  ModelPrograms programs;
  GeneratorCapacity room;

 private:
  using Seat = std::optional<Sequence>;

  /// A sequence takes all its pages at once, so none ever has to make way.
  [[nodiscard]] bool can_admit() const {
    return !waiting_.empty() &&
           pool_.size() >= programs.pages_for(waiting_.front().final_length()) &&
           !std::ranges::all_of(slots_, &Seat::has_value);
  }

  /// A launch may still write to its pages, but none joins before that has ended.
  void leave(Seat& seat) {
    pool_.give_back(seat->pages);
    seat.reset();
  }

  /// Of those whose prompts are not in the cache, the one that came first. Null if there is none.
  Seat* next_to_enter() {
    Seat* first = nullptr;
    for (Seat& seat : slots_) {
      if (!seat || seat->can_decode()) continue;
      if (first == nullptr || seat->number < (*first)->number) first = &seat;
    }
    return first;
  }

  void enter_chunk(Seat& seat, const OnToken& on_token) {
    const Prompt& prompt = seat->prompt;
    const Entered entered =
        programs.enter_chunk(seat->chunk(), prompt.sampling, prompt.with_logits);
    seat->length += entered.tokens;
    if (seat->length < std::ssize(prompt.tokens)) return;
    --seat->length;  // as before a decode step
    on_token(take_token(seat, entered.next.tokens.front(), entered.next.logits));
  }

  void decode(Sequence* entering, const OnToken& on_token) {
    std::vector<Slot> rows;
    int steps = kStepsPerLaunch;
    bool with_logits = false;
    for (const Seat& seat : slots_) {
      Slot& row = rows.emplace_back();
      if (!seat || !seat->can_decode()) continue;
      row = {&seat->pages, seat->length, seat->prompt.tokens.back(), seat->prompt.sampling,
             seat->prompt.adapter};
      steps = std::min(steps, seat->prompt.steps);
      with_logits = with_logits || seat->prompt.with_logits;
    }
    const Chunk chunk = entering != nullptr ? entering->chunk_before_last() : Chunk{};
    const OnStep on_step = [&](std::span<const int> tokens, std::span<const float> logits) {
      // There is just one such step, and no callback has had a chance to cancel anything yet.
      if (entering != nullptr) {
        entering->length = std::min(chunk.length + room.chunk, chunk.final_length());
      }
      const std::size_t width = logits.size() / slots_.size();
      bool wanted = true;
      for (std::size_t row = 0; row < slots_.size(); ++row) {
        if (!slots_[row] || rows[row].pages == nullptr) continue;
        wanted &=
            on_token(take_token(slots_[row], tokens[row], logits.subspan(row * width, width)));
      }
      return wanted && !idle() && !can_admit();
    };
    programs.decode(rows, chunk, steps, with_logits, on_step);
  }

  NewToken take_token(Seat& seat, int token, std::span<const float> logits) {
    Prompt& prompt = seat->prompt;
    NewToken next{seat->number, token};
    if (token == kNone) {
      next.finish = Finish::error;
      leave(seat);
      return next;
    }
    if (prompt.with_logits) next.logits = logits;
    ++seat->length;
    prompt.tokens.push_back(token);
    if (--prompt.steps == 0) next.finish = Finish::steps;
    if (std::ranges::count(prompt.stop_tokens, token) > 0) next.finish = Finish::stop_token;
    if (next.finish != Finish::not_yet) leave(seat);
    return next;
  }

  PagePool pool_;
  std::vector<Seat> slots_;
  std::deque<Sequence> waiting_;
  int submitted_ = 0;
  bool launching_ = false;
};

Generator::Generator(ServedModel served, GeneratorCapacity room, BackEnd back_end,
                     const OnProgress& progress) {
  room = completed(room, served.model, back_end);
  state_ = std::make_unique<State>(std::move(served), room, std::move(back_end), progress);
}
Generator::Generator(Generator&&) noexcept = default;
Generator& Generator::operator=(Generator&&) noexcept = default;
Generator::~Generator() = default;

int Generator::submit(Prompt prompt) { return state_->submit(std::move(prompt)); }
void Generator::cancel(int sequence) { state_->cancel(sequence); }
bool Generator::idle() const { return state_->idle(); }
void Generator::advance(const OnToken& on_token) { state_->advance(on_token); }

int Generator::longest_sequence() const { return state_->longest(); }
int Generator::free_pages() const { return state_->free_pages(); }

const Model& Generator::model() const { return state_->programs.model(); }
const GeneratorCapacity& Generator::room() const { return state_->room; }
const GenerationCosts& Generator::costs() const { return state_->programs.costs(); }
const Program& Generator::program() const { return state_->programs.program(); }
const Names& Generator::unused_weights() const { return state_->programs.unused_weights(); }

}  // namespace vdc
