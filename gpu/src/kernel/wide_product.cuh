// The sums of a `matmul` with more than 32 tokens, on `wgmma`.
//
// As in a narrow product, the weights are the operand that comes in blocks, and the tokens the one
// that comes in octets, so the sums are transposed. WideGeometry divides them among the warpgroups.
// `wgmma` reads whole blocks and octets, and so past a smaller buffer's end; scratch lies behind
// all buffers so that those reads are legal, and their sums are dropped.
#pragma once

#include <type_traits>

#include "kernel/factors.cuh"
#include "kernel/fp8_product.cuh"
#include "kernel/packs.cuh"
#include "kernel/series.cuh"
#include "kernel/wgmma.cuh"

namespace vdc::gpu {

/// For up to so many tokens, and rows of weights in this format.
template <class Is, DType format, int most_tokens, int most_rows>
class WideProduct {
 public:
  VDC_DEVICE explicit WideProduct(ComputeCore& core) : core_(core) {}

  VDC_DEVICE void run(Factors<Is>& factors) {
    const BufferShape sums = factors.sums();
    for (auto& piece : sums_) pin(piece);
    const Strides strides{sums.rows * kGroupBytes,
                          stored_rows(format, sums.columns) * group_bytes(format)};
    factors.meet();
#pragma unroll 1
    do {
      if constexpr (is_fp8(Is::kStreamed)) {
        add_fp8_packs(factors, strides);
      } else if constexpr (is_packed(format)) {
        add_packs(factors, strides);
      } else {
        const int tiles = tiles_in_series(factors);
        tiles > 1 ? add_series(factors, tiles, strides) : add_tile(factors, strides);
      }
    } while (factors.advance());

#pragma unroll 1
    for (int first_token = 0;;) {
      for (auto& piece : sums_) pin(piece);  // also keeps the epilogue's arithmetic in this loop
      const Held in(Is{}, core_);
      const BufferShape band =
          kBands ? rules::matmul_band(sums, core_(factors.op().band), first_token) : sums;
      const Result out = core_.reserve(factors.op().out, rules::epilogue(band, in.shapes()));
      write_band(in, out, first_token);
      core_.publish<Is>(factors.op().out, out);
      in.release(core_);
      if (!kBands || (first_token += out.rows) >= sums.rows) return;
    }
  }

 private:
  static constexpr WideGeometry geometry() { return {most_tokens, most_rows}; }
  static constexpr int kBlocks = geometry().blocks;
  static constexpr int kOctets = geometry().octets;
  static constexpr bool kDividesTokens = geometry().divides_tokens;
  /// ptxas refuses a `wgmma` whose own sums take nearly all the registers that a thread starts
  /// with.
  static constexpr int kPieces = kOctets > 24 ? 2 : 1;
  static constexpr int kPieceOctets = ceil_div(kOctets, kPieces);
  static constexpr int kGroupBytes = group_bytes(DType::bf16);
  /// The epilogue takes so many patches of each block in a turn. With few turns, the time is that
  /// of fetching their code.
  static constexpr int kTurnPatches = kBlocks == 1 && kOctets > 16 ? 2 : 1;
  static constexpr int kTurnTokens = 16 * kTurnPatches;

  [[nodiscard]] VDC_DEVICE float4 sums(int block, int octet) const {
    return sums_[block * kPieces + octet / kPieceOctets][octet % kPieceOctets];
  }

  /// This warpgroup's first.
  [[nodiscard]] VDC_DEVICE int own_token() const {
    return kDividesTokens ? core_.warp() / 4 * 8 * kOctets : 0;
  }
  [[nodiscard]] VDC_DEVICE int own_row() const {
    return kDividesTokens ? 0 : core_.warp() / 4 * kBlocks * kWarpgroupRows;
  }

  /// Bytes from group to group.
  struct Strides {
    int x;
    int weights;
  };

  /// A step of the depth, whose second group lies so far behind its first.
  VDC_DEVICE void start_step(SharedAddress x, SharedAddress weights, Strides second,
                             bool to_zeros = false) {
#pragma unroll
    for (int i = 0; i < kBlocks * kPieces; ++i) {
      const int row_bytes = (own_row() + i / kPieces * kWarpgroupRows) * kGroupBytes;
      const int token_bytes = (own_token() + i % kPieces * 8 * kPieceOctets) * kGroupBytes;
      WideMultiply<kPieceOctets>::start(
          sums_[i],
          matrix_descriptor(weights + row_bytes, second.weights - (to_zeros ? row_bytes : 0)),
          matrix_descriptor(x + token_bytes, second.x - (to_zeros ? token_bytes : 0)));
    }
  }

  /// From the present pair of tiles on.
  VDC_DEVICE static int tiles_in_series(const Factors<Is>& factors) {
    return Is::kDepth > 0 ? factors.in_series(max(Is::kDepth, 1)) : 1;
  }
  VDC_DEVICE Series<2> series(const Factors<Is>& factors, int tiles) const {
    return {core_, {factors.x(), factors.weights()}, {Is::kStreamed, format}, tiles};
  }

  /// A warp runs little else while its multiplies do, so a tile has no loop and hardly a branch.
  VDC_DEVICE void add_series(Factors<Is>& factors, int count, Strides strides) {
    Series<2> tiles = series(factors, count);
    factors.pass(count * Is::kDepth);
    const int tokens = factors.sums().rows;
    const int rows = factors.sums().columns;
    SharedAddress debt = 0;
#pragma unroll 1
    for (;;) {
      const std::uint64_t x =
          matrix_descriptor(tiles.address(0) + own_token() * kGroupBytes, strides.x);
      const std::uint64_t weights =
          matrix_descriptor(tiles.address(1) + own_row() * kGroupBytes, strides.weights);
      begin_wide_multiplies();
#pragma unroll
      for (int step = 0; step < Is::kDepth / kMmaDepth; ++step) {
#pragma unroll
        for (int i = 0; i < kBlocks * kPieces; ++i) {
          WideMultiply<kPieceOctets>::start(
              sums_[i], moved(weights, step * 2 * rows + i / kPieces * kWarpgroupRows),
              moved(x, step * 2 * tokens + i % kPieces * 8 * kPieceOctets));
        }
        if (step == 0) {
          end_wide_batch();
          limit_wide_batches<1>();
          ComputeCore::arrive_at(debt);
        }
      }
      end_wide_batch();
      debt = tiles.leave();
      if (tiles.done()) break;
      if (__builtin_expect(tiles.has_data(), 1)) continue;
      limit_wide_batches<0>();
      ComputeCore::arrive_at(debt);
      debt = 0;
      tiles.wait();
    }
    limit_wide_batches<0>();
    ComputeCore::arrive_at(debt);
    tiles.close();
  }

  /// Returns zeros, which stand in for the groups past a `ragged` tile's end. They lie behind every
  /// block that is read, since a stride cannot be negative.
  VDC_DEVICE SharedAddress prepare_tile(const Factors<Is>& factors, bool ragged) {
    const SharedAddress zeros = core_.scratch() + kScratchBytes / 2;
    const std::uint32_t weights = is_packed(format) ? ~0U : factors.weights().type_code;
    const bool in_bulk = (factors.x().type_code & weights & Buffer::kByBulkCopies) != 0;
    if (ragged) shared<uint4>(zeros + thread_anew() * 16) = {};
    if (ragged | !in_bulk) fence_shared_proxies();
    if (ragged) core_.sync();
    return zeros;
  }

  /// Each warp unpacks its own rows into registers, one batch of steps while the last is
  /// multiplied. `tokens(step, piece)` describes x.
  template <class Tokens>
  VDC_DEVICE void add_pack(SharedAddress weights, int rows, Tokens tokens) {
    constexpr int kBatchSteps = 2;
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const int row = own_row() + block * kWarpgroupRows + core_.warp() % 4 * 16;
      const PackPair<format> packs(weights + PackPair<format>::offset(row, rows), lane_);
#pragma unroll
      for (int first = 0; first < kPackSteps; first += kBatchSteps) {
        uint4 operands[kBatchSteps];
#pragma unroll
        for (int i = 0; i < kBatchSteps; ++i) operands[i] = pinned(packs.weights(first + i));
        begin_wide_multiplies();
#pragma unroll
        for (int i = 0; i < kBatchSteps * kPieces; ++i) {
          WideMultiply<kPieceOctets>::template start<1, 0>(
              sums_[block * kPieces + i % kPieces], operands[i / kPieces],
              tokens(first + i / kPieces, i % kPieces));
        }
        end_wide_batch();
        limit_wide_batches<1>();
      }
    }
    // ptxas would keep the operands of a multiply that outlasts a loop's turn all through the
    // kernel.
    limit_wide_batches<0>();
  }

  /// Calls `add(x, weights)` for this pair of tiles and those in series with it, and releases them.
  /// No multiply outlasts that call.
  template <class Add>
  VDC_DEVICE void for_each_tile(Factors<Is>& factors, Add add) {
    const int count = tiles_in_series(factors);
    Series<2> tiles = series(factors, count);
#pragma unroll 1
    for (;;) {
      add(tiles.address(0) + own_token() * kGroupBytes, tiles.address(1));
      if (count == 1) return factors.release();
      ComputeCore::arrive_at(tiles.leave());
      if (tiles.done()) break;
      tiles.wait();
    }
    tiles.close();
    factors.pass(count * Is::kDepth);
  }

  VDC_DEVICE void add_packs(Factors<Is>& factors, Strides strides) {
    constexpr int kPackGroups = kPackColumns / kGroupColumns;
    const BufferShape sums = factors.sums();
    const int all_groups = factors.weights().groups();
    const SharedAddress zeros = prepare_tile(factors, all_groups % kPackGroups != 0);
    for_each_tile(factors, [&](SharedAddress x, SharedAddress weights) {
      int groups = all_groups;
#pragma unroll 1
      for (; groups >= kPackGroups; groups -= kPackGroups) {
        const std::uint64_t first = matrix_descriptor(x, strides.x);
        add_pack(weights, sums.columns, [&](int step, int piece) {
          return moved(first, step * 2 * sums.rows + piece * 8 * kPieceOctets);
        });
        x += kPackGroups * strides.x;
        weights += strides.weights;
      }
      if (__builtin_expect(groups == 0, 1)) return;
      add_pack(weights, sums.columns, [&](int step, int piece) {
        const SharedAddress at = x + 2 * step * strides.x + piece * 8 * kPieceOctets * kGroupBytes;
        const SharedAddress first = 2 * step < groups ? at : zeros;
        return matrix_descriptor(first, 2 * step + 1 < groups ? strides.x : zeros - first);
      });
    });
  }

  VDC_DEVICE void add_fp8_packs(Factors<Is>& factors, Strides strides) {
    // A pack's own sums get the registers that the whole ones leave.
    constexpr int kAtOnce = kBlocks * kOctets <= 16 ? kPieceOctets : ceil_div(kPieceOctets, 2);
    const BufferShape sums = factors.sums();
    const int columns = factors.weights().columns;
    prepare_tile(factors, false);
    for_each_tile(factors, [&](SharedAddress x, SharedAddress weights) {
#pragma unroll 1
      for (int left = columns; left > 0; left -= kPackColumns) {
        const std::uint64_t first = matrix_descriptor(x, strides.x);
#pragma unroll
        for (int block = 0; block < kBlocks; ++block) {
          const int row = own_row() + block * kWarpgroupRows + core_.warp() % 4 * 16;
          const PackPair<format> packs(weights + PackPair<format>::offset(row, sums.columns),
                                       lane_);
#pragma unroll
          for (int piece = 0; piece < kPieces; ++piece) {
            add_fp8_pack<kAtOnce>(sums_[block * kPieces + piece], packs,
                                  moved(first, piece * 8 * kPieceOctets), sums.rows);
          }
        }
        x += group_count(DType::e4m3, kPackColumns) * strides.x;
        weights += strides.weights;
      }
    });
  }

  VDC_DEVICE void add_tile(Factors<Is>& factors, Strides strides) {
    SharedAddress x = factors.x().address;
    SharedAddress weights = factors.weights().address;
    int groups = factors.weights().groups();
    const SharedAddress zeros = prepare_tile(factors, groups % 2 != 0);
#pragma unroll 1
    do {
      const Strides to_zeros{static_cast<int>(zeros - x), static_cast<int>(zeros - weights)};
      begin_wide_multiplies();
      start_step(x, weights, groups == 1 ? to_zeros : strides, groups == 1);
      end_wide_batch();
      x += 2 * strides.x;
      weights += 2 * strides.weights;
      groups -= 2;
    } while (groups > 0);
    limit_wide_batches<0>();
    factors.release();
  }

  /// A lane's part of 16 tokens by 16 columns: two of `multiply_add`'s sums.
  struct Patch {
    float at[8];
  };

  /// Where a patch starts in a band, and this lane.
  struct Place {
    int token;
    int column;
    int lane;

    [[nodiscard]] VDC_DEVICE int token_of(int i) const {
      return token + i / 4 * 8 + lane % 4 * 2 + i % 2;
    }
    [[nodiscard]] VDC_DEVICE int column_of(int i) const {
      return column + i / 2 % 2 * 8 + lane / 4;
    }
    /// Of the row that this lane gives to `ldmatrix` and `stmatrix`.
    [[nodiscard]] VDC_DEVICE int matrix_token() const { return token + lane / 16 * 8 + lane % 8; }
    [[nodiscard]] VDC_DEVICE int matrix_group() const {
      return column / kGroupColumns + lane / 8 % 2;
    }
  };

  /// Of an operand of the epilogue. What lies outside it repeats its edge.
  template <class In>
  VDC_DEVICE static Patch read(const Buffer& in, const Place& place) {
    const auto inside = [](unsigned index, unsigned size) { return min(index, size - 1); };
    Patch patch{};
    if constexpr (std::is_same_v<In, AnyFormat>) {
      patch = In::in_its_format(in, [&]<class Format>(Format) { return read<Format>(in, place); });
    } else if constexpr (std::is_same_v<In, Known<DType::bf16>>) {
      const int group = inside(place.matrix_group(), in.groups());
      const uint4 all = load_4_matrices_transposed(
          in.address + (group * in.rows + inside(place.matrix_token(), in.rows)) * kGroupBytes);
      std::uint32_t pairs[]{all.x, all.y, all.z, all.w};
      if (__builtin_expect(in.columns == 1, 0)) {
        for (std::uint32_t& pair : pairs) pair = from_lane(pair, place.lane % 4);
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        patch.at[i] =
            __uint_as_float(i % 2 == 0 ? pairs[i / 2] << 16U : pairs[i / 2] & 0xFFFF0000U);
      }
    } else if constexpr (In::kGiven) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        patch.at[i] = In::read(in, inside(place.token_of(i), in.rows),
                               inside(place.column_of(i), in.columns));
      }
    }
    return patch;
  }

  /// Only the first `octets` of the patch are this warp's.
  VDC_DEVICE void write(const Result& out, const Place& place, int octets,
                        const Patch& patch) const {
    const auto inside = [&](unsigned token, int group, int octet) {
      return (token < static_cast<unsigned>(out.rows)) & (group < out.groups()) & (octet < octets);
    };
    if constexpr (Is::Out::kType == DType::bf16) {
      const float* v = patch.at;
      const std::uint32_t low = place.column_of(0) < out.columns ? ~0U : 0U;  // padding is zero
      const std::uint32_t high = place.column_of(2) < out.columns ? ~0U : 0U;
      const int token = place.matrix_token();
      const int group = place.matrix_group();
      store_4_matrices_transposed(
          select(inside(token, group, place.lane / 16),
                 out.address + (group * out.rows + token) * kGroupBytes, core_.scratch()),
          {pack_bf16(v[0], v[1]) & low, pack_bf16(v[2], v[3]) & high, pack_bf16(v[4], v[5]) & low,
           pack_bf16(v[6], v[7]) & high});
    } else {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const int column = place.column_of(i);
        Is::Out::write_if(inside(place.token_of(i), column / kGroupColumns, i / 4), out,
                          element_index(out, place.token_of(i), column),
                          column < out.columns ? patch.at[i] : 0);
      }
    }
  }

  /// Copies the sums of one turn's tokens. Registers can only be indexed by constants, and an
  /// epilogue for each would be many times the code to compile and to fetch.
  template <int begin, int end>
  VDC_DEVICE void pick(int turn, Patch (&patches)[kTurnPatches * kBlocks]) const {
    if constexpr (constexpr int kMiddle = (begin + end) / 2; kMiddle > begin) {
      turn < kMiddle ? pick<begin, kMiddle>(turn, patches) : pick<kMiddle, end>(turn, patches);
    } else {
      constexpr int kEach = kTurnTokens / 8;  // octets
#pragma unroll
      for (int i = 0; i < kEach * kBlocks; ++i) {
        const float4 four = sums(i / kEach, min(begin * kEach + i % kEach, kOctets - 1));
        float* to = patches[i / 2].at + i % 2 * 4;
        asm volatile("mov.b32 %0, %4; mov.b32 %1, %5; mov.b32 %2, %6; mov.b32 %3, %7;"
                     : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
                     : "f"(four.x), "f"(four.y), "f"(four.z), "f"(four.w));
      }
    }
  }

  /// `in` are the expression's `b`, `c` and `d`.
  VDC_DEVICE void write_band(const Held& in, const Result& out, int first_token) {
    const int lane = thread_anew() % kWarpSize;
    const int ahead = first_token - own_token();  // of this warpgroup's first
    const int end = min(ahead + out.rows, 8 * kOctets);
#pragma unroll 1
    for (int turn = max(ahead, 0) / kTurnTokens; turn * kTurnTokens < end; ++turn) {
      Patch patches[kTurnPatches * kBlocks];
      pick<0, ceil_div(8 * kOctets, kTurnTokens)>(turn, patches);
#pragma unroll
      for (int index = 0; index < kTurnPatches * kBlocks; ++index) {
        const int token = turn * kTurnTokens + index % kTurnPatches * 16;
        const Place place{token - ahead,
                          own_row() + index / kTurnPatches * kWarpgroupRows + core_.warp() % 4 * 16,
                          lane};
        Patch& patch = patches[index];
        const Patch bs = read<typename Is::A>(in[0], place);
        const Patch cs = read<typename Is::B>(in[1], place);
        const Patch ds = read<typename Is::C>(in[2], place);
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          patch.at[i] = Is::expression(patch.at[i], bs.at[i], cs.at[i], ds.at[i]);
        }
        write(out, place, kOctets - token / 8, patch);
      }
    }
  }

  ComputeCore& core_;
  int lane_ = thread_anew() % kWarpSize;
  float4 sums_[kBlocks * kPieces][kPieceOctets]{};
};

}  // namespace vdc::gpu
