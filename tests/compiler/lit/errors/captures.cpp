// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace lm = lambent;
using Ints = std::vector<int>;

struct Image {
  float* pixels;
  int width;
};

struct Shape {
  virtual int area() const = 0;
  virtual ~Shape() = default;
};

void pointers(Ints& out, const int* raw, Image image, int (*function)(int), std::uintptr_t number) {
  lm::parallel_for(1, [&](int i) {
    // expected-error@+1 {{follows the raw pointer 'raw' (const int *), whose target cannot be copied to a device; say how many elements it points to with std::span(p, n)}}
    out[i] = raw[i];
    image.pixels[i] = image.width;  // expected-error {{raw pointer 'image.pixels'}}
    out[i] += function(i);          // expected-error {{'function' (int (*)(int))}}
  });
  lm::parallel_for(1, [&](int i) {
    out[i] = raw == &out[i];  // expected-error {{compares the host address in 'raw'}}
  });
  lm::parallel_for(1, [&](int i) {
    out[i] = *reinterpret_cast<int*>(number);  // expected-error {{pointer that was made from an integer}}
  });
}

void containers(Ints& out, std::map<int, int>& prices, std::vector<bool>& flags, const std::string& text,
                const std::function<int(int)>& callback, const std::unique_ptr<int[]>& owned, const Shape& shape) {
  lm::parallel_for(1, [&](int i) {
    out[i] = prices.at(i);   // expected-error {{'prices' (std::map<int, int>)}}
    flags[i] = true;         // expected-error {{use std::vector<char>}}
    out[i] += text[i];       // expected-error {{capture a std::string_view}}
    out[i] += callback(i);   // expected-error {{pass the lambda itself}}
    out[i] += owned[i];      // expected-error {{std::span(p.get(), n)}}
    out[i] += shape.area();  // expected-error {{uses a virtual function or base of 'shape'}}
  });
}

void changing_containers(Ints& grown, Ints& shrunk, Ints& a, Ints& b, std::span<int>& view) {
  lm::parallel_for(1, [&](int i) {
    grown.push_back(i);      // expected-error {{resizes, swaps or reassigns 'grown' (std::vector<int>)}}
    shrunk.pop_back();       // expected-error {{'shrunk'}}
    a.swap(b);               // expected-error {{'a'}} expected-error {{'b'}}
    view = view.subspan(1);  // expected-error {{'view'}}
  });
}

void escaping(Ints& values, std::vector<int*>& addresses) {
  lm::parallel_for(1, [&](int i) {
    addresses[i] = &values[i];  // expected-error {{stores an address in 'addresses[]'}}
  });
  lm::parallel_for(1, [&](int i) {
    values[i] = *addresses[i];  // expected-error {{raw pointer 'addresses[]'}}
  });
}

struct Link {
  const Link& next;
  int value;
};

void endless(Ints& out, const Link& head) {
  lm::parallel_for(1, [&](int i) {
    const Link* link = &head;
    for (int k = 0; k < i; ++k) link = &link->next;  // expected-error {{follows references without end}}
    out[i] = link->value;
  });
}

struct Base {
  int a;
};
struct Derived : Base {
  int b;
};

void downcast(Ints& out, Base& base) {
  lm::parallel_for(1, [&](int i) {
    out[i] = static_cast<Derived&>(base).b;  // expected-error {{reaches outside 'base' (Base)}}
  });
}

void unused_members_cost_nothing(Ints& out, Image image, std::map<int, int>& prices) {
  lm::parallel_for(1, [&](int i) { out[i] = image.width + int(prices.size()); });
}
