// The memory layout of the substep loop, and access to it by one lane (GPU) or by a batch of lanes (CPU).
#pragma once

#include <array>

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// Elements are stored in tiles of eight: one AVX2 register, and one 32-byte sector of GPU memory.
inline constexpr int tile_width = 8;

struct alignas(32) Column {
  float lane[tile_width];
};
struct alignas(32) IndexColumn {
  int lane[tile_width];
};
struct VectorColumn {
  Column x, y, z;

  CLATTER_KERNEL Column& operator[](int axis) { return reinterpret_cast<Column*>(this)[axis]; }
  CLATTER_KERNEL const Column& operator[](int axis) const { return reinterpret_cast<const Column*>(this)[axis]; }
};

/// Four floats that are fetched by index in one load.
struct alignas(16) Row {
  float x, y, z, w;
};

/// A centre and a radius, which are fetched in one load too.
struct alignas(32) BallRow {
  double x, y, z, radius;
};

/// The row that begins with a member of a record.
template <class Member>
CLATTER_KERNEL const Row& row_at(const Member& first) {
  return reinterpret_cast<const Row&>(first);
}
template <class Member>
CLATTER_KERNEL Row& row_at(Member& first) {
  return reinterpret_cast<Row&>(first);
}

constexpr int tiles_for(int count) { return (count + tile_width - 1) / tile_width; }

/// What a lane type supplies. Records are made of rows; `part` picks one row of each record.
template <class T>
struct Lanes;

template <>
struct Lanes<float> {
  static constexpr int width = 1;
  CLATTER_KERNEL static float load(const float* source) { return *source; }
  CLATTER_KERNEL static void store(float* target, float value) { *target = value; }
  template <class Record, class Member>
  CLATTER_KERNEL static vec4 gather(const Record* records, Member Record::* part, const int* index) {
    const Row row = row_at(records[*index].*part);
    return {row.x, row.y, row.z, row.w};
  }
  template <class Record, class Member>
  CLATTER_KERNEL static void scatter(Record* records, Member Record::* part, const int* index, const vec4& value) {
    row_at(records[*index].*part) = Row{value.x, value.y, value.z, value.w};
  }
  /// Writes records that are two rows long.
  template <class Record>
  CLATTER_KERNEL static void scatter(Record* records, const int* index, const vec4& one, const vec4& other) {
    records[*index] = {{one.x, one.y, one.z, one.w}, {other.x, other.y, other.z, other.w}};
  }
  /// The vector from the ball at each lane's index to its own, and the sum of their radii.
  CLATTER_KERNEL static vec4 apart(const BallRow* own, const BallRow* balls, const int* index) {
    const BallRow other = balls[*index];
    return {own->x - other.x, own->y - other.y, own->z - other.z, own->radius + other.radius};
  }
  /// Moves each lane's own ball.
  CLATTER_KERNEL static void move(BallRow* own, const vec3& shift) {
    *own = {own->x + shift.x, own->y + shift.y, own->z + shift.z, own->radius};
  }
  /// Adds up two rows of the records in [first, last), in that order.
  template <class Record>
  CLATTER_KERNEL static std::array<vec4, 2> sum(const Record* records, Row Record::* one, Row Record::* other,
                                                const int* first, const int* last) {
    std::array<vec4, 2> total{vec4(0), vec4(0)};
    for (int i = *first; i < *last; ++i) {
      total[0] += gather(records, one, &i);
      total[1] += gather(records, other, &i);
    }
    return total;
  }
  template <class Visit>
  CLATTER_KERNEL static void for_each_set(bool mask, Visit visit) {
    if (mask) visit(0);
  }
  /// Lane k takes in lane k + width / 2, and so on down to k + 1. The result is in the first lane.
  template <class Combine>
  CLATTER_KERNEL static float fold(float value, const Combine& /*combine*/) {
    return value;
  }
  CLATTER_KERNEL static float first(float value) { return value; }
  CLATTER_KERNEL static float at(float value, int /*lane*/) { return value; }
  /// The lanes of value(0), value(1) and so on.
  template <class Value>
  CLATTER_KERNEL static float of(const Value& value) {
    return value(0);
  }
  /// These two round towards zero, and take what an int holds.
  CLATTER_KERNEL static float whole(float value) { return static_cast<float>(static_cast<int>(value)); }
  CLATTER_KERNEL static void store_whole(int* target, float value) { *target = static_cast<int>(value); }
};

/// The place of one element, or of a batch of neighbours, in its tile.
template <class T>
struct Slot {
  using Value = T;
  int tile;
  int lane;

  CLATTER_KERNEL explicit Slot(int index)
      : tile(static_cast<int>(static_cast<unsigned>(index) / tile_width)),
        lane(Lanes<T>::width >= tile_width ? 0 : static_cast<int>(static_cast<unsigned>(index) % tile_width)) {}

  CLATTER_KERNEL T operator()(const Column& column) const { return Lanes<T>::load(&column.lane[lane]); }
  CLATTER_KERNEL Vector<T> operator()(const VectorColumn& column) const {
    return {(*this)(column.x), (*this)(column.y), (*this)(column.z)};
  }
  CLATTER_KERNEL const int* operator()(const IndexColumn& column) const { return &column.lane[lane]; }

  CLATTER_KERNEL void set(Column& column, T value) const { Lanes<T>::store(&column.lane[lane], value); }
  CLATTER_KERNEL void set(VectorColumn& column, const Vector<T>& value) const {
    set(column.x, value.x);
    set(column.y, value.y);
    set(column.z, value.z);
  }
  CLATTER_KERNEL void set(IndexColumn& column, int value) const { column.lane[lane] = value; }

  template <class Record>
  CLATTER_KERNEL Vector<T> vector(const Record* records, Row Record::* part, const IndexColumn& index) const {
    const Quad<T> row = Lanes<T>::gather(records, part, (*this)(index));
    return {row.x, row.y, row.z};
  }
  template <class Record>
  CLATTER_KERNEL Rotation<T> rotation(const Record* records, Row Record::* part, const IndexColumn& index) const {
    const Quad<T> row = Lanes<T>::gather(records, part, (*this)(index));
    return {row.w, row.x, row.y, row.z};
  }
  template <class Record>
  CLATTER_KERNEL void put(Record* records, Row Record::* part, const IndexColumn& index, const Vector<T>& v) const {
    Lanes<T>::scatter(records, part, (*this)(index), Quad<T>(v.x, v.y, v.z, v.z));
  }
  template <class Record>
  CLATTER_KERNEL void put(Record* records, const IndexColumn& index, const Vector<T>& a, const Vector<T>& b) const {
    Lanes<T>::scatter(records, (*this)(index), Quad<T>(a.x, a.y, a.z, a.z), Quad<T>(b.x, b.y, b.z, b.z));
  }
  template <class Record>
  CLATTER_KERNEL void put(Record* records, Row Record::* part, const IndexColumn& index, const Rotation<T>& q) const {
    Lanes<T>::scatter(records, part, (*this)(index), Quad<T>(q.x, q.y, q.z, q.w));
  }
};

/// The places of elements from any tiles. It is used as a Slot is, on the columns of the array's first tile.
template <class T, class Tile>
class Picked {
 public:
  using Value = T;

  /// Lanes beyond `count` repeat the last element.
  CLATTER_KERNEL Picked(const int* indices, int count) {
    for (int k = 0; k < width; ++k) {
      const Slot<float> at(indices[lesser(k, count - 1)]);
      offsets_[k] = at.tile * sizeof(Tile) + at.lane * sizeof(float);
    }
  }

  CLATTER_KERNEL T operator()(const Column& column) const {
    return Lanes<T>::of([&](int k) CLATTER_LAMBDA { return *moved(&column.lane[0], k); });
  }
  CLATTER_KERNEL Vector<T> operator()(const VectorColumn& column) const {
    return {(*this)(column.x), (*this)(column.y), (*this)(column.z)};
  }
  CLATTER_KERNEL void set(Column& column, const T& value) const {
    for (int k = 0; k < width; ++k) *moved(&column.lane[0], k) = Lanes<T>::at(value, k);
  }
  template <class Record>
  CLATTER_KERNEL Vector<T> vector(const Record* records, Row Record::* part, const IndexColumn& index) const {
    const Quad<T> row = gather(records, part, index);
    return {row.x, row.y, row.z};
  }
  template <class Record>
  CLATTER_KERNEL Rotation<T> rotation(const Record* records, Row Record::* part, const IndexColumn& index) const {
    const Quad<T> row = gather(records, part, index);
    return {row.w, row.x, row.y, row.z};
  }

 private:
  static constexpr int width = Lanes<T>::width;

  template <class Element>
  CLATTER_KERNEL Element* moved(Element* first, int k) const {
    using Byte = std::conditional_t<std::is_const_v<Element>, const char, char>;
    return reinterpret_cast<Element*>(reinterpret_cast<Byte*>(first) + offsets_[k]);
  }
  template <class Record>
  CLATTER_KERNEL Quad<T> gather(const Record* records, Row Record::* part, const IndexColumn& index) const {
    int indices[width];
    for (int k = 0; k < width; ++k) indices[k] = *moved(&index.lane[0], k);
    return Lanes<T>::gather(records, part, &indices[0]);
  }

  std::size_t offsets_[width];  // bytes
};

template <class T>
CLATTER_KERNEL Vector<T> vector_of(const Quad<T>& row) {
  return {row.x, row.y, row.z};
}
template <class T>
CLATTER_KERNEL Quad<T> quad_of(const Vector<T>& v, const T& last) {
  return {v.x, v.y, v.z, last};
}
CLATTER_KERNEL vec3 vector_of(const Row& row) { return {row.x, row.y, row.z}; }
CLATTER_KERNEL quat rotation_of(const Row& row) { return {row.w, row.x, row.y, row.z}; }
CLATTER_KERNEL Row row_of(const vec3& v) { return {v.x, v.y, v.z, v.z}; }
CLATTER_KERNEL Row row_of(const quat& q) { return {q.x, q.y, q.z, q.w}; }

}  // namespace clatter::kernels
