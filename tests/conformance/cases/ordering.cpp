// Counters, the order of stores, and steps: what one unit is sure to see of another's work.
#include "table.hpp"

namespace vdc::conformance {
namespace {

void copy_through_h(Tensors& t) { t.at("y") = t.at("h") = t.at("x"); }

Cases waits() {
  return {
      {"a load waits for a store of its own SM", R"(
        .tensor x, bf16[3, 75], fill=random
        .tensor h, bf16[3, 75]
        .tensor y, bf16[3, 75]
        .counter written
        .memory
          load p1, h, 0, 3, 0, 75, wait=written
          load p0, x, 0, 3, 0, 75
          store s0, h, 0, 3, 0, 75, signal=written
          store s0, y, 0, 3, 0, 75
        .compute
          add s0.bf16, p0
          add s0.bf16, p1)",
       copy_through_h},
      {"a wait needs all its signals whatever their amounts", R"(
        .tensor x, f32[1, 800], fill=random
        .tensor h, f32[1, 800]
        .tensor y, f32[1, 800]
        .counter unused, count=3, signals=0
        .counter written, count=2, signals=5050
        .sm 0-99
        .memory
          imul r0, sm, 8
          load p0, x, 0, 1, r0, 8, wait=unused[2]
          signal s0, written[0], amount=sm+1
          store s0, h, 0, 1, r0, 8, signal=written[1], amount=sm+1
        .compute
          add s0.f32, p0
        .sm 100
        .memory
          load p0, h, 0, 1, 0, 800, wait=written[1]
          store s0, y, 0, 1, 0, 800
        .compute
          add s0.f32, p0)",
       copy_through_h},
      {"each tile of a stepped wait follows its own counter", R"(
        .tensor x, bf16[40, 16], panel_rows=1, fill=random
        .tensor h, bf16[40, 16], panel_rows=1
        .tensor y, bf16[40, 16]
        .counter written, count=80
        .sm 0-39
        .memory
          iadd r0, sm, sm
          signal s0, written[r0]
          load p0, x, sm, 1, 0, 16
          store s0, h, sm, 1, 0, 16, signal=written[r0+1]
        .compute
          add s0.bf16, p0
        .sm 40
        .memory
                load p0, h, 0, 40, 0, 16, wait=written[1], wait_step=2
          next: store s0, y, r0, 1, 0, 16
                loop r0, 40, next
        .compute
          next: add s0.bf16, p0
                loop r0, 40, next)",
       copy_through_h},
      // Tile i + 1 is made from tile i, so the run may not wait for all its counters at once.
      {"a stepped wait lets earlier tiles through", R"(
        .tensor y, f32[6, 1], panel_rows=1, fill=[1]
        .counter written, count=6
        .memory
                signal s0, written[0]
                load p0, y, 0, 5, 0, 1, wait=written[0], wait_step=1
          next: store s0, y, r0+1, 1, 0, 1, signal=written[r0+1]
                loop r0, 5, next
        .compute
          next: add l0.f32, p0
                add s0.f32, l0, l0
                loop r0, 5, next)",
       y_holds({1, 2, 4, 8, 16, 32})},
      {"a load of no rows still waits and holds back its port", R"(
        .tensor x, f32[8, 200], fill=random
        .tensor h, f32[8, 200]
        .tensor y, f32[8, 200]
        .counter written
        .sm 0
        .port p0, lookahead=64KiB
        .memory
          load p0, h, 0, 0, 0, 8, wait=written
          load p0, h, 0, 8, 0, 200
          store s0, y, 0, 8, 0, 200
        .compute
          add s0.f32, p0
        .sm 1
        .memory
          load p0, x, 0, 8, 0, 200
          store s0, h, 0, 8, 0, 200, signal=written
        .compute
          add s0.f32, p0)",
       copy_through_h},
      {"a read and a page lookup wait for the index that another SM chose", R"(
        .tensor scores, f32[1, 3], fill=[1, 2, 9]
        .tensor choice, i32[1, 1]
        .tensor x, f32[3, 1], panel_rows=1, fill=[10, 20, 30]
        .tensor y, f32[1, 1]
        .counter chosen
        .sm 0
        .memory
          load p0, x, 0, 1, 0, 1, pages=choice, wait=chosen
          read r0, choice, 0, 0, wait=chosen
          load p1, x, r0, 1, 0, 1
          store s0, y, 0, 1, 0, 1
        .compute
          add s0.f32, p0, p1
        .sm 1
        .memory
          load p0, scores, 0, 1, 0, 3
          store s0, choice, 0, 1, 0, 1, signal=chosen
        .compute
          argmax s0.i32, p0)",
       [](Tensors& t) {
         t.at("choice").assign({2});
         t.at("y").assign({60});
       }},
  };
}

Cases stores() {
  return {
      // The compute core gives the results in the opposite order, and the largest last.
      {"a signal follows the earlier stores of every port", R"(
        .tensor x, f32[16, 400], fill=random
        .tensor h, f32[16, 400]
        .tensor y, f32[16, 400]
        .counter written
        .sm 0
        .port s1, ring=32KiB
        .memory
          load p0, x, 0, 16, 392, 8
          load p0, x, 0, 16, 0, 392
          store s1, h, 0, 16, 0, 392
          store s0, h, 0, 16, 392, 8
          signal s2, written
        .compute
          add s0.f32, p0
          add s1.f32, p0
        .sm 1
        .port s0, ring=32KiB
        .memory
          load p0, h, 0, 16, 0, 400, wait=written
          store s0, y, 0, 16, 0, 400
        .compute
          add s0.f32, p0)",
       copy_through_h},
      {"the adding stores of 100 SMs all count", R"(
        .tensor x, f32[1, 3], fill=[1, 2, -0.5]
        .tensor h, f32[1, 3], fill=[1000]
        .tensor y, f32[1, 3]
        .counter added, signals=200
        .sm 0-99
        .memory
          load p0, x, 0, 1, 0, 3
          accumulate s0, h, 0, 1, 0, 3, signal=added, amount=2
        .compute
          add s0.f32, p0
        .sm 100
        .memory
          load p0, h, 0, 1, 0, 3, wait=added
          store s0, y, 0, 1, 0, 3
        .compute
          add s0.f32, p0)",
       [](Tensors& t) {
         t.at("h").assign({1100, 200, -50});
         t.at("y") = t.at("h");
       }},
      {"a value passes 200 times through one place between 8 SMs", R"(
        .tensor one, f32[1, 1], fill=[1]
        .tensor y, f32[1, 1]
        .counter turn, count=201
        .sm 0-7
        .memory
                 load p1, one, 0, 1, 0, 1
                 branch 0, sm, round
                 signal s0, turn[0]
          round: imul r1, r0, 8
                 iadd r1, r1, sm
                 load p0, y, 0, 1, 0, 1, wait=turn[r1]
                 store s0, y, 0, 1, 0, 1, signal=turn[r1+1]
                 loop r0, 25, round
        .compute
                 add l0.f32, p1
          round: add s0.f32, p0, l0
                 loop r0, 25, round)",
       y_holds({200})},
  };
}

Cases steps() {
  return {
      {"a step sees the one before without a wait though some SMs are in no group", R"(
        .program test, sms=9, steps=4
        .tensor y, f32[5, 2, 1], fill=[1, 10]
        .sm 2
        .memory
          load p0, y[step], 0, 1, 0, 1
          load p0, y[step], 1, 1, 0, 1
          store s0, y[step+1], 1, 1, 0, 1
        .compute
          add s0.f32, p0, p0
        .sm 6
        .memory
          load p0, y[step], 1, 1, 0, 1
          store s0, y[step+1], 0, 1, 0, 1
        .compute
          add s0.f32, p0)",
       y_holds({1, 10, 10, 11, 11, 21, 21, 32, 32, 53})},
      // Were a counter still full from the step before, SM 1 would not wait.
      {"counters and rings and queues start each step afresh", R"(
        .program test, steps=7
        .tensor x, f32[7, 3, 40], fill=random
        .tensor h, f32[3, 40]
        .tensor y, f32[7, 3, 40]
        .counter written, signals=3
        .sm 0
        .port p0, ring=640B, queue=2, commands=2
        .port s0, ring=640B, queue=2, commands=2
        .memory
          next: load p0, x[step], r0, 1, 0, 40
                store s0, h, r0, 1, 0, 40, signal=written
                loop r0, 3, next
        .compute
          next: add s0.f32, p0
                loop r0, 3, next
        .sm 1
        .memory
          load p0, h, 0, 3, 0, 40, wait=written
          store s0, y[step], 0, 3, 0, 40
        .compute
          add s0.f32, p0)",
       [](Tensors& t) {
         t.at("y") = t.at("x");
         t.at("h") = t.at("x").row_range(18, 3);
       }},
      {"registers start each step afresh and both streams read the step", R"(
        .program test, steps=3
        .tensor x, f32[1, 1]
        .tensor y, i32[3, 1]
        .memory
          set r0, r0+100
          send r0
          load p0, x, 0, 1, 0, 1
          store s0, y, step, 1, 0, 1
        .compute
          receive r0
          iadd r1, r1, r0
          iadd r1, r1, step
          argmax s0.i32, p0, first=r1)",
       y_holds({100, 101, 102})},
      {"adding stores build on earlier steps", R"(
        .program test, steps=5
        .tensor x, f32[1, 2], fill=[1, -2]
        .tensor y, f32[1, 2], fill=[0.5]
        .counter added, signals=3
        .sm 0-2
        .memory
          load p0, x, 0, 1, 0, 2
          accumulate s0, y, 0, 1, 0, 2, signal=added
        .compute
          add s0.f32, p0)",
       y_holds({15.5, -30})},
  };
}

}  // namespace

Cases ordering_cases() {
  Cases cases = waits();
  for (const Case& entry : stores()) cases.push_back(entry);
  for (const Case& entry : steps()) cases.push_back(entry);
  return cases;
}

}  // namespace vdc::conformance
