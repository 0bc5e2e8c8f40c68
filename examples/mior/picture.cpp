#include "picture.hpp"

#include "../png.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace mior {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour soil{244, 237, 222}, link{196, 200, 176}, deposit_brown{134, 88, 48}, colony_green{30, 140, 84};

constexpr int scale = 5, margin = 20, side = world_width * scale + 2 * margin;
constexpr double carbon_per_pixel = 400;

int to_pixels(int distance) { return distance * scale / Position::per_unit; }

struct Canvas {
  std::vector<Colour> pixels = std::vector<Colour>(side * side, soil);

  // At an offset in pixels from a place in the world.
  void dot(Position place, int dx, int dy, Colour colour) {
    const int x = margin + to_pixels(place.x) + dx, y = margin + to_pixels(place.y) + dy;
    if (x >= 0 && x < side && y >= 0 && y < side) pixels[y * side + x] = colour;
  }

  void line(Position from, Position to) {
    const int dx = to_pixels(to.x - from.x), dy = to_pixels(to.y - from.y),
              length = std::max(std::abs(dx), std::abs(dy));
    for (int k = 0; k < length; ++k) dot(from, dx * k / length, dy * k / length, link);
  }

  void disc(Position centre, int carbon, Colour colour) {
    const double squared_radius = carbon / carbon_per_pixel / std::numbers::pi;
    const int reach = int(std::sqrt(squared_radius));
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        if (dx * dx + dy * dy <= squared_radius) dot(centre, dx, dy, colour);
      }
    }
  }
};

}  // namespace

void draw_world(const std::string& png_path, const Rules& rules, std::span<const Colony> colonies,
                std::span<const Deposit> deposits) {
  Canvas canvas;
  for (const Colony& colony : colonies) {
    for (const Deposit& deposit : deposits) {
      if (rules.linked(colony.position, deposit.position)) canvas.line(colony.position, deposit.position);
    }
  }
  for (const Deposit& deposit : deposits) canvas.disc(deposit.position, deposit.carbon, deposit_brown);
  for (const Colony& colony : colonies) canvas.disc(colony.position, colony.carbon, colony_green);
  example::write_png(png_path, side, side, 3, canvas.pixels.data());
}

}  // namespace mior
