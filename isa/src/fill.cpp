// The values of each kind of fill.
#include "vdc/isa/fill.hpp"

#include <cmath>

#include "vdc/isa/random.hpp"
#include "vdc/support/hash.hpp"

namespace vdc {
namespace {

double listed(const ListFill& list, const TensorShape& shape, int plane, int row, int column) {
  const auto index =
      static_cast<std::size_t>((std::int64_t{plane} * shape.rows + row) * shape.columns + column);
  return index < list.values.size() ? list.values[index] : 0;
}

}  // namespace

std::uint64_t random_key(std::uint64_t seed, std::string_view tensor_name) {
  return Hash()
      .add(std::as_bytes(std::span(&seed, 1)))
      .add(std::as_bytes(std::span(tensor_name)))
      .value();
}

std::uint64_t RandomFill::key(std::uint64_t seed, std::string_view name) const {
  return random_key(seed, like.empty() ? name : like);
}

FillSource::FillSource(const Fill& fill, const TensorShape& shape, std::string_view name,
                       std::uint64_t seed)
    : fill_(&fill), shape_(shape) {
  if (const auto* random = std::get_if<RandomFill>(fill_)) key_ = random->key(seed, name);
}

void FillSource::row(int plane, int row, std::span<float> out) const {
  const int columns = shape_.columns;
  if (const auto* random = std::get_if<RandomFill>(fill_)) {
    const RandomRow values(key_, plane, random->first_row + row, random->center, random->spread);
    for (int column = 0; column < columns; ++column)
      out[column] = values[random->first_column + column];
  } else if (const auto* list = std::get_if<ListFill>(fill_)) {
    for (int column = 0; column < columns; ++column) {
      out[column] = static_cast<float>(listed(*list, shape_, plane, row, column));
    }
  } else if (const auto* rotary = std::get_if<RotaryFill>(fill_)) {
    const int half = columns / 2;
    for (int pair = 0; pair < half; ++pair) {
      const double angle = static_cast<float>(row) * rotary->frequencies[pair];
      out[pair] = static_cast<float>(std::cos(angle)) * rotary->amplitude;
      out[half + pair] = static_cast<float>(std::sin(angle)) * rotary->amplitude;
    }
  } else {
    std::fill(out.begin(), out.end(), 0.0F);
  }
  with_format(shape_.type, [&]<class Format>(Format) {
    for (float& value : out) value = Format::decode(Format::encode(value));
  });
}

std::int32_t FillSource::integer(int plane, int row, int column) const {
  const auto* list = std::get_if<ListFill>(fill_);
  return list == nullptr ? 0 : static_cast<std::int32_t>(listed(*list, shape_, plane, row, column));
}

}  // namespace vdc
