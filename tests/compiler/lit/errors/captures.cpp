// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <cstdint>
#include <functional>
#include <map>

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

void pointers(Ints& out, const int* raw, std::array<void*, 2>& untyped, int (*function)(int), std::uintptr_t number) {
  lm::parallel_for(1, [&](int i) {
    out[i] = *raw++;  // expected-error {{changes the pointer 'raw' (const int *), which it also follows}}
    out[i] +=
        function(i);  // expected-error {{'function' (int (*)(int)), which holds a pointer that a device cannot follow}}
  });
  lm::parallel_for(1, [&](int i) {
    auto* image = static_cast<Image*>(untyped[0]);
    out[i] = int(*image->pixels);
    image->pixels = nullptr;  // expected-error {{changes a pointer in 'untyped[0][]'}}
  });
  lm::parallel_for(1, [&](int i) {
    out[i] = *reinterpret_cast<int*>(number);  // expected-error {{pointer that was made from an integer}}
  });
}

void containers(Ints& out, std::map<int, int>& prices, const std::function<int(int)>& callback, const Shape& shape) {
  lm::parallel_for(1, [&](int i) {
    // expected-error@+1 {{follows links without end, from 'prices' (std::map<int, int>) (in 'std::map::at'); copy}}
    out[i] = prices.at(i);
    out[i] += callback(i);   // expected-error {{pass the lambda itself}}
    out[i] += shape.area();  // expected-error {{uses a virtual function or base of 'shape'}}
  });
}

union Slot {
  int* numbers;
  long count;
};

void hidden(Ints& out, const std::array<Slot, 4>& slots) {
  lm::parallel_for(4, [&](int i) {
    out[i] = *slots[i].numbers;  // expected-error {{chooses at run time among pointers that the type of 'slots'}}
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
}

struct Link {
  const Link& next;
  int value;
};

void endless(Ints& out, const Link& head) {
  lm::parallel_for(1, [&](int i) {
    const Link* link = &head;
    for (int k = 0; k < i; ++k) link = &link->next;  // expected-error {{follows links without end}}
    out[i] = link->value;
  });
}

struct Node {
  Node* children[8];
  int value;
};

void tree(Ints& out, const Node* root) {
  lm::parallel_for(9, [&](int i) {
    for (const Node* node = root; node != nullptr;
         node = node->children[i % 8])  // expected-error {{link them by index}}
      out[i] += 1;
  });
}

void overrun(Ints& out, const std::array<int, 2>& pair) {
  lm::parallel_for(1, [&](int i) {
    out[i] = pair[2];  // expected-error {{reaches outside 'pair' (std::array<int, 2>)}}
  });
}

void unused_members_cost_nothing(Ints& out, Image image, std::map<int, int>& prices) {
  lm::parallel_for(1, [&](int i) { out[i] = image.width + int(prices.size()); });
}
